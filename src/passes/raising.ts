/** What became of a loop, guard or access outside the affine dialect. */
import type { Span } from "../ir/ir.js";

export interface Raising {
  /** Its name in the source, as in "scf.for". */
  readonly op: string;
  readonly function: string;
  readonly line: number;
  readonly status: "raised" | "skipped";
  /** Why it stays. */
  readonly reason?: string;
  /** The line at fault. */
  readonly faultLine?: number;
  /** The option that would raise it. */
  readonly option?: string;
  /** For a loop of C or Fortran: what the user could change. */
  readonly advice?: string;
}

/** Hears of each loop, and of each guard and access that stays. */
export type RaisingListener = (raising: Raising, span: Span) => void;

/** Several passes may raise, and each finds again what the first has left. */
export function onceEach(listener: RaisingListener): RaisingListener {
  const heard = new Set<string>();
  return (raising, span) => {
    const key = `${span.start} ${raising.status}`;
    if (!heard.has(key)) listener(raising, span);
    heard.add(key);
  };
}
