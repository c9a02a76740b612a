/** What each edit of a schedule does to a region. None of them asks whether that is legal. */
import { constant, type Linear } from "../presburger/linear.js";
import type { Embedding } from "../region/embedding.js";
import type { Region } from "../region/tree.js";
import { coalesce } from "./coalesce.js";
import { distribute } from "./distribute.js";
import type { FusionEdit, LoopEdit, LoopRef, TreeEdit } from "./edit.js";
import { fuse } from "./fuse.js";
import { markForRegisters } from "./jam.js";
import { merge } from "./merge.js";
import { order } from "./order.js";
import { pack } from "./pack.js";
import { parallel } from "./parallel.js";
import { peel, pointOf } from "./peel.js";
import { reverse, shift, skew } from "./renumber.js";
import { sort } from "./sort.js";
import { tile } from "./tile.js";
import { timeTile } from "./time-tile.js";
import { version } from "./version.js";
import { wavefront } from "./wavefront.js";

export type ScheduleEdit = TreeEdit | FusionEdit | LoopEdit;

/** What the rules say where an edit leaves it open. */
export interface Defaults {
  readonly embeddingOf: (loop: LoopRef) => Embedding;
  readonly peeledAt: (loop: LoopRef) => Linear;
}

export function applyEdit(region: Region, edit: ScheduleEdit, defaults: Defaults): Region {
  const [first, second] = edit.loops;
  switch (edit.kind) {
    case "order":
      return order(region, edit.loops);
    case "distribute":
      return distribute(region, first, edit.after);
    case "tile":
      return tile(region, edit);
    case "wavefront":
      return wavefront(region, edit);
    case "jam":
      return markForRegisters(region, edit, "jam");
    case "vectorize":
      return markForRegisters(region, edit, "vector");
    case "version":
      return version(region, edit.loops, edit.sizes);
    case "pack":
      return pack(region, edit.buffer, first);
    case "parallel":
      return parallel(region, first, edit.strips);
    case "fuse":
      return fuse(region, edit);
    case "time-tile":
      return timeTile(region, edit);
    case "reverse":
      return reverse(region, first);
    case "skew":
      return skew(region, first, second, edit.amount);
    case "shift":
      return shift(region, first, constant(edit.amount));
    case "coalesce":
      return coalesce(region, edit.loops);
    case "peel":
      return peel(region, first, edit.at ? pointOf(region, first, edit.at) : defaults.peeledAt(first));
    case "merge":
      return merge(region, first, defaults.embeddingOf(first));
    case "sort":
      return sort(region, first, edit.order);
  }
}
