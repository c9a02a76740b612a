import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { outline, renderOutline } from "#dist/datalog/outline.js";
import { prove, proveAnswer, whyMissing } from "#dist/datalog/prove.js";
import { parseGoal, query } from "#dist/datalog/query.js";
import { WorkLimitError } from "#dist/datalog/work.js";
import { proofChecker } from "../support/proofs.js";
import { load } from "./support.js";

const RULES = `.decl road(from: symbol, to: symbol, miles: number) input
.decl closed(town: symbol)
.choice closed(T) :- road(_, T, _).
.decl reach(from: symbol, to: symbol)
reach(A, C) :- reach(A, B), road(B, C, _).
reach(A, B) :- road(A, B, _).
.decl total(town: symbol, miles: number)
total(T, N) :- road(T, _, _), !closed(T), N = sum M : { road(T, _, M) }, @even(N).
.functor even(n: number)
.decl limit(name: symbol, miles: number) open key(name)
limit("day", 5).
.decl doubled(n: number)
doubled(0).
doubled(N + 1) :- doubled(N), doubled(N), N < 60.
`;

const db = Database.create(load(RULES, ['limit("day", 9).']), { workLimit: 100_000 }).extend({
  facts: {
    road: [
      ["a", "b", 1],
      ["b", "a", 2],
      ["b", "c", 4],
      ["c", "d", 2],
    ],
    closed: [["c"]],
  },
  functors: { even: (n) => n % 2 === 0 },
});
const goalOf = (text) => parseGoal(db.program, { name: "goal", text });

function answersTo(text) {
  const goal = goalOf(text);
  return query(db, goal).map(({ bindings }) => goal.variables.map((name) => `${name}=${bindings.get(name)}`).join(" "));
}

function explain(text, limits) {
  const goal = goalOf(text);
  const [answer] = query(db, goal);
  const proofs = answer ? proveAnswer(db, goal, answer) : whyMissing(db, goal);
  proofs.forEach(proofChecker(db));
  return `\n${renderOutline(outline(proofs, limits))}`;
}

test("a goal gives each binding of its variables once", (t) => {
  t.deepEqual(answersTo("road(T, _, _)"), ["T=a", "T=b", "T=c"]);
  t.deepEqual(answersTo("N > 1, road(T, _, _), N = count : { road(T, U, _) }."), ["T=b N=2"]);
  t.deepEqual(answersTo('reach("a", "d")'), [""]);
  t.deepEqual(answersTo('reach("d", _)'), []);
  t.deepEqual(answersTo("closed(T) ; limit(_, N)"), ["T=c N=undefined", "T=undefined N=9"]);
});

test("a goal is checked and limited as a rule is", (t) => {
  t.like(t.throws(() => goalOf("closed(T), raod(T)")).diagnostic.location, { file: "goal", column: 12 });
  t.throws(() => answersTo("N = range(0, 1 bshl 40)"), { instanceOf: WorkLimitError });
});

test("a recursive proof does not go round a cycle of the data", (t) => {
  t.is(
    explain('reach("a", "c")'),
    `
reach("a", "c")  [base.dl:5]
  reach("a", "b")  [base.dl:6]
    road("a", "b", 1)  [input]
  road("b", "c", 4)  [input]
`,
  );
});

test("a proof opens aggregates and shows negations and functor calls", (t) => {
  t.is(
    explain("total(T, N)"),
    `
total("b", 6)  [base.dl:8]
  road("b", "a", 2)  [input]
  !closed("b")
  6 = sum M : { road("b", _, M) }
    2 from road("b", "a", 2)
      road("b", "a", 2)  [input]
    4 from road("b", "c", 4)
      road("b", "c", 4)  [input]
  @even(6)
`,
  );
});

test("the member that decides a maximum is shown first", (t) => {
  t.is(
    explain("N = max M : { road(_, _, M) }", { members: 1 }),
    `
4 = max M : { road(_, _, M) }
  4 from road("b", "c", 4)
    road("b", "c", 4)  [input]
  ... 3 more
`,
  );
});

test("a goal with no answer names the first condition that fails in each rule", (t) => {
  t.is(
    explain('total("c", _)'),
    `
fails at total("c", _)  [goal:1]
  !total("c", _)
    fails at !closed("c")  [base.dl:8]
      closed("c")  [choice]
`,
  );
  t.is(
    explain('reach("d", "a")'),
    `
fails at reach("d", "a")  [goal:1]
  !reach("d", "a")
    fails at reach("d", B)  [base.dl:5]
      !reach("d", _)
        fails at reach("d", B)  [base.dl:5]
          !reach("d", _)  [shown elsewhere]
        fails at road("d", B, _)  [base.dl:6]
          !road("d", _, _)
    fails at road("d", "a", _)  [base.dl:6]
      !road("d", "a", _)
`,
  );
  t.regex(explain('total("a", _)'), /fails at @even\(1\)/);
  t.regex(explain('total("b", 8)'), /fails at 8 = sum .*\n +6 = sum /);
});

test("a replaced row points to the file that replaced it", (t) => {
  t.regex(
    explain('limit("day", 5)'),
    /replaced: limit\("day", 5\) {2}\[base.dl:11\]\n +limit\("day", 9\) {2}\[user1.dl:1\]/,
  );
});

test("an outline stays within its limits, though the proof has 2^60 leaves", (t) => {
  const proof = prove(db, "doubled", [60]);
  const size = (nodes) => nodes.reduce((total, { children }) => total + 1 + size(children), 0);
  t.is(size(outline([proof], { depth: 100 })), 1 + 60 * 3);
  t.is(size(outline([proof], { depth: 2 })), 1 + 2 * 3);
  t.is(size(outline([proof], { steps: 10 })), 1 + 3 * 3);
});

test("the proof checker rejects forged steps", (t) => {
  const proof = prove(db, "reach", ["a", "c"]);
  const [first, second] = proof.children();
  const forgeries = [
    { ...proof, tuple: ["a", "d"] },
    { ...proof, kind: "input" },
    { ...proof, children: () => [second, first] },
    { ...proof, children: () => [first] },
    { ...prove(db, "reach", ["d", "a"]), children: () => [] },
  ];
  for (const forgery of forgeries) t.throws(() => proofChecker(db)(forgery), { name: "AssertionError" });
});
