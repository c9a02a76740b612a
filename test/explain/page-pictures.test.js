// What the page draws, held to what the interpreter does.
import test from "ava";
import { Domain } from "#dist/explain/page/domain.js";
import { footprintsOf, runsOf } from "#dist/explain/page/lines.js";
import { planeOf, runOrder } from "#dist/explain/page/planes.js";
import { sourcePlacements } from "#dist/region/nest.js";
import { run } from "../support/interpreter.js";
import { kernel, permutations, models } from "../support/kernel.js";

const GRID = { A: "24x24xf64", B: "24x24xf32" };
const guarded = (set, then, otherwise = "") =>
  `for i 0 20 { for j 0 20 { \`affine.if affine_set<(i, j) : (${set})>(%i, %j) {\` ${then} \`} else {\` ${otherwise} } } }`;

const SHAPES = {
  "a wavefront": "for i 1 20 { for j 0 19 { A[i, j] = A[i - 1, j + 1]; } }",
  "a triangle": "for i 0 20 { for j 0 (i + 1) { A[i, j] = A[j, j]; } }",
  "a parallelogram": "for i 0 10 { for j i (i + 4) { A[0, j] = A[0, j + 1]; } }",
  "steps from a moving bound": "for i 1 20 step 2 { for j i 22 step 3 { A[1, j] = A[i, j]; } }",
  "negative bounds and divisions": "for i -5 9 { for j -3 9 { A[(i + 5) floordiv 2, j mod 3] = A[0, 0]; } }",
  "a guard": guarded("i - j - 2 >= 0", "A[i, j] = A[i - 1, j];"),
  "an else": guarded("i - j == 0", "", "A[i, 0] = A[i, 0];"),
  "an else far from the corner": guarded("15 - i >= 0", "", "A[i, j] = A[i - 1, j];"),
  "three loops": "for i 0 12 { for j 0 i { for k 0 (j + 1) { A[i, j] = A[i, k] A[j, k] A[i, j]; } } }",
};

function sampled(buffers, body) {
  const text = kernel(buffers, body);
  const [model] = models(text);
  const domain = Domain.of(model, model.accesses[0].statement);
  const events = [];
  const onAccess = ({ buffer, address, write, loops }) =>
    events.push({ buffer: buffer.name, address, write, at: loops.map(({ value }) => Number(value)) });
  run(text, {}, { onAccess });
  const { loops } = domain.statement;
  const valuesOf = (point) => loops.map(({ variable }) => Number(point.get(variable)));
  return { model, domain, loops, events, valuesOf, executed: events.filter(({ write }) => write).map(({ at }) => at) };
}

const inOrder = (depths) => (a, b) => depths.map((depth) => a[depth] - b[depth]).find(Boolean) ?? 0;

for (const [name, body] of Object.entries(SHAPES)) {
  test(`a walk of ${name} visits the executed iterations, in any order of loops`, (t) => {
    const { domain, loops, executed, valuesOf } = sampled(GRID, body);
    for (const order of permutations(loops)) {
      const expected = executed.toSorted(inOrder(order.map((loop) => loops.indexOf(loop))));
      const walked = domain.walk(order, 40);
      t.deepEqual(walked.map(valuesOf), expected.slice(0, 40));
      t.deepEqual(domain.walk(order, 20, walked[7]).map(valuesOf), expected.slice(7, 27));
    }
  });

  test(`a plane of ${name} has the executed points, and arrows that give the order of each conflict`, (t) => {
    const { model, domain, loops, events, executed, valuesOf } = sampled(GRID, body);
    const plane = planeOf(model, domain, loops.at(-2), loops.at(-1));
    const window = loops.map(({ variable }, depth) =>
      plane.held.has(variable)
        ? [plane.held.get(variable)]
        : [plane.rows, plane.columns].at(depth - loops.length).values,
    );
    const inside = executed.filter((at) => at.every((value, depth) => window[depth].includes(BigInt(value))));
    t.deepEqual(
      plane.instances.map(({ point }) => valuesOf(point)),
      inside,
    );

    const touches = inside.map((point) => events.filter(({ at }) => at.join() === point.join()));
    const conflict = (a, b) =>
      touches[a].some((x) => touches[b].some((y) => x.address === y.address && (x.write || y.write)));
    const edges = plane.arrows.map(({ from, to }) => [from, to].map((end) => plane.instances.indexOf(end)));
    t.true(edges.length > 0);
    t.deepEqual(
      edges.filter(([a, b]) => a >= b || !conflict(a, b)),
      [],
    );
    const before = [];
    inside.forEach(
      (_, b) => (before[b] = new Set(edges.filter(([, to]) => to === b).flatMap(([a]) => [a, ...before[a]]))),
    );
    const flows = (a, b) => touches[a].some((x) => x.write && touches[b].some((y) => x.address === y.address));
    const unordered = inside.flatMap((_, b) => inside.slice(0, b).filter((_, a) => flows(a, b) && !before[b].has(a)));
    t.deepEqual(unordered, []);
  });
}

test("an arrow runs backward exactly where the other order changes the result", (t) => {
  for (const offset of ["+ 1", "- 1", "+ 0"]) {
    const statement = `A[i, j] = A[i - 1, j ${offset}];`;
    const [source, swapped] = [`for i 1 9 { for j 1 9 { ${statement} } }`, `for j 1 9 { for i 1 9 { ${statement} } }`];
    const { model, domain, loops } = sampled(GRID, source);
    const compare = runOrder(sourcePlacements(model.nest).map((each) => ({ ...each, loops: loops.toReversed() })));
    const [before, after] = [source, swapped].map((body) => run(kernel(GRID, body)).buffers[0].join());
    t.is(
      planeOf(model, domain, ...loops).arrows.some(({ from, to }) => compare(from, to) > 0),
      before !== after,
    );
  }
});

test("a cut reverses an arrow that runs up the text", (t) => {
  const { model, domain, loops } = sampled(
    GRID,
    "for i 1 9 { for j 1 9 { A[i, j] = A[i + 9, j - 1]; for k 0 0 { } A[i + 9, j] = 1.0; } }",
  );
  const { arrows } = planeOf(model, domain, ...loops);
  const reversed = (placements) => arrows.filter(({ from, to }) => runOrder(placements)(from, to) > 0).length;
  const placements = sourcePlacements(model.nest);
  t.is(reversed(placements), 0);
  t.is(reversed(placements.map((each) => ({ ...each, shared: Math.min(each.shared, 1) }))), arrows.length);
  t.true(arrows.length > 0);
});

test("the bytes drawn are the bytes that the iterations touch", (t) => {
  const buffers = { A: "30x21xf64", B: "21x30xf32", C: "30x30xf64" };
  const body =
    "for i 0 30 { for j 0 30 { for k 0 20 { C[i, j] = A[i, k] A[i, k + 1] C[j, i]; `%b = affine.load %B[%k, %j] : memref<21x30xf32>` } } }";
  const { model, domain, loops, events, valuesOf } = sampled(buffers, body);
  for (const points of runsOf(domain, permutations(loops))) {
    t.is(points.length, 64);
    const chosen = new Set(points.map((point) => valuesOf(point).join()));
    const touched = events.filter(({ at }) => chosen.has(at.join()));
    for (const lineBytes of [4, 64]) {
      for (const { buffer, lines } of footprintsOf(model, domain, points, BigInt(lineBytes))) {
        const { name } = model.buffers[buffer];
        const size = name === "B" ? 4 : 8;
        const from = (start, length) => Array.from({ length }, (_, byte) => start + byte);
        const bytes = new Set(
          touched.filter((event) => event.buffer === name).flatMap(({ address }) => from(address * size, size)),
        );
        const drawn = lines.flatMap(({ index, used }) =>
          used.flatMap(([start, end]) => from(Number(index) * lineBytes + Number(start), Number(end - start))),
        );
        t.deepEqual(
          drawn,
          [...bytes].sort((a, b) => a - b),
        );
        t.is(lines.length, new Set(drawn.map((byte) => Math.floor(byte / lineBytes))).size);
      }
    }
  }
});

test("sizes that the text leaves open get values for which the statement runs", (t) => {
  for (const bounds of ["0 n", "m n", "m (m + n)", "(m + 5000) n", "n 0"]) {
    const [model] = models(
      kernel({ A: "?x?xf64", m: "index", n: "index" }, `for i ${bounds} { for j 0 8 { A[i, j] = 1.0; } }`),
    );
    const domain = Domain.of(model, 0);
    t.is(domain.walk(domain.statement.loops, 8).length, 8, bounds);
  }
  t.is(Domain.of(models(kernel(GRID, "for i 4 4 { for j 0 8 { A[i, j] = 1.0; } }"))[0], 0), undefined);
});

test("an address that depends on data is not drawn, and its dependences are marked as assumed", (t) => {
  const body =
    "for i 0 8 { for j 0 8 { `%p = affine.load %P[%j] : memref<8xindex>` `%x = arith.constant 1.0 : f64` `memref.store %x, %A[%p] : memref<8xf64>` } }";
  const [model] = models(kernel({ A: "8xf64", P: "8xindex" }, body));
  const domain = Domain.of(model, 0);
  const { loops } = domain.statement;
  const footprints = footprintsOf(model, domain, domain.walk(loops, 8), 64n);
  t.deepEqual(
    footprints.map(({ buffer, lines }) => [model.buffers[buffer].name, lines?.length]),
    [
      ["P", 1],
      ["A", undefined],
    ],
  );
  t.deepEqual([...new Set(planeOf(model, domain, ...loops).arrows.map(({ certain }) => certain))], [false]);
});

test("an op that reads and writes gets arrows of all three kinds", (t) => {
  const update =
    "%c = arith.constant 1.0 : f64\n%x = memref.atomic_rmw addf %c, %A[%i, %i] : (f64, memref<24x24xf64>) -> f64";
  const [model] = models(kernel(GRID, `for i 0 8 { for j 0 8 { \`${update}\` } }`));
  const domain = Domain.of(model, 0);
  const { arrows } = planeOf(model, domain, ...domain.statement.loops);
  t.deepEqual([...new Set(arrows.map(({ kind }) => kind))].sort(), ["anti", "flow", "output"]);
});
