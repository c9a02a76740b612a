/** The parts of an explanation as words. */
import { FIRST_TIE_TIER } from "../passes/history.js";
import type {
  AccessName,
  Candidate,
  DependenceReport,
  EditVerdict,
  Explanation,
  Finding,
  Witness,
} from "./explanation.js";

export function count(value: number): string {
  return Math.abs(value) < 1e15 ? value.toLocaleString("en-US") : value.toExponential(3);
}

/** As in 12.5G, with as many digits as it takes to tell unequal values apart. */
export function rounded(values: readonly number[]): string[] {
  for (let digits = 3; ; digits++) {
    const texts = values.map((value) => abbreviated(value, digits));
    if (new Set(texts).size === new Set(values).size || digits === 17) return texts;
  }
}

function abbreviated(value: number, digits: number): string {
  if (Math.abs(value) < 1e4) return count(value);
  const text = value.toLocaleString("en-US", { notation: "engineering", maximumSignificantDigits: digits });
  return text.replace(/E(\d+)$/, (_, power: string) => "kMGT".at(Number(power) / 3 - 1) ?? `e${power}`);
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

export function directionOf({ loops, direction }: DependenceReport): string {
  return `(${loops.map((loop, depth) => `${loop} ${direction[depth]}`).join(", ")})`;
}

export function accessAt({ text, line }: AccessName): string {
  return `${text} at line ${line}`;
}

export function valuesOf(values: Witness["first"]): string {
  return Object.entries(values)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
}

export const VERBS = {
  read: "reads",
  write: "writes",
  update: "updates",
  unknown: "touches",
  none: "touches",
} as const;

export function witnessLines(
  { from, to }: DependenceReport,
  { first, second, given, element, outcome }: Witness,
): string[] {
  const condition = Object.keys(given).length > 0 ? `with ${valuesOf(given)}, ` : "";
  const what = element ?? (from.buffer && to.buffer ? "an element" : "memory");
  return [
    `${condition}iteration (${valuesOf(first)}) ${VERBS[from.effect]} ${what} at line ${from.line},`,
    `and later (${valuesOf(second)}) ${element ? "" : "perhaps "}${VERBS[to.effect]} it at line ${to.line};`,
    outcome ?? "this order would run them the other way round",
  ];
}

/** To follow "it". */
export function editVerdict({ verdict, reason }: EditVerdict): string {
  const phrases = {
    made: "is among the edits that are made",
    legal: "is legal",
    forbidden: "is legal, but a rule forbids it",
    illegal: "is illegal",
    unsupported: `cannot be made: ${reason}`,
  };
  return phrases[verdict];
}

/** The reason of a finding, to follow "it". */
export function reasonOf({ reason, custom }: Finding): string {
  return custom ? `has the violation "${reason}"` : reason;
}

/** A finding on one line, to follow "it". */
export function findingLine(finding: Finding): string {
  const { subject, line, dependence, value } = finding;
  const reason = reasonOf(finding);
  if (value)
    return `${reason}: %${value.name}, defined at line ${value.line}, for the statement at line ${value.usedAt}`;
  if (!dependence)
    return `${reason}: ${subject}${line === undefined || subject.endsWith(`line ${line}`) ? "" : ` at line ${line}`}`;
  return `${reason}: ${accessAt(dependence.from)} -> ${accessAt(dependence.to)}`;
}

/** How a decision compares with the chosen one. */
export function comparisonOf({ difference }: Candidate): string {
  if (!difference) return "costs the same, and loses only the tie";
  const { cheaper, tier, term } = difference;
  if (tier >= FIRST_TIE_TIER) return `takes the same time, and ${cheaper ? "wins" : "loses"} the tie on "${term}"`;
  return `costs ${cheaper ? "less" : "more"} in tier ${tier}, mostly for "${term}"`;
}

/** Whether nothing but a tie-break parts a decision from the chosen one. */
export function isTie({ difference }: Candidate): boolean {
  return !difference || difference.tier >= FIRST_TIE_TIER;
}

/** Names a runner-up that is as good as the chosen order. If that is the source, the reason says so already. */
export function tieNotes({ runnerUp, source }: Explanation): string[] {
  if (!runnerUp || !isTie(runnerUp) || (source && isSame(source, runnerUp))) return [];
  return [`${titleOf(runnerUp)} ${comparisonOf(runnerUp)}`];
}

/** Decisions with the same loops may differ in their steps. */
export function titleOf({ label, steps }: Candidate): string {
  return `(${label})${steps.length > 0 ? ` with ${steps.join(" + ")}` : ""}`;
}

export function isSame(a: Candidate, b: Candidate): boolean {
  return (
    JSON.stringify([a.label, a.orders, a.steps, a.terms]) === JSON.stringify([b.label, b.orders, b.steps, b.terms])
  );
}

/** Says which nest is spoken of, if it is not the source's or the output's. */
export function scopeNotes({ variant, afterwards }: Explanation): string[] {
  return [
    ...(variant ? [`All but "source" describes the nest as these steps leave it: ${variant.steps.join(", ")}.`] : []),
    ...(afterwards ? [`Orders, costs and parallel loops are those before these steps: ${afterwards.join(", ")}.`] : []),
  ];
}

type Outcome = Pick<Explanation, "status" | "reason" | "loops" | "order" | "parts" | "steps" | "variant"> &
  Partial<Pick<Explanation, "blocked" | "hindrances">>;

/** What became of a nest and why, on one line. */
export function verdictOf(nest: Outcome): string {
  const { status, reason, blocked, hindrances = [], steps = [] } = nest;
  const chains = (which: "loops" | "order"): string =>
    (nest.parts ?? [nest]).map((part) => part[which].join(", ")).join("; ");
  const written = nest.variant?.source.map((loops) => loops.join(", ")).join("; ") ?? chains("loops");
  const orders =
    status === "changed" && written !== chains("order") ? `(${written}) to (${chains("order")})` : `(${written})`;
  const taken = steps.filter((step) => step.taken).map(({ step }) => step);
  const fault = status === "skipped" ? hindrances.find((each) => reason.includes(each.reason)) : undefined;
  const obstacle = status === "kept" ? blocked?.violations[0] : undefined;
  const doubt = obstacle?.dependence?.doubt;
  return [
    `${status} ${orders}: ${fault ? reason.replace(fault.reason, () => findingLine(fault)) : reason}`,
    ...(obstacle
      ? [
          `${blocked && `${titleOf(blocked)} would ${isTie(blocked) ? "win a tie" : "be cheaper"}`}, but it ${findingLine(obstacle)}${doubt ? `, as ${doubt}` : ""}`,
        ]
      : []),
    ...(taken.length > 0 ? [`steps taken: ${[...new Set(taken)].join(", ")}`] : []),
    ...(taken.length < steps.length ? [`${plural(steps.length - taken.length, "step")} not taken`] : []),
  ].join("; ");
}

export function stepLine({ step, taken, reason }: NonNullable<Explanation["steps"]>[number]): string {
  return `${step} ${taken ? "taken" : "not taken"}: ${reason}`;
}
