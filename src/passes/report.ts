/** What became of a nest, in the source's own names. */
import { lineOfOp } from "../facts/nest.js";
import type { Loop, Nest, Placement } from "../region/nest.js";
import type { Source } from "../source.js";
import type { StageResult } from "./stages.js";

export interface Part {
  /** The loops around some statements, outermost first, as the source has them. */
  readonly loops: readonly string[];
  /** The same loops as the output has them. */
  readonly order: readonly string[];
}

export interface StepReport {
  readonly step: string;
  readonly taken: boolean;
  readonly reason: string;
}

/** Enabling steps that would be taken if all of the options were on too. */
export interface Hint {
  readonly steps: readonly StepReport[];
  readonly stages: readonly StageResult[];
  readonly options: readonly string[];
}

/** Where statements differ, `loops` and `order` are those of the deepest. */
export interface NestDecision extends Part {
  /** The name of the pass, as in "affine-loop-interchange". */
  readonly pass: string;
  readonly function: string;
  readonly line: number;
  /** "kept" if the source order is the best legal one; "skipped" if something stands in the way of judging it. */
  readonly status: "changed" | "kept" | "skipped";
  readonly reason: string;
  /** Present if the nest has more than one chain of loops. */
  readonly parts?: readonly Part[];
  /**
   * Present if enabling steps were taken: those steps, and the source's chains of loops. `order` and `parts` then name
   * the loops that the steps leave.
   */
  readonly variant?: { readonly steps: readonly string[]; readonly source: readonly (readonly string[])[] };
  /** The other transformations that were weighed for the nest, in the order in which they apply. */
  readonly steps?: readonly StepReport[];
}

/** A loop's name is that of its variable; where two loops of a nest share one, it is followed by `@` and the line. */
export function loopNames({ statements }: Nest, source: Source): Map<Loop, string> {
  const loops = [...new Set(statements.flatMap((statement) => statement.loops))];
  const plain = loops.map(({ value }) => value.name ?? "");
  const repeated = (names: readonly string[], index: number): boolean =>
    names.indexOf(names[index]) !== names.lastIndexOf(names[index]);
  const lined = plain.map((name, index) =>
    repeated(plain, index) ? `${name}@${lineOfOp(source, loops[index].op)}` : name,
  );
  return new Map(loops.map((loop, index) => [loop, lined[index]]));
}

export function ordersOf(
  nest: Nest,
  placements: readonly Placement[],
  source: Source,
): Pick<NestDecision, "loops" | "order" | "parts"> {
  const names = loopNames(nest, source);
  const spell = (loops: readonly Loop[]): string[] => loops.map((loop) => names.get(loop) ?? "");
  // A statement all of whose loops go on to a neighbour is part of that neighbour's chain.
  const ends = placements.filter(({ loops, shared }, index) => {
    const next = placements.at(index + 1);
    const previous = index > 0 ? placements[index - 1] : undefined;
    return next?.shared !== loops.length && (shared < loops.length || previous?.loops.length === loops.length);
  });
  const parts = (ends.length > 0 ? ends : placements).map(({ statement, loops }) => ({
    loops: spell(statement.loops),
    order: spell(loops),
  }));
  const deepest = parts.reduce((best, part) => (part.loops.length > best.loops.length ? part : best));
  return parts.length > 1 ? { ...deepest, parts } : deepest;
}

/** As in "a, b and c". */
export function listed(phrases: readonly string[]): string {
  return phrases.length > 1 ? `${phrases.slice(0, -1).join(", ")} and ${phrases.at(-1)}` : phrases[0];
}
