import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { ground } from "#dist/datalog/ground.js";
import { UserError } from "#dist/source.js";
import { slow } from "../support/suites.js";
import { load, show } from "./support.js";

const BASE = `
  .type Node
  .decl node(n: Node) input public
  .decl size(n: Node, bytes: number) input
  .functor weigh(n: Node) -> (grams: number)
  .decl picked(n: Node) public
  .choice picked(N) :- node(N).
  .decl banned(n: Node) open
  .decl allowed(n: Node)
  allowed(N) :- node(N), !banned(N).
  .decl banned_count(count: number)
  banned_count(C) :- C = count : { banned(_) }.
  .decl heavy(n: Node) replaceable
  heavy(N) :- node(N), G = @weigh(N), G > 9.
  .decl setting(name: symbol, value: number) open key(name)
  setting("a", 1). setting("b", 2). setting("c", 3).
`;

/** `^` marks the place in the user's file that the error must point to. */
const refuses = test.macro({
  exec(t, marked, message) {
    const text = `.decl r(x: number) ${marked}`;
    const { diagnostic } = t.throws(() => load(BASE, [`\n${text.replace("^", "")}`]), {
      instanceOf: UserError,
      message,
    });
    t.like(diagnostic.location, { file: "user1.dl", line: 2, column: text.indexOf("^") + 1 });
  },
  title: (_, marked) => `refuses ${marked.slice(0, 80)}`,
});

test(refuses, "r(1) :- ^nodes(_).", "unknown relation 'nodes'; did you mean 'node'?");
test(refuses, "r(1) :- ^xylophone(_).", "unknown relation 'xylophone'");
test(refuses, "r(G) :- node(N), G = ^@weight(N).", /unknown functor 'weight'; did you mean 'weigh'/);
test(refuses, "r(G) :- node(N), G = ^weigh(N).", /did you mean '@weigh'/);
test(refuses, "r(^popcont(3)).", /did you mean 'popcount'/);
test(refuses, "r(^constructor(3)).", /unknown function/);
test(refuses, "r(^abs(1, 2)).", "'abs' takes 1 argument, not 2");
test(refuses, ".decl s(x: ^node)", /unknown type 'node'; did you mean 'Node'/);
test(refuses, ".decl s(name: number) key(^nam)", /did you mean 'name'/);
test(refuses, "r(1) :- ^size(_).", "'size' has 2 columns (n: Node, bytes: number), not 1");
test(refuses, "r(1) :- node(N), ^@weigh(N).", /gives 1 result/);
test(refuses, "r(^N) :- node(N).", "type clash: 'N' is of type Node, but column 'x' of 'r' is number");
test(refuses, "r(^N + 1) :- node(N).", /'\+' needs number/);
test(refuses, "r(1) :- node(N), setting(^N, _).", /type clash/);
test(refuses, "r(1) :- node(N), N < ^3.", /type clash/);
test(refuses, 'r(^"one").', /type clash/);
test(refuses, "r(S) :- S = sum ^N : { node(N) }.", /'sum' needs number/);
test(refuses, "r(^M) :- M = max N : { node(N) }.", /type clash/);
test(refuses, "r(^Byts) :- size(_, Bytes).", /'Byts' is not bound.*did you mean 'Bytes'/);
test(refuses, "r(1) :- !node(^N).", /'N' is not bound/);
test(refuses, "r(X) :- X > 0, X = ^Y + 1.", /'Y' is not bound/);
test(refuses, "r(^X) :- (size(_, X) ; node(_)).", /'X' is not bound/);
test(refuses, "r(B) :- 1 = count : { size(_, ^B) }.", /'B' is not bound/);
test(refuses, "r(^_).", /'_' has no value/);
test(refuses, "r(1) :- !^r(2).", /through a negation/);
test(refuses, "r(N) :- N = count : { ^r(_) }.", /through an aggregate/);
test(refuses, "banned(N) :- ^allowed(N).", /cannot be stratified \(the cycle holds banned, allowed\)/);
test(refuses, 'setting("d", V) :- ^setting("a", V).', /has a key/);
test(refuses, "r(1) :- picked(_). r(2) :- ^r(1).", /cannot be recursive/);
test(refuses, "r(N) :- N = count : { ^picked(_) }.", /no aggregate/);
test(refuses, "banned(N) :- ^picked(N).", /'banned' depends on a choice, so no aggregate/);
test(refuses, "r(1). .choice ^r(2).", /both/);
test(refuses, ".choice ^banned(N) :- node(N).", /cannot make it a choice/);
test(refuses, "^allowed(N) :- node(N).", /'allowed' is sealed/);
test(refuses, '^node("x").', /'node' is sealed/);
test(refuses, "^heavy(N) :- node(N).", /write '.override heavy'/);
test(refuses, ".override ^allowed", /not replaceable/);
test(refuses, ".decl ^r(y: number)", /already declared at user1.dl:2/);
test(refuses, '^.include "absent.dl"', "cannot read absent.dl");
test(refuses, "r(1) ^r(2).", /expected .*':-'/);
test(refuses, "r(1) :- node(^n).", /a variable starts with a capital/);
test(refuses, "r(^0.5).", /integers/);
test(refuses, 'setting(^"a, 1).', /string is not closed/);
test(refuses, "^/* r(1).", /comment is not closed/);
test(refuses, `r(1) :- ${"(r(2) ; r(3)), ".repeat(10)}(^r(2) ; r(3)).`, /over 1024 alternatives/);

for (const [what, rule] of Object.entries({
  brackets: `r(${"(".repeat(50_000)}1${")".repeat(50_000)}).`,
  operators: `r(${"1 + ".repeat(50_000)}1).`,
  operands: `r(min(${"1, ".repeat(50_000)}1)).`,
  conditions: `r(1) :- ${"r(1), ".repeat(50_000)}r(1).`,
})) {
  const declare = what === "operators" ? slow : test;
  declare(`a rule with too many ${what} is an error, not a crash`, (t) => {
    t.throws(() => load(`.decl r(x: number) ${rule}`), { instanceOf: UserError });
  });
}

test("a chain of relations runs or is refused, and never overflows the stack", (t) => {
  const links = (length) => Array.from({ length }, (_, n) => `.decl r${n + 1}() r${n + 1}() :- r${n}().`);
  const chain = (rules) => load(`${rules.join("\n")} .decl r0() .choice r0().`);
  t.is(ground(Database.create(chain(links(390)))).rows("r390").length, 1);
  t.deepEqual(
    Database.create(chain(links(390)))
      .extend({ facts: { r0: [[]] } })
      .rows("r390"),
    [[]],
  );
  t.throws(() => chain(links(500)), { message: /too long a chain/ });
  t.throws(() => chain(links(10_000).reverse()), { message: /too long a chain/ });
});

test("the longest rules that load also run", (t) => {
  const program = load(`.decl r(x: number) r(${"1 + ".repeat(990)}1). r(0) :- ${"1 < 2, ".repeat(490)}1 < 2.`);
  t.deepEqual(Database.create(program).rows("r"), [[991], [0]]);
});

const facts = { node: [["x"], ["y"]] };
const rowsWith = (users, name) =>
  show(
    Database.create(load(BASE, users))
      .extend({ facts, functors: { weigh: () => [[10]] } })
      .rows(name),
  );

test("a user's file adds to an open relation", (t) => {
  t.deepEqual(rowsWith(['banned("x").'], "allowed"), ['"y"']);
});

test("the last file to give a key wins", (t) => {
  const users = ['setting("a", 4). setting("b", 5).', 'setting("b", N) :- N = 2 * C + 2, C = count : { node(_) }.'];
  t.deepEqual(rowsWith(users, "setting"), ['"a" 4', '"b" 6', '"c" 3']);
});

test("an override drops the base rules", (t) => {
  t.deepEqual(rowsWith([], "heavy"), ['"x"', '"y"']);
  t.deepEqual(rowsWith(['heavy("y"). .override heavy'], "heavy"), ['"y"']);
});

test("a user's own name shadows another, for that file and later ones only", (t) => {
  const users = [
    ".decl allowed(a: number, b: number) allowed(1, 7).",
    'setting("a", B) :- allowed(_, B).',
    '.decl allowed() allowed(). setting("b", 8) :- allowed().',
  ];
  t.deepEqual(rowsWith(users, "setting"), ['"a" 7', '"b" 8', '"c" 3']);
  t.deepEqual(rowsWith(users, "allowed"), ['"x"', '"y"']);
});

test("each file is included once", (t) => {
  const included = { "a.dl": '.include "b.dl" a(1).', "b.dl": '.include "a.dl" .decl a(x: number)' };
  t.is(load('.include "a.dl" .include "b.dl"', [], included).rules.length, 1);
});

test("doc comments attach to the item below or beside them", (t) => {
  const program = load(`/// Not this.

    /// Two
    /// lines.
    .decl a(x: number)
    a(1). /// Beside.
    // Plain.
    a(2). /* Also plain. */
    /// Above.
    a(3).`);
  t.is(program.declarations.get("a").doc, "Two\nlines.");
  t.deepEqual(
    program.rules.map(({ doc }) => doc),
    ["Beside.", "", "Above."],
  );
});

test("a program knows what each relation rests on", (t) => {
  const program = load(BASE, [".decl r() r() :- picked(N), size(N, _)."]);
  t.deepEqual(["r", "picked", "heavy"].map(program.dependsOnChoices), [true, true, false]);
  const sourcesOf = (name) => [...program.relations.get(name).sources].map(({ declaration }) => declaration.name);
  t.deepEqual(sourcesOf("r"), ["picked", "size"]);
  t.deepEqual([...program.relations.get("heavy").calls], ["weigh"]);
});
