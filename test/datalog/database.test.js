import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { WorkLimitError } from "#dist/datalog/work.js";
import { database, load, show } from "./support.js";

const GRAPH = `
  .decl edge(from: number, to: number) input
  .decl path(from: number, to: number)
  path(X, Y) :- edge(X, Y).
  path(X, Z) :- path(X, Y), edge(Y, Z).
`;
const edge = [
  [1, 2],
  [2, 3],
  [1, 3],
];

/** The values of X for which the body holds. */
const answers = test.macro({
  exec(t, body, expected) {
    const rows = database(`${GRAPH} .decl answer(x: any)\n answer(X) :- ${body}.`, { edge }).rows("answer");
    t.deepEqual(show(rows), show(expected.map((value) => [value])));
  },
  title: (_, body) => body,
});

test(answers, "path(1, X)", [2, 3]);
test(answers, "edge(_, X), !edge(X, _)", [3]);
test(answers, "(edge(X, 2) ; edge(2, X), X > 2)", [1, 3]);
test(answers, "edge(X, X + 1)", [1, 2]);
test(answers, "edge(X + 1, _), edge(X, _)", [1]);
test(answers, "X = Y * 2, edge(Y, 2)", [2]);
test(answers, "min(X, 2) < 2, edge(X, _)", [1]);
test(answers, "X = 1 + 2 * 3 - -4", [11]);
test(answers, "X = 1 bor 1 bshl 1 + 1 band 12", [5]);
test(answers, "X = 10 - 3 - 2", [5]);
test(answers, "X = -7 / 2 ; X = -7 % 2", [-4, 1]);
test(answers, "edge(Y, _), X = 6 / (Y - 1)", [6]);
test(answers, "X = 9007199254740991 + 2", [9007199254740993n]);
test(answers, "X = (1 bshl 70) / (1 bshl 68)", [4]);
test(answers, 'X = cat("a", 1, "\\"", -2)', ['a1"-2']);
test(answers, "X = range(2, 5)", [2, 3, 4]);
test(answers, "edge(_, X), X = range(0, 3)", [2]);
test(answers, "X = range(9007199254740991, 9007199254740993)", [9007199254740991, 9007199254740992n]);
test(answers, "X = count : { edge(_, _) }", [3]);
test(answers, "X = sum Y : { edge(_, Y) }", [8]);
test(answers, "X = product Y + 1 : edge(1, Y)", [12]);
test(answers, "X = count : { edge(1, Y) ; edge(2, Y) }", [2]);
test(answers, "edge(X, _), 2 = count : { edge(X, _) }", [1]);
test(answers, "X = max N : { edge(Y, _), N = count : { path(Y, _) } }", [2]);
test(answers, "X = min (Y + 1) : { edge(Y, _) }", [2]);
test(answers, "X = sum Y : { edge(9, Y) } ; X = product Y : { edge(9, Y) }", [0, 1]);
test(answers, "X = min Y : { edge(9, Y) }", []);

test("functors give rows or act as tests, and are called once for the same arguments", (t) => {
  const calls = [];
  const db = database(
    `.functor split(n: number) -> (a: number, b: number)
     .functor even(n: number)
     .decl r(a: number, b: number)
     .decl n(count: number)
     r(A, B) :- (A, B) = @split(4), @even(A), !@even(B + 1).
     n(N) :- N = count : { (_, _) = @split(4) }.`,
    {},
    {
      split: (n) => (
        calls.push(n),
        [
          [0n, 4],
          [1, 3],
          [2, 2],
          [2, 2n],
        ]
      ),
      even: (n) => n % 2 === 0,
    },
  );
  t.deepEqual(db.rows("r"), [
    [0, 4],
    [2, 2],
  ]);
  t.deepEqual(db.rows("n"), [[3]]);
  t.deepEqual(calls, [4]);
});

test("a functor waits for the atoms written before it", (t) => {
  const calls = [];
  const rules = `${GRAPH} .functor test(n: number) .decl r() r() :- edge(X, _), edge(_, X), @test(X).`;
  t.deepEqual(database(rules, { edge }, { test: (n) => calls.push(n) > 0 }).rows("r"), [[]]);
  t.deepEqual(calls, [2]);
});

test("a child shares what its layer cannot affect and leaves its parent alone", (t) => {
  const parent = database(
    `${GRAPH} .decl root(n: number) input .decl seen(n: number) seen(Y) :- root(X), path(X, Y).`,
    { edge },
  );
  const child = parent.extend({ facts: { root: [[2n]] } });
  t.deepEqual(child.rows("seen"), [[3]]);
  t.is(child.rows("path"), parent.rows("path"));
  t.deepEqual(parent.rows("seen"), []);
  t.deepEqual(child.extend({ facts: { edge: [[3, 4]] } }).rows("seen"), [[3], [4]]);
  t.deepEqual(child.match("path", [undefined, 3n]), [
    [2, 3],
    [1, 3],
  ]);
});

test("facts are computed only when a rule reaches them, and once", (t) => {
  let calls = 0;
  const db = database(`${GRAPH} .decl other(n: number) other(1).`, { edge: () => (calls++, edge) });
  db.rows("other");
  t.is(calls, 0);
  db.rows("path");
  db.extend({ facts: { edge: [] } }).rows("path");
  t.is(calls, 1);
});

test("malformed facts are refused", (t) => {
  t.throws(() => database(GRAPH, { path: [] }), { message: /must be declared 'input'/ });
  t.throws(() => database(GRAPH, { edge: [[1]] }).rows("path"), { message: /has 2 columns/ });
  t.throws(() => database(GRAPH, { edge: [[1, 2 ** 53]] }).rows("path"), { message: /exact integer/ });
});

for (const rule of [
  "r(X + 1) :- r(X).",
  "r(X * X) :- r(X).",
  "r(1 bshl X) :- r(X).",
  "r(cat(X, X)) :- r(X).",
  "r(X) :- X = range(0, 1 bshl 60), X < 0.",
  "r(N) :- N = product X : { X = range(1, 10000) }.",
]) {
  test(`the work limit stops ${rule}`, (t) => {
    const db = Database.create(load(`.decl r(x: any)\nr(2).\n${rule}`), { workLimit: 100_000 });
    t.is(t.throws(() => db.rows("r"), { instanceOf: WorkLimitError }).diagnostic.location.line, 3);
    t.throws(() => db.rows("r"), { instanceOf: WorkLimitError }, "no partial table is left behind");
  });
}

test("a long chain takes linear work, wherever its rule has the recursive atom", (t) => {
  const rules = `.decl edge(from: number, to: number) input
    .decl reaches(node: number)
    reaches(5000).
    reaches(X) :- edge(X, Y), X != Y, reaches(Y).`;
  const chain = Array.from({ length: 5000 }, (_, at) => [at, at + 1]);
  const db = Database.create(load(rules), { workLimit: 200_000 }).extend({ facts: { edge: chain } });
  t.is(db.rows("reaches").length, 5001);
});
