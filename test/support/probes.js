/**
 * Programs that together depend on every rule of legality. One with `changes: true` must be reordered, one with
 * `changes: false` must not be, and each that `runs`, as most do, must keep its result.
 */
import { HAZARDS, inArena, SAFE } from "./hazards.js";
import { kernel } from "./kernel.js";

const M = "8x8xf64";
const T = `memref<${M}>`;
const SKEWED = "for j 1 7 { for i 0 7 { A[i, j] = B[i + 1, j - 1]; }}";
const SLIDE = "for j 0 8 { for i 0 8 { W[i, j] = B[i, j] W[i, j]; }}";
const OPEN = "8x8xf64, strided<[?, ?]>";
const taker = (types) => `func.func @taker() { %f = func.constant @kernel : (${types}) -> ()  return }`;
const fromOutside = { before: `%B = func.call @get() : () -> ${T}`, after: `func.func private @get() -> ${T}` };

const distinct = (results, operands) => `${results} = memref.distinct_objects ${operands} : ${T}, ${T}`;
const MAY_ALIAS = 'parameter("arguments_may_alias", 1).';

/** What is wrong with changing these shows only when other code calls them. */
const UNRUNNABLE = {
  "arguments that may alias": { text: kernel({ A: M, B: M }, SKEWED), rules: MAY_ALIAS },
  "a distinct object beside its operand": {
    text: kernel({ A: M, B: M, X: M }, SKEWED, { before: distinct("%other, %B", "%X, %A") }),
  },
  "a function whose address is taken": { text: kernel({ A: M, B: M }, SKEWED, { after: taker(`${T}, ${T}`) }) },
  "open strides in such a function": {
    text: kernel({ W: OPEN, B: "8x8xf64" }, SLIDE.replace("B[i, j] ", "W[i, j] "), {
      after: taker(`memref<${OPEN}>, ${T}`),
    }),
  },
  "a public global": {
    text: kernel({ A: M, B: M }, SKEWED, {
      before: `%B = memref.get_global @g : ${T}`,
      after: `memref.global @g : ${T}`,
    }),
  },
  "a buffer from another module": { text: kernel({ A: M, B: M }, SKEWED, fromOutside) },
  "a layout without strides": {
    text: kernel({ W: "8x8xf64, affine_map<(d0, d1) -> ((d0 + d1) mod 8)>", B: M }, SLIDE),
  },
};

/** Rules that allow only one decision, which no tree of loops can express. Loops are given by their depth. */
const demand = (swaps) => `
  .decl wanted(statement: number, outer: number, inner: number)
  ${swaps.map((swap) => `wanted(${swap}).`).join(" ")}
  violation("unwanted", A) :-
    loop(A, S, I), loop(B, S, J), I < J, statement(S, P),
    (wanted(P, I, J), !swapped(A, B) ; !wanted(P, I, J), swapped(A, B)).
  violation("unwanted", L) :- cut(L).`;

const IMPOSSIBLE = {
  "three loops in a cycle": {
    text: kernel({ A: "4x4x4xf64" }, "for i 0 4 { for j 0 4 { for k 0 4 { A[i, j, k] = 1.0; }}}"),
    rules: demand(["0, 0, 1", "0, 1, 2"]),
  },
  "shared loops in two orders": {
    text: kernel({ A: M, B: "8x8x8xf64" }, "for i 0 8 { for j 0 8 { A[i, j] = 1.0; for k 0 8 { B[i, j, k] = 2.0; }}}"),
    rules: demand(["0, 0, 1"]),
  },
};

export const PROBES = [
  ...Object.entries(SAFE).map(([name, text]) => ({ name, text, changes: true })),
  {
    name: "buffers promised to be distinct",
    text: kernel({ A: M, B: M }, SKEWED),
    rules: 'parameter("arguments_may_alias", 1). distinct_buffers("kernel", "B", "A").',
    changes: true,
  },
  {
    name: "a view of one distinct object, and another",
    text: kernel({ A: M, B: M, X: M, Y: M }, SKEWED, {
      before: `${distinct("%whole, %B", "%X, %Y")}\n%A = memref.transpose %whole (i, j) -> (i, j) : ${T} to ${T}`,
    }),
    rules: MAY_ALIAS,
    changes: true,
  },
  { name: "views side by side", text: inArena(0, 512), changes: true, runs: false },
  ...Object.entries({ ...UNRUNNABLE, ...IMPOSSIBLE }).map(([name, probe]) => ({ name, ...probe, changes: false })),
  {
    name: "a step from a moving start, where such nests are taken on",
    text: kernel({ A: M }, "for j 0 8 { for i (j) 8 step 3 { A[i, j] = 1.0; }}"),
    enabled: ["non-rectangular"],
    changes: false,
  },
  ...Object.entries(HAZARDS).map(([name, text]) => ({ name, text })),
];
