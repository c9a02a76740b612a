import test from "ava";
import { changeInResults } from "../support/compare.js";
import { roundTrip } from "../support/round-trip.js";
import { long, scaled, slow } from "../support/suites.js";
import {
  alternating,
  bestSplit,
  cube,
  lineSolve,
  randomSweeps,
  SMALL_MACHINE,
  swapping,
  table,
} from "../support/sweeps.js";
import { transformer } from "../support/transformer.js";

const CALLS = ["0 0", "11 1", "12 4", "7 5"].map((sizes) => ({ args: sizes.split(" "), dims: [] }));

/** Gives a function from text to the output, and the reasons of the steps that were taken. */
function optimizer(options, parameters = SMALL_MACHINE) {
  let steps = [];
  const onDecision = (decision) => steps.push(...(decision.steps ?? []));
  const transform = transformer(`affine-loop-optimize{${options}}`, { parameters, onDecision });
  return (t, text, calls = CALLS) => {
    steps = [];
    const output = transform(text) ?? text;
    for (const call of calls) t.is(changeInResults(text, output, call), undefined, `${text}\nbecame\n${output}`);
    return {
      output,
      taken: Object.fromEntries(steps.flatMap(({ step, taken, reason }) => (taken ? [[step, reason]] : []))),
    };
  };
}

const [alone, threaded] = [optimizer(""), optimizer("threads=2")];

test("lines that share a scratch array get a column each", (t) => {
  t.regex(alone(t, lineSolve()).output, /memref<12x2xf64>/);
  t.regex(alone(t, lineSolve({ at: (i, j) => `${j}, ${i}` })).output, /memref<12x4xf64>/);
  t.truthy(alone(t, lineSolve({ inside: true })).taken.widen);
});

test("threads share the strips of lines", (t) => {
  const { taken } = threaded(t, lineSolve());
  t.truthy(taken.widen && taken.chunk);
});

test("a scratch array that takes a value into a line, or out of the last one, stays as it is", (t) => {
  for (const parts of [{ start: "T[0] = T[5];" }, { last: "B[0, 0] = T[5];" }])
    t.falsy(alone(t, lineSolve({ first: "T[5] = B[0, 0];", ...parts })).taken.widen);
});

test("buffers that a loop swaps or rotates are tiled in time, and its results stay right", (t) => {
  for (const [yields, steps] of Object.entries({ QPR: 2, QRP: 3 })) {
    const { taken } = alone(t, swapping({ yields }));
    t.regex(taken.cycle, new RegExp(`takes ${steps} steps`));
    t.truthy(taken["time-tile"]);
  }
});

test("buffers that never come back to their places have no cycle", (t) => {
  for (const yields of ["QQP", "QAR"]) t.falsy(alone(t, swapping({ yields })).taken.cycle);
});

test("planes that go by a remainder of the step are tiled in time", (t) => {
  const { taken } = alone(t, alternating());
  t.truthy(taken.cycle && taken["time-tile"]);
});

test("planes that overflow the cache are tiled in panels", (t) => {
  t.regex(alone(t, cube()).taken["time-tile"], /in panels of 3/);
});

slow("threads share the panels", (t) => {
  t.regex(optimizer("threads=2 time-tile=force")(t, cube()).taken["time-tile"], /in panels of 3.* on 2 threads/);
});

test("a sweep that reads its own earlier row further across has no panels", (t) => {
  const text = cube([["A", "A", ["z - 1, y + 1, x", "z + 1, y, x"]]]);
  t.notRegex(alone(t, text).taken["time-tile"] ?? "", /panels/);
});

test("a maximum over several statements is regrouped, and a maximum with a minimum is not", (t) => {
  const { taken } = alone(t, bestSplit());
  t.truthy(taken.select && taken.defer && taken.merge);
  t.falsy(alone(t, bestSplit({ single: "sle" })).taken.defer);
});

test("rows of a table are in flight together, and a total beside them stays right", (t) => {
  const roomy = optimizer("", { least_executions: 16 });
  for (const total of [undefined, "maxsi"]) t.regex(roomy(t, table({ total })).taken.jam, /3 copies/);
  roomy(t, table({ total: "subi" }));
});

slow("the scripts of these edits give the pass's bytes", (t) => {
  const parameters = Object.entries(SMALL_MACHINE).map(([name, value]) => `parameter("${name}", ${value}).`);
  const trip = roundTrip("affine-loop-optimize{threads=2}", [{ name: "small.dl", text: parameters.join("\n") }]);
  for (const text of [lineSolve(), swapping(), alternating(), cube(), bestSplit()]) {
    const { script, expected, alone: given } = trip(text);
    t.is(given, expected, script);
  }
});

long("random cousins keep their results", (t) => {
  for (let seed = 0; seed < scaled(100); seed++) {
    const { text, call } = randomSweeps(seed);
    (seed % 5 < 3 ? alone : threaded)(t, text, [call]);
  }
});
