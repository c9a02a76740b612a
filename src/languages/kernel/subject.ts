/** What the test before a region is derived from. */
import type { Atoms } from "./atoms.js";
import type { Buffer } from "./buffers.js";
import type { Domain, Need } from "./needs.js";
import type { Ranges } from "./ranges.js";

export interface Subject {
  /** The name of the region's function. */
  readonly name: string;
  readonly atoms: Atoms;
  readonly ranges: Ranges;
  readonly buffers: readonly Buffer[];
  readonly needs: readonly Need[];
  /** Those of its loops. */
  readonly domains: readonly Domain[];
}

/** Outside all loops. */
export const BELOW: Domain = { cases: [[]], isGuarded: false };
