import test from "ava";
import fc from "fast-check";
import { NEGATIVE, POSITIVE, signBoxes, ZERO } from "#dist/presburger/boxes.js";
import { long } from "../support/suites.js";
import { cases, check, evaluate, form, forms, grid, holds, HUGE, lowBudgets, NAMES, small, system } from "./support.js";

const ANY = NEGATIVE | ZERO | POSITIVE;
const SYMBOLS = { [NEGATIVE]: "-", [ZERO]: "0", [POSITIVE]: "+", [ANY]: "*" };
const show = (boxes) => boxes.map(({ signs, exact }) => signs.map((s) => SYMBOLS[s]).join("") + (exact ? "" : "?"));
const signOf = (value) => (value < 0n ? NEGATIVE : value > 0n ? POSITIVE : ZERO);

function vectors({ signs }) {
  const members = (mask) => [NEGATIVE, ZERO, POSITIVE].filter((sign) => mask & sign);
  return signs.reduce((all, mask) => all.flatMap((start) => members(mask).map((sign) => start + sign)), [""]);
}

/** Checks all that holds at any budget. */
function assertCovers(t, boxes, distances, points) {
  const occurring = new Set(points.map((point) => distances.map((d) => signOf(evaluate(d, point))).join("")));
  const covered = boxes.flatMap(vectors);
  const promised = boxes.filter(({ exact }) => exact).flatMap(vectors);
  const leaders = boxes.map(({ signs }) => signs.find((mask) => mask !== ZERO));
  t.deepEqual(
    {
      overlaps: covered.length - new Set(covered).size,
      missed: [...occurring].filter((vector) => !covered.includes(vector)),
      invented: promised.filter((vector) => !occurring.has(vector)),
      vagueLeaders: leaders.filter((mask) => ![undefined, NEGATIVE, POSITIVE].includes(mask)),
    },
    { overlaps: 0, missed: [], invented: [], vagueLeaders: [] },
  );
}

function assertExact(t, constraints, distances, points) {
  const boxes = signBoxes(constraints, distances);
  assertCovers(t, boxes, distances, points);
  t.true(boxes.every(({ exact }) => exact));
}

/** Two copies of the loops, as `i` and `i'`. */
function nest(loops, bounds) {
  return {
    domain: system(...["", "'"].flatMap((copy) => loops.map((loop, depth) => bounds(loop + copy, depth, copy)))),
    distances: loops.map((loop) => form(`${loop}' - ${loop}`)),
  };
}

const SEVEN = [..."abcdefg"];
const distanceLists = fc.array(fc.oneof(forms(NAMES, small(1), small(2)), forms(["x"]), forms(["y"]), forms([])), {
  maxLength: 4,
});

long("covers exactly the sign vectors that brute force finds", (t) => {
  check(cases, distanceLists, ({ system, points }, distances) => assertExact(t, system, distances, points));
});

long("is exact for loops that share a bounded size", (t) => {
  const all = grid(["i", "i'", "j", "j'", "N"], 0, 3);
  const sizes = ["0 <= N <= 3", "N = 1", "N = 2", "1 <= 2N <= 5", "2 <= N <= 1", "2N = 3"];
  const extras = ["i = i' + 1", "i = j'", "j = 2j'", "i + i' = N", "N <= j + 1", "j <= i", "N <= 2", "3 <= i + N"];
  check(fc.constantFrom(...sizes), fc.subarray(extras, { maxLength: 3 }), (size, extra) => {
    const { domain, distances } = nest(["i", "j"], (loop) => `0 <= ${loop} < N`);
    const constraints = [...domain, ...system(size, ...extra)];
    const points = all.filter((point) => holds(constraints, point));
    assertExact(t, constraints, distances, points);
  });
});

for (const [name, bounds] of Object.entries({
  constant: (loop) => `0 <= ${loop} < 100`,
  symbolic: (loop) => `M <= ${loop} < N`,
  "two-sided symbolic": (loop, depth) => (depth % 2 ? `0 <= ${loop} < N` : `N <= ${loop} < 2N`),
  triangular: (loop, depth, copy) => `0 <= ${loop} < ${depth ? SEVEN[depth - 1] + copy : "N"}`,
  "finite triangular": (loop, depth, copy) => `0 <= ${loop} < ${depth ? SEVEN[depth - 1] + copy : 100}`,
})) {
  test(`a scalar sum of depth 7 with ${name} bounds has 7 boxes a direction`, (t) => {
    const { domain, distances } = nest(SEVEN, bounds);
    const expected = SEVEN.flatMap((_, level) => ["-", "+"].map((sign) => ("0".repeat(level) + sign).padEnd(7, "*")));
    t.deepEqual(show(signBoxes(domain, distances)), [...expected, "0000000"]);
  });
}

test("splits only the coupled distances", (t) => {
  const { domain, distances } = nest(["t", "i", "j"], (loop) => `0 <= ${loop} < N`);
  const transposed = signBoxes([...domain, ...system("i = j'", "j = i'")], distances);
  t.deepEqual(show(transposed).sort(), ["++-", "+-+", "+00", "-+-", "--+", "-00", "0+-", "0-+", "000"]);
});

test("components that differ only past 53 bits are not confused", (t) => {
  const boxes = (extent) => show(signBoxes(system(`0 <= i <= ${extent}`), [form(`i - ${HUGE}`)]));
  t.deepEqual([HUGE - 1n, HUGE, HUGE + 1n].map(boxes), [["-"], ["-", "0"], ["-", "+", "0"]]);
});

test("a contradiction among other variables leaves no box", (t) => {
  t.deepEqual(signBoxes(system("0 <= i < 9", "2k = 2m + 1"), [form("i")]), []);
});

test("a caller may change the boxes without changing later answers", (t) => {
  const ask = () => signBoxes(system("1 <= i"), [form("i")]);
  ask()[0].signs[0] = ZERO;
  t.deepEqual(show(ask()), ["+"]);
});

long("over budget it widens, and drops nothing", (t) => {
  check(cases, distanceLists, lowBudgets, ({ system, points }, distances, budget) => {
    assertCovers(t, signBoxes(system, distances, budget), distances, points);
  });
});

test("the answer at one budget does not depend on calls at another", (t) => {
  const ask = (budget) => show(signBoxes(system("0 <= i < 9", "j = i + 1"), [form("j - i")], budget));
  t.deepEqual([ask(0), ask(), ask(0)], [["-?", "+?", "0?"], ["+"], ["-?", "+?", "0?"]]);
});

test("a product of too many boxes is widened", (t) => {
  const names = [..."abcdef"];
  const distances = [...names, ...names].map(form);
  const boxes = signBoxes([], distances, 100);
  t.is(show(boxes)[0], "-*****-*****?");
  t.true(boxes.length <= 100);
  const signs = grid(names, -1, 1).map((point) => distances.map((d) => signOf(evaluate(d, point))));
  t.true(signs.every((vector) => boxes.some((box) => vector.every((sign, at) => box.signs[at] & sign))));
});
