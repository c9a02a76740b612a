/** Edits as values. Each has a line of text that means it; see docs/scripts.md. */
import type { Value } from "../ir/ir.js";
import type { Purpose } from "../region/tree.js";

/**
 * A loop, by its variable. Distribution makes copies of it, and the one that is meant holds this statement, counted
 * among those that the loop holds in the source. So a reference outlives the edits of the tree.
 */
export interface LoopRef {
  readonly value: Value;
  readonly statement: number;
}

/** A sum of a constant and of multiples of named values. */
export interface NamedForm {
  readonly constant: bigint;
  readonly terms: readonly { readonly name: string; readonly factor: bigint }[];
}

/** `L` is how loops are given: by reference, or in a script by name. */
interface Of<Kind, L> {
  readonly kind: Kind;
  readonly loops: readonly L[];
}

interface Stripping<Kind, L> extends Of<Kind, L> {
  /** One for each loop. */
  readonly sizes: readonly bigint[];
  /** The loops over strips go directly outside this loop. */
  readonly outside?: L;
}

/** These keep the variables of a nest's loops, so that any number of them make one tree. */
export type TreeEdit<L = LoopRef> =
  | Of<"order", L>
  | (Of<"distribute", L> & { readonly after?: readonly number[] })
  | Stripping<"tile" | "wavefront" | "jam" | "vectorize", L>
  | (Of<"version", L> & { readonly sizes: readonly bigint[] })
  | (Of<"pack", L> & { readonly buffer: string })
  | (Of<"parallel", L> & { readonly strips?: Purpose });

export interface Panel {
  readonly width: bigint;
  readonly skew?: bigint;
  readonly shifts?: readonly bigint[];
}

/** These make one loop of several. A shift is given for each loop but the first. */
export type FusionEdit<L = LoopRef> =
  | (Of<"fuse", L> & {
      readonly shifts?: readonly bigint[];
      readonly strip?: bigint;
      /** How many iterations each loop takes at a time. */
      readonly paces?: readonly bigint[];
      /** Says outright that the loops join the tiles of one of them. */
      readonly inTiles?: boolean;
      /** Where loops join the tiles of one of them: more loops that go together, one from each nest. */
      readonly pairs?: readonly (readonly L[])[];
    })
  | (Of<"time-tile", L> & {
      readonly steps: bigint;
      readonly window: bigint;
      readonly skew?: bigint;
      readonly shifts?: readonly bigint[];
      /** The sweeps that run whole at the one row that they store to, counted from 1. */
      readonly pinned?: readonly number[];
      /** The loops directly inside the sweeps are cut too. Threads then share those pieces, and not the blocks of steps. */
      readonly panel?: Panel;
      readonly threads?: bigint;
      readonly lead?: bigint;
    });

/** These give a nest other loops, or its statements another order. */
export type LoopEdit<L = LoopRef> =
  | Of<"reverse" | "merge" | "coalesce", L>
  | (Of<"skew" | "shift", L> & { readonly amount: bigint })
  | (Of<"peel", L> & { readonly at?: NamedForm })
  | (Of<"sort", L> & { readonly order: readonly number[] });

/** These change the ops of a nest, and where its values are kept. Rules say where each is sound. */
export type StorageEdit<L = LoopRef> =
  | Of<"select" | "spill iter_args" | "spill values" | "recompute" | "split", L>
  | (Of<"expand", L> & { readonly buffers: readonly string[]; readonly rank: number });

export type Edit<L = LoopRef> = TreeEdit<L> | FusionEdit<L> | LoopEdit<L> | StorageEdit<L>;

const STORAGE: readonly StorageEdit["kind"][] = [
  "select",
  "spill iter_args",
  "spill values",
  "recompute",
  "split",
  "expand",
];

const OF_TREE: readonly TreeEdit["kind"][] = [
  "order",
  "distribute",
  "tile",
  "wavefront",
  "jam",
  "vectorize",
  "version",
  "pack",
  "parallel",
];

export function isTreeEdit<L>(edit: Edit<L>): edit is TreeEdit<L> {
  return OF_TREE.some((kind) => kind === edit.kind);
}

export function isStorage<L>(edit: Edit<L>): edit is StorageEdit<L> {
  return STORAGE.some((kind) => kind === edit.kind);
}

/** Every loop that the edit names. */
export function loopsOf<L>(edit: Edit<L>): L[] {
  const outside = "outside" in edit && edit.outside ? [edit.outside] : [];
  return [...edit.loops, ...outside, ...("pairs" in edit ? (edit.pairs ?? []).flat() : [])];
}

/** The same edit, with its loops given in another way. */
export function withLoops<L, M, E extends Edit<L>>(
  edit: E & Edit<L>,
  convert: (loop: L) => M,
): Edit<M> & Pick<E, "kind"> {
  const outside = "outside" in edit && edit.outside ? { outside: convert(edit.outside) } : {};
  const pairs = "pairs" in edit && edit.pairs ? { pairs: edit.pairs.map((group) => group.map(convert)) } : {};
  return { ...edit, loops: edit.loops.map(convert), ...outside, ...pairs } as Edit<M> & Pick<E, "kind">;
}

/** The edit has no meaning for this tree, whatever the dependences are. */
export class Unsupported extends Error {}
