/** Why a nest came out as it did: plain data in the source's own names, which is also what `explain --json` prints. */
import type { NestDecision } from "../passes/report.js";

/** If there is a `variant`, all but `source` and `loops` describe the nest that its steps leave. */
export interface Explanation extends NestDecision {
  /** Steps that were taken once the nest had its order, and that its costs and statements do not show. */
  readonly afterwards?: readonly string[];
  /** The estimated time of one run of the nest, in the order that the output has. */
  readonly cycles?: number;
  /** Its part, from 0 to 1, of the `cycles` of all the nests in its pass. Absent if only some nests are explained. */
  readonly share?: number;
  readonly statements: readonly StatementReport[];
  readonly accesses: readonly AccessReport[];
  /** Those that a loop carries, or that join two statements. */
  readonly dependences: readonly DependenceReport[];
  /** Absent if the nest has one loop, or is refused, or the solver gave no decision. */
  readonly chosen?: Candidate;
  readonly source?: Candidate;
  /** The cheapest legal decision that gives the deepest statement another order. It may be the source's. */
  readonly runnerUp?: Candidate;
  /** The cheapest decision of all, if it is illegal. */
  readonly blocked?: Candidate;
  /** The decision that would be chosen if tier 0 and below did not count, where they make it lose. */
  readonly overruled?: Candidate;
  /** The order or the edit that `--why-not` names, completed with the fewest violations and then the least cost. */
  readonly whyNot?: Candidate;
  /** Refusals and obstacles. */
  readonly hindrances: readonly Finding[];
  readonly assumptions: readonly Finding[];
  /** For C and Fortran: what is tested before the nest's region runs. Where it fails, the source's loops run. */
  readonly tested?: readonly string[];
  readonly distribution?: Distribution;
}

/** An integer. Beyond 2^53 it is a string of digits. */
export type Integer = number | string;

export interface StatementReport {
  readonly line: number;
  /** Outermost first, in the source and in the output. */
  readonly loops: readonly string[];
  readonly order: readonly string[];
  /** The loops that carry no dependence in the output. */
  readonly parallel: readonly string[];
  /** The outermost loop that threads can share, and how often they would wait for each other. */
  readonly threaded?: string;
  readonly barriers?: number;
}

export interface AccessName {
  /** Such as "A[i + 1, j]", or the name of an op that has no buffer. */
  readonly text: string;
  readonly buffer?: string;
  readonly line: number;
  readonly effect: "read" | "write" | "update" | "unknown" | "none";
}

export type Reuse = "self-temporal" | "self-spatial" | "group-temporal" | "group-spatial";

export interface AccessReport extends AccessName {
  /** An index into `statements`. */
  readonly statement: number;
  /** For each loop around it, in the source's order. A stride is in bytes. */
  readonly loops: readonly { readonly loop: string; readonly stride?: number; readonly reuse: readonly Reuse[] }[];
}

export interface DependenceReport {
  /** "flow", "anti", "output" or "unknown". An op that reads and writes gives several, each with its own report. */
  readonly kind: string;
  readonly from: AccessName;
  readonly to: AccessName;
  /** The loops around both, in the source's order, and the signs in each: "<", "=", ">", "<=", ">=", "<>" or "*". */
  readonly loops: readonly string[];
  readonly direction: readonly string[];
  /** Why it is taken to exist, though it is not proved. */
  readonly doubt?: string;
}

/** What `--why-not` finds of a line of a script. */
export interface EditVerdict {
  readonly text: string;
  /** "made" if the passes make it too, and "forbidden" if it is legal, but each decision that has it breaks a rule. */
  readonly verdict: "made" | "legal" | "forbidden" | "illegal" | "unsupported";
  /** Why it is unsupported. */
  readonly reason?: string;
}

/** One decision, as the rules judge it. */
export interface Candidate {
  /** Present if an edit was asked about. If no decision on offer makes the like, `orders` and the costs are empty. */
  readonly edit?: EditVerdict;
  /** Such as "i, k, j"; for several chains of loops, "i (j; k, j)". Loops that are not shared are parted by ";". */
  readonly label: string;
  /** For each statement, its loops from the outermost in. */
  readonly orders: readonly (readonly string[])[];
  /** What it does beyond ordering and distributing loops, such as "skew" and "tile". */
  readonly steps: readonly string[];
  /** Empty if it is legal. */
  readonly violations: readonly Finding[];
  /** By tier, then by name. */
  readonly terms: readonly TermCost[];
  readonly tiers: readonly { readonly tier: number; readonly cost: number }[];
  /** Absent for the chosen decision, and for one that costs the same in every tier. */
  readonly difference?: Difference;
}

/** The cost is the amount times the weight. Costs are compared exactly, but given here as floating-point numbers. */
export interface TermCost {
  readonly term: string;
  readonly tier: number;
  readonly amount: number;
  readonly weight: number;
  readonly cost: number;
}

/** The first tier in which a decision differs from the chosen one, and the term that does most to make it so. */
export interface Difference {
  readonly tier: number;
  readonly term: string;
  readonly cheaper: boolean;
}

/** A row of `violation`, `refusal`, `obstacle` or `assumption`. */
export interface Finding {
  readonly reason: string;
  /** Such as "loop i" or "A[i, j]". */
  readonly subject: string;
  readonly line?: number;
  /** Where the rule that says so stands. */
  readonly rule?: { readonly file: string; readonly line: number };
  /** The reason is a user's name for a violation, and need not follow "it". */
  readonly custom?: true;
  /** What the user could do. */
  readonly advice?: string;
  readonly dependence?: DependenceReport;
  readonly witness?: Witness;
  /** An SSA value that one statement defines and another uses. */
  readonly value?: { readonly name: string; readonly line: number; readonly usedAt: number };
}

/** Two iterations that the source runs in this order, and the candidate in the other. */
export interface Witness {
  /** What an edit would do to the two, if it is judged in place of an order. */
  readonly outcome?: string;
  /** By loop name: the iteration of the dependence's `from`, and that of its `to`. */
  readonly first: Readonly<Record<string, Integer>>;
  readonly second: Readonly<Record<string, Integer>>;
  /** The values of symbols for which it happens. */
  readonly given: Readonly<Record<string, Integer>>;
  /** The element that both touch, such as "A[1, 0]". Absent if they may not meet, or may not both run. */
  readonly element?: string;
}

export interface Distribution {
  /** Each loop that is cut, and the line of the statement after the cut. */
  readonly cuts: readonly { readonly loop: string; readonly line: number }[];
  /** The cheapest legal decision that has no cut. */
  readonly uncut?: Candidate;
}
