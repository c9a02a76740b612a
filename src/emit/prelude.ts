/** What a C file needs before its functions: types, helpers and prototypes. Each is written only if it is used. */
import type { Type } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { inline } from "../ir/spell.js";
import { elementOf } from "../ir/types.js";

const HEADER = `#include <stddef.h>
#include <stdint.h>

// A fused multiply-add rounds once where the source rounds twice.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC optimize("fp-contract=off")
#else
#pragma STDC FP_CONTRACT OFF
#endif`;

const UNFUSED = `// GCC's vectorizer would fuse some products in spite of the pragma.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__)
#define lw_unfused(x) __builtin_assoc_barrier(x)
#else
#define lw_unfused(x) (x)
#endif`;

/** No such function is called from another file, so it is no matter how its vectors are passed. */
const VECTOR_CALLS = `#pragma GCC diagnostic ignored "-Wpsabi"
#ifdef __has_builtin
#if __has_builtin(__builtin_elementwise_fma)
#define LW_ELEMENTWISE_FMA
#endif
#endif`;

const SHUFFLE = `#ifdef __clang__
#define lw_shuffle(mask, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define lw_shuffle(mask, a, b, ...) __builtin_shuffle(a, b, (mask){__VA_ARGS__})
#endif`;

/** By the bytes of a vector, what GCC needs for x86's fused multiply-add, and the end of its call. `#` is `s` or `d`. */
const X86_FMA: Readonly<Record<number, readonly [feature: string, call: string] | undefined>> = {
  16: ["__FMA__", "vfmaddp#(a, b, c)"],
  32: ["__FMA__", "vfmaddp#256(a, b, c)"],
  64: ["__AVX512F__", "vfmaddp#512_mask(a, b, c, -1, 4)"],
};

/** Functions of `a` and `b`, for any one type. */
const HELPERS = {
  min: "return a < b ? a : b;",
  max: "return a > b ? a : b;",
  floordiv: "return a / b - (a % b != 0 && (a < 0) != (b < 0));",
  ceildiv: "return a / b + (a % b != 0 && (a < 0) == (b < 0));",
  mod: "return a % b < 0 ? a % b + b : a % b;",
  ipow: `uint64_t power = 1, base = (uint64_t)a;
  if (b < 0) return a == 1 || a == -1 ? (b & 1 ? a : 1) : 0;
  for (; b > 0; b >>= 1, base *= base) power *= b & 1 ? base : 1;
  return (int64_t)power;`,
  minnum: "return a != a || b < a ? b : a;",
  maxnum: "return a != a || b > a ? b : a;",
  minimum: "return a != a || a < b || (a == b && __builtin_signbit(a)) ? a : b;",
  maximum: "return a != a || a > b || (a == b && !__builtin_signbit(a)) ? a : b;",
};

export type Helper = keyof typeof HELPERS;

export function bitsOf(type: Type): number {
  return "bits" in type ? type.bits : 64;
}

/** Of a scalar. An `i1` takes a byte. */
export function widthOf(type: Type): number {
  return Math.ceil(bitsOf(type) / 8);
}

export function lanesOf(type: Type): number {
  return type.kind === "vector" && type.shape.length === 1 ? Number(type.shape[0]) : unwritable(type);
}

/** C's vectors have a power of two of lanes. */
export function paddedLanes(lanes: number): number {
  return 2 ** Math.ceil(Math.log2(lanes));
}

const MOST_LANES = 1024;

export function unwritable(type: Type): never {
  return reject(`C has no type for ${inline.type(type)}`);
}

export function scalarName(type: Type): string {
  if (type.kind === "index") return "int64_t";
  if (type.kind === "integer" && type.bits === 1) return "_Bool";
  if (type.kind === "integer" && [8, 16, 32, 64].includes(type.bits)) return `int${type.bits}_t`;
  if (type.kind === "float" && type.name === "f32") return "float";
  return type.kind === "float" && type.name === "f64" ? "double" : unwritable(type);
}

export class Prelude {
  private readonly parts = new Set<string>();

  /**
   * `punned`: some memory is read as two types. `volatile`: the compiler must keep each load and store. `isGuest`: the
   * text goes into somebody's file, and so includes nothing, declares none of the library's names, and sets no option.
   */
  constructor(
    private readonly memory: { readonly punned: boolean; readonly volatile: boolean; readonly isGuest?: boolean },
  ) {}

  need(text: string): void {
    this.parts.add(text);
  }

  /** Of a scalar or a vector. */
  type(type: Type): string {
    if (type.kind !== "vector") return scalarName(type);
    const lane = scalarName(type.element).replace("_Bool", "int8_t");
    return lanesOf(type) > MOST_LANES ? unwritable(type) : this.vector(lane, widthOf(type.element), lanesOf(type));
  }

  /** It is aligned only as its elements are, so that it can be loaded from anywhere in an array. */
  vector(lane: string, width: number, lanes: number): string {
    const name = `lw_${lane.replace("_t", "")}x${lanes}`;
    const attributes = `vector_size(${width * paddedLanes(lanes)}), aligned(${width})`;
    this.need(`typedef ${lane} ${name} __attribute__((${attributes}));`);
    return name;
  }

  /** The type as it stands in memory. */
  cell(type: Type): string {
    if (type.kind === "vector" && bitsOf(type.element) === 1) reject("vectors of i1 are packed in memory");
    const plain = this.type(type);
    const name = this.memory.punned ? `lw_any_${plain}` : plain;
    if (this.memory.punned) this.need(`typedef ${plain} ${name} __attribute__((may_alias));`);
    return this.memory.volatile ? `volatile ${name}` : name;
  }

  call(helper: Helper, a: string, b: string, type = "int64_t"): string {
    const name = type === "int64_t" ? `lw_${helper}` : `lw_${helper}_${type.replace("_t", "")}`;
    const body = HELPERS[helper].includes("\n") ? `\n  ${HELPERS[helper]}\n` : ` ${HELPERS[helper]} `;
    this.need(`static inline ${type} ${name}(${type} a, ${type} b) {${body}}`);
    return `${name}(${a}, ${b})`;
  }

  /** Both vectors and the result have the type. */
  shuffle(type: Type, vectors: readonly string[], lanes: readonly number[]): string {
    const width = widthOf(elementOf(type));
    this.need(SHUFFLE);
    return `lw_shuffle(${[this.vector(`int${8 * width}_t`, width, lanes.length), ...vectors, ...lanes].join(", ")})`;
  }

  /** Of vectors. Compilers seldom make one instruction of the loop over the lanes. */
  fma(type: Type, args: readonly string[]): string {
    const [vector, element, lanes] = [this.type(type), elementOf(type), lanesOf(type)];
    const name = vector.replace("lw_", "lw_fma_");
    const [feature, call] = X86_FMA[widthOf(element) * lanes] ?? [];
    const builtin = call?.replace("#", widthOf(element) === 4 ? "s" : "d");
    const lines = [
      `static inline ${vector} ${name}(${vector} a, ${vector} b, ${vector} c) {`,
      "#if defined(LW_ELEMENTWISE_FMA)",
      "  return __builtin_elementwise_fma(a, b, c);",
      ...(builtin ? [`#elif defined(${feature}) && !defined(__clang__)`, `  return __builtin_ia32_${builtin};`] : []),
      "#else",
      `  for (int i = 0; i < ${lanes}; i++) c[i] = ${this.math("fma", element, ["a[i]", "b[i]", "c[i]"])};`,
      "  return c;",
      "#endif",
      "}",
    ];
    this.need(VECTOR_CALLS);
    this.need(lines.join("\n"));
    return `${name}(${args.join(", ")})`;
  }

  /** A scalar that is rounded before anything is added to it. */
  unfused(expr: string): string {
    this.need(UNFUSED);
    return `lw_unfused(${expr})`;
  }

  /** A function of <math.h>. The header is left out, since it takes hundreds of names. */
  math(name: string, type: Type, args: readonly string[]): string {
    const real = scalarName(type);
    const full = real === "float" ? `${name}f` : name;
    if (this.memory.isGuest) return `__builtin_${full}(${args.join(", ")})`;
    this.need(`${real} ${full}(${args.map(() => real).join(", ")});`);
    return `${full}(${args.join(", ")})`;
  }

  text(): string {
    return [this.memory.isGuest ? "" : HEADER, [...this.parts].join("\n")].filter(Boolean).join("\n\n");
  }
}
