/** How a band of up to three inner loops is to be blocked. The rules choose it; see rules/block/plans.dl. */
import type { Op } from "../../ir/ir.js";
import type { Linear } from "../../presburger/linear.js";
import type { Loop, Statement } from "../../region/nest.js";

/** A loop of the band. A size of 1 means no register tile, and a block of 0 no cache block. */
export interface Side {
  readonly loop: Loop;
  readonly size: bigint;
  readonly block: bigint;
  /** If the loop has fewer iterations at run time, the band is not blocked. */
  readonly least?: bigint;
}

export interface Plan {
  /** The statements that share the band. */
  readonly statements: readonly Statement[];
  /** Those that get a register tile. */
  readonly kernels: readonly Statement[];
  /** Unrolled and jammed. */
  readonly rows?: Side;
  /** Run inside the register tile. */
  readonly stream?: Side;
  /** Vectorized. */
  readonly lanes?: Side;
  /** The loop over tiles of lanes runs outside that over tiles of rows. */
  readonly lanesFirst: boolean;
  /** The width of the tiles that fill what is left of a full one, if there are any. */
  readonly narrow?: bigint;
  /** Loads of what no store of the tile changes. */
  readonly steady: ReadonlySet<Op>;
  /** Loads and stores of elements that may live in registers while the tile runs. */
  readonly held: ReadonlySet<Op>;
  /** Accesses that are made in squares along the rows. */
  readonly transposed: ReadonlySet<Op>;
  readonly packed: ReadonlyMap<Op, "rows" | "lanes">;
  readonly threads?: "rows" | "lanes" | "wave";
}

/** So many iterations of a loop, from `origin` on. */
export interface Strip {
  readonly loop: Loop;
  readonly origin: Linear;
  readonly size: bigint;
}

/** A register tile. */
export interface Tile {
  readonly rows?: Strip;
  readonly stream?: Loop;
  readonly lanes?: Strip;
}
