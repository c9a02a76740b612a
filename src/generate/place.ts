/** Where the generator stands, for the writers of each kind of node. */
import { affineIf } from "../ir/build.js";
import type { Op } from "../ir/ir.js";
import type { System } from "../presburger/linear.js";
import type { Loop, Statement } from "../region/nest.js";
import type { Tree } from "../region/tree.js";
import type { Context } from "../region/bounds.js";
import type { Packed } from "./registers/kernel.js";
import type { Writer } from "./writer.js";

export interface Place {
  readonly writer: Writer;
  readonly context: Context;
  /** The operands that nodes further out have packed. */
  readonly packed: Packed;
  /** Writes nodes of any kind. */
  readonly write: (place: Place, nodes: readonly Tree[]) => void;
  /** Writes a loop over the iterations of some statements, with a body of the caller's. */
  readonly scan: (place: Place, loop: Loop, statements: readonly Statement[], inside: (place: Place) => void) => void;
}

/** Emits `then` where the test holds, and `otherwise` elsewhere. */
export function emitIf(writer: Writer, test: System, then: readonly Op[], otherwise: readonly Op[]): void {
  const equalities = test.map(({ equality }) => equality);
  const ops =
    test.length > 0 ? [affineIf(writer.apply(test.map(({ expr }) => expr)), equalities, then, otherwise)] : then;
  for (const op of ops) writer.emit(op);
}

/** The same, for branches that are yet to be written. The second is not written if the test always holds. */
export function writeIf(writer: Writer, test: System, then: () => void, otherwise: () => void = () => undefined): void {
  emitIf(writer, test, writer.block(then, true), test.length > 0 ? writer.block(otherwise, true) : []);
}
