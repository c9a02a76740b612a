/** What a compiler must be told, and how. Any other takes the directives for comments. */

export interface Habits {
  /** These stand before a loop over so many lanes. Unrolled, it would get no vectors. */
  readonly overLanes: (width: number) => readonly string[];
  /** It makes vectors of a loop over lanes that has another loop inside, if it can see that the inner one runs. */
  readonly vectorizesOuterLoops: boolean;
  /** These stand before a loop that carries lanes as scalars. */
  readonly overScalars: readonly string[];
  /** It inlines a procedure of any size that has one call. The new loops would then slow the source's own, which small sizes run. */
  readonly inlinesSingleCalls: boolean;
  /** It computes only the side of a `merge` that it takes, and then finds no vectors. */
  readonly branchesAtMerge: boolean;
}

/** gfortran unrolls a loop whole only if it has at most one iteration more than the directive says: here, once it has vectors. */
export const GFORTRAN: Habits = {
  overLanes: (width) => [`!GCC$ unroll ${width < 4 ? 1 : 2}`, "!GCC$ ivdep"],
  vectorizesOuterLoops: true,
  overScalars: ["!GCC$ novector"],
  inlinesSingleCalls: true,
  branchesAtMerge: true,
};

export const FLANG: Habits = {
  overLanes: () => ["!DIR$ NOUNROLL", "!DIR$ VECTOR ALWAYS"],
  vectorizesOuterLoops: false,
  overScalars: ["!DIR$ NOVECTOR"],
  inlinesSingleCalls: false,
  branchesAtMerge: false,
};

/** Compilers keep to vectors of this size even where the machine has wider ones. */
export const WIDEST_VECTOR = 32;

export const pickName = (bytes: number): string => `lw_pick${bytes}`;

/** A `merge` of reals that takes the bits of both. */
export function pickFunction(bytes: number): string[] {
  return [
    `elemental real(${bytes}) function ${pickName(bytes)}(a, b, mask)`,
    "  implicit none",
    "  intrinsic :: merge, merge_bits, transfer",
    `  real(${bytes}), intent(in) :: a, b`,
    "  logical, intent(in) :: mask",
    `  ${pickName(bytes)} = transfer(merge_bits(transfer(a, 0_${bytes}), transfer(b, 0_${bytes}), merge(-1_${bytes}, 0_${bytes}, mask)), a)`,
    `end function ${pickName(bytes)}`,
  ];
}
