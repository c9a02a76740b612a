/**
 * Takes every second element of a row, or every third, out of whole vectors. The last vector overlaps the one before, so
 * that it ends at an element that the source reads.
 *
 *     A[2 * j], in four lanes:      shuffle(A[0..3], A[3..6], [0, 2, 5, 7])
 */
import { integers } from "../../ir/attributes.js";
import { makeOp } from "../../ir/build.js";
import type { Value } from "../../ir/ir.js";
import type { Writer } from "../writer.js";

export interface Interleaving {
  readonly step: bigint;
  readonly lanes: bigint;
  /** The first element of each load that walks the row in this way. All elements count from that of the one in hand. */
  readonly starts: readonly bigint[];
}

/** `load` gives the vector that starts at an element. */
export function deinterleave(writer: Writer, interleaving: Interleaving, load: (start: bigint) => Value): Value {
  const { step, lanes } = interleaving;
  const { low, high } = extentOf(interleaving);
  const sources = Array.from({ length: Number(lanes) }, (_, lane) => {
    const element = BigInt(lane) * step;
    const aligned = element - ((element - low) % lanes);
    const start = aligned + lanes - 1n > high ? high - lanes + 1n : aligned;
    return { start, position: element - start };
  });
  const [first, ...later] = new Set(sources.map(({ start }) => start));
  return later.reduce((gathered, next, round) => {
    const mask = sources.map(({ start, position }, lane) =>
      start === next ? lanes + position : round === 0 ? position : BigInt(lane),
    );
    return writer.emit(makeOp("vector.shuffle", [gathered, load(next)], [gathered.type], { mask: integers(mask) }));
  }, load(first));
}

/** The first and the last element of those loads that start in the same step as the one in hand. */
function extentOf({ step, lanes, starts }: Interleaving): { low: bigint; high: bigint } {
  const sorted = starts.toSorted((a, b) => Number(a - b));
  const low = sorted.reduce((from, start) => (start <= 0n && start >= from + step ? start : from));
  return { low, high: (sorted.findLast((start) => start < low + step) ?? 0n) + step * (lanes - 1n) };
}
