import test from "ava";
import fc from "fast-check";
import { kernel, optimized, orders, permutations, ruleFile } from "../support/kernel.js";
import { enough, long, scaled } from "../support/suites.js";

const ELEMENTS = ["i8", "i16", "i32", "i64", "f16", "f32", "f64"];

/** Nests in which `c` is the last subscript of each access that has it. The target may also read its own neighbour. */
const nests = fc.subarray(["h", "i", "j"], { minLength: 1 }).chain((others) => {
  const loops = [...others, "c"];
  const subscripts = (walks) =>
    fc.tuple(fc.shuffledSubarray(others), walks).map(([some, last]) => (last || !some[0] ? [...some, "c"] : some));
  const sometimes = fc.constantFrom(true, true, false);
  const each = (values) => fc.record(Object.fromEntries(loops.map((loop) => [loop, values])));
  return fc.record({
    order: fc.shuffledSubarray(loops, { minLength: loops.length }),
    trips: each(fc.oneof(fc.integer({ min: 17, max: 64 }), fc.integer({ min: 17, max: 300 }))),
    element: fc.constantFrom(...ELEMENTS),
    target: subscripts(sometimes),
    sources: fc
      .tuple(subscripts(fc.constant(true)), fc.array(subscripts(sometimes), { maxLength: 2 }))
      .map(([first, rest]) => [first, ...rest]),
    distance: fc.option(each(fc.integer({ min: -1, max: 1 })), { freq: 2 }),
    divides: fc.boolean(),
  });
});

function textOf({ order, trips, element, target, sources, distance, divides }) {
  const shape = (subscripts) => [...subscripts.map((loop) => trips[loop] + 2), element].join("x");
  const buffers = Object.fromEntries([target, ...sources].map((subscripts, at) => [`M${at}`, shape(subscripts)]));
  const own = (offsets) => `M0[${target.map((loop) => `${loop} + ${1 + (offsets?.[loop] ?? 0)}`).join(", ")}]`;
  const loads = sources.map((subscripts, at) => `M${at + 1}[${subscripts.join(", ")}]`);
  const neighbour = target.length === order.length ? distance : undefined;
  const heads = order.map((loop) => `for ${loop} 0 ${trips[loop]} {`).join(" ");
  const statement = `${own()} = ${loads.join(" ")} ${distance ? own(neighbour) : ""};`;
  const text = kernel(buffers, `${heads} ${statement} ${"}".repeat(order.length)}`);
  return divides ? text.replace("arith.mulf", "arith.divf") : text;
}

/** An element is written in the order of the loops that its subscripts lack, and a neighbour keeps its side. */
function isLegal({ order, target, distance }, candidate) {
  const lacking = (loops) => loops.filter((loop) => !target.includes(loop)).join();
  const side = (loops) => loops.map((loop) => distance?.[loop]).find(Boolean);
  return lacking(order) ? lacking(order) === lacking(candidate) : side(order) === side(candidate);
}

function isContiguous({ target, sources }, loop) {
  const using = [target, ...sources].filter((subscripts) => subscripts.includes(loop));
  return using.length > 0 && using.every((subscripts) => subscripts.at(-1) === loop);
}

long("a loop that walks every access contiguously, or leaves it still, ends innermost wherever that is legal", (t) => {
  const counts = { moved: 0, stayed: 0, illegal: 0 };
  const property = fc.property(nests, (nest) => {
    const endsWell = (order) => isContiguous(nest, order.at(-1));
    const chosen = orders(textOf(nest))[0].split(",");
    const possible = permutations(nest.order).some((order) => isLegal(nest, order) && endsWell(order));
    counts[!possible ? "illegal" : endsWell(nest.order) ? "stayed" : "moved"]++;
    return isLegal(nest, chosen) && endsWell(chosen) === possible;
  });
  fc.assert(property, { seed: 11, numRuns: scaled(400) });
  t.true(
    counts.moved > enough(100) && counts.stayed > enough(100) && counts.illegal >= enough(1),
    JSON.stringify(counts),
  );
});

/** A product of two arrays of these sizes, with its loops in this order. */
function elementwise(sizes, order, element = "f32") {
  const shape = [...Object.values(sizes), element].join("x");
  const at = `[${Object.keys(sizes).join(", ")}]`;
  const heads = order.map((loop) => `for ${loop} 0 ${sizes[loop]} {`).join(" ");
  return kernel({ A: shape, B: shape, C: shape }, `${heads} C${at} = A${at} B${at}; ${"}".repeat(order.length)}`);
}

test("an elementwise nest in the order of memory is left alone, however short its outer loops", (t) => {
  for (const element of ["i8", "f32", "f64"])
    for (const h of [1, 2, 4, 7, 32])
      for (const [i, j] of [
        [40, 40],
        [3, 100],
        [100, 20],
        [500, 2000],
      ]) {
        const text = elementwise({ h, i, j }, ["h", "i", "j"], element);
        t.is(optimized(text).decisions[0].status, "kept", text);
      }
});

test("an elementwise nest in any other order gets that of memory", (t) => {
  for (const sizes of [
    { h: 20, i: 18, j: 19 },
    { h: 4, i: 90, j: 120 },
    { h: 300, i: 200, j: 400 },
  ])
    for (const order of permutations(["h", "i", "j"])) t.deepEqual(orders(elementwise(sizes, order)), ["h,i,j"]);
});

test("a recurrence along the rows goes innermost, and the other loops follow their strides", (t) => {
  const shape = "150x140x131xf64";
  for (const heads of permutations(["for i 0 150 {", "for j 0 140 {", "for k 1 131 {"])) {
    const text = kernel({ A: shape, B: shape }, `${heads.join(" ")} A[i, j, k] = A[i, j, k - 1] B[i, j, k]; }}}`);
    t.deepEqual(orders(text), ["i,j,k"]);
  }
});

test("the short sums of a window may stay inside the contiguous loop, and are not moved there", (t) => {
  const buffers = { I: "1002x1002xf32", W: "3x3xf32", O: "1000x1000xf32" };
  const heads = { y: "for y 0 1000 {", x: "for x 0 1000 {", r: "for r 0 3 {", s: "for s 0 3 {" };
  const from = (order) =>
    orders(
      kernel(
        buffers,
        `${[...order].map((loop) => heads[loop]).join(" ")} O[y, x] = I[y + r, x + s] W[r, s] O[y, x]; }}}}`,
      ),
    );
  t.deepEqual(from("yxrs"), ["y,x,r,s"]);
  t.deepEqual(from("rsxy"), ["y,r,s,x"]);
});

test("a charge in tier 0 still overrules the contiguous loop", (t) => {
  const rules = ruleFile('charge("mine", L, 1) :- loop_name(L, "j"), innermost(L). weight("mine", 0, 1).');
  t.not(orders(elementwise({ h: 200, i: 200, j: 200 }, ["h", "i", "j"]), rules)[0].at(-1), "j");
});

test("register tiles may still run a sum of floats across rows", (t) => {
  const text = kernel({ A: "900x900xf32", s: "900xf32" }, "for i 0 900 { for j 0 900 { s[i] = A[i, j] s[i]; }}");
  const [{ steps }] = optimized(text, { passes: "affine-loop-optimize" }).decisions;
  t.true(steps.some(({ step, taken }) => taken && ["jam", "vectorize"].includes(step)));
});

test("a loop that leaves no gaps counts as contiguous, though it does not step by one element", (t) => {
  const vectors = (lanes, type) =>
    `\`%v = affine.vector_load %A[%i, %j] : memref<${type}>, vector<${lanes}xf32>
    affine.vector_store %v, %B[%i, %j] : memref<${type}>, vector<${lanes}xf32>\``;
  for (const n of [20, 40, 100]) {
    const type = `${n}x${16 * n}xf32`;
    for (const [head, body] of [
      ...[4, 16].map((lanes) => [`for j 0 ${lanes * n} step ${lanes} {`, vectors(lanes, type)]),
      [`for j 0 ${n} {`, "B[i, j] = A[i, j floordiv 2];"],
      [`for j 0 ${n} {`, "B[i, 2 * j] = A[i, 2 * j] A[i, 2 * j + 1]; B[i, 2 * j + 1] = A[i, 2 * j + 1] A[i, 2 * j];"],
    ])
      t.deepEqual(orders(kernel({ A: type, B: type }, `${head} for i 0 ${n} { ${body} }}`)), ["i,j"], body);
  }
});

long("a second run changes nothing, also where short loops are unrolled and accesses are transposed", (t) => {
  const loops = ["i", "j", "k", "l"];
  const short = fc.oneof(fc.integer({ min: 2, max: 16 }), fc.integer({ min: 1, max: 70 }));
  const transposed = fc.record({
    order: fc.constant(loops),
    trips: fc.record(Object.fromEntries(loops.map((loop) => [loop, short]))),
    element: fc.constantFrom(...ELEMENTS),
    target: fc.shuffledSubarray(loops, { minLength: 2 }),
    sources: fc.array(fc.shuffledSubarray(loops, { minLength: 1 }), { minLength: 1, maxLength: 2 }),
    distance: fc.constantFrom(null, {}),
  });
  let changed = 0;
  const settles = (text) => {
    const { output, decisions } = optimized(text);
    changed += Number(decisions[0].status === "changed");
    return optimized(output).decisions[0].status !== "changed";
  };
  const buffers = { A: "5x8x3xi8", B: "3x5xi8", c: "8xi8" };
  t.true(settles(kernel(buffers, "for i 0 3 { for j 0 8 { for k 0 5 { A[k, j, i] = B[i, k] c[j] A[k, j, i]; }}}")));
  fc.assert(
    fc.property(transposed, (nest) => settles(textOf(nest))),
    { seed: 5, numRuns: scaled(200) },
  );
  t.true(changed > enough(50));
});
