/** No `--rules` file changes a result, unless it makes a promise. */
import test from "ava";
import { optimize } from "#dist/index.js";
import { loadRules } from "#dist/passes/rules.js";
import { UserError } from "#dist/source.js";
import { changeInResults, checkTransform } from "../support/compare.js";
import { EAGER } from "../support/eager.js";
import { Random } from "../support/generator/random.js";
import { HAZARDS } from "../support/hazards.js";
import { kernel, orders, ruleFile } from "../support/kernel.js";
import { enough, long, scaled, slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const { database } = loadRules({ files: [], parameters: {} });
const { program } = database;
const isPromise = ({ doc }) => doc.startsWith("Promise:");
const DECLARATIONS = [...program.declarations.values()].filter((declaration) => !isPromise(declaration));
const namesIn = (relation) => database.rows(relation).map(([name]) => name);

/** Conditions on a loop `L`. */
const CONDITIONS = [
  "innermost(L)",
  "outermost(L)",
  "!innermost(L)",
  "!outermost(L)",
  "parallel(L)",
  "!parallel(L)",
  "cut(L)",
  "continues(L, _), !cut(L)",
  "swapped(L, _)",
  "written_outside(L, M), outside(L, M)",
  "strided(_, L), innermost(L)",
  'direction(_, L, ">"), !outermost(L)',
  'direction(_, L, "<"), !innermost(L)',
];

/** How to bind a variable of each type in any nest. */
const BINDERS = {
  Loop: (name) => `loop(${name}, _, _)`,
  Statement: (name) => `statement(${name}, _)`,
  Access: (name) => `access(${name}, _, _)`,
  Buffer: (name) => `buffer_name(${name}, _)`,
  Value: (name) => `stands_for(_, ${name})`,
  Precedence: (name) => `precedence(${name}, _, _, _, _)`,
  number: (name) => `${name} = range(0, 2)`,
};

/** A rule that fills the relation, whatever its columns. */
function filling({ name, columns }) {
  const body = columns.map(({ type }, index) => BINDERS[type]?.(`X${index}`) ?? `X${index} = "="`);
  return `${name}(${columns.map((_, index) => `X${index}`)})${body.length > 0 ? ` :- ${body}` : ""}.`;
}

const redeclaring = ({ name, columns }) => `.decl ${name}(${columns.map(({ name, type }) => `${name}: ${type}`)})`;

const amount = (random) => random.pick([0, 1, 2, 7, -1, -5, 1000, 2n ** 70n, -(2n ** 70n)]);
const condition = (random) =>
  `loop(L, _, D), D ${random.pick(["=", "!=", ">=", "<="])} ${random.integer(0, 2)}, ${random.pick(CONDITIONS)}`;

const heuristic = (random, term) =>
  `charge("${term}", L, (D + 1) * ${amount(random)}) :- ${condition(random)}.
   weight("${term}", ${random.integer(-2, 2)}, ${amount(random)}).`;

const ITEMS = [
  heuristic,
  (random, term) => `violation("${term}", L) :- ${condition(random)}.`,
  (random) => `weight("${random.pick(namesIn("weight"))}", ${random.integer(-1, 5)}, ${amount(random)}).`,
  (random) => `parameter("${random.pick(namesIn("parameter"))}", ${amount(random)}).`,
  (random) => `trips(L, ${amount(random)}) :- loop(L, _, ${random.integer(0, 2)}).`,
  () => ".override charge",
  (random) => `.override ${random.pick(DECLARATIONS).name}`,
  (random) => filling(random.pick(DECLARATIONS)),
  (random) => `${redeclaring(random.pick(DECLARATIONS))} ${random.pick(["", "input", "open", "replaceable"])}`,
  (random) => {
    const declaration = random.pick(DECLARATIONS);
    return `${redeclaring(declaration)}\n${random.pick(["", ".choice "])}${filling(declaration)}`;
  },
  (random, term) => `.decl ${term}(l: Loop)\n.choice ${term}(L) :- loop(L, _, _).
    violation("${term}", L) :- ${condition(random)}, !${term}(L).`,
  () => ".functor directions(a: Access, b: Access, compared: symbol) -> (vector: symbol, level: number)",
];

function randomFiles(random) {
  let terms = 0;
  const file = (index) => {
    const items = [heuristic, ...random.several(0, 3, () => random.pick(ITEMS))];
    return { name: `${index}.dl`, text: items.map((item) => item(random, `mine${terms++}`)).join("\n") };
  };
  return [...random.pick([[], ...EAGER.map(({ rules }) => rules)]), ...[0, 1].slice(random.integer(0, 1)).map(file)];
}

long("random rule files are refused at a line of theirs, or keep the results of random nests", (t) => {
  const tally = { refused: 0, accepted: 0, changed: 0 };
  for (let seed = 0; seed < scaled(100); seed++) {
    const files = randomFiles(new Random(seed));
    const shown = files.map(({ text }) => text).join("\n---\n");
    let transform;
    try {
      transform = transformer("affine-loop-interchange", { files });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      t.regex(error.diagnostic.location?.file ?? "", /^\d\.dl$/, `${error.message}\n${shown}`);
      tally.refused++;
      continue;
    }
    const { changed, failure } = checkTransform(transform, { count: 8, first: 8 * seed });
    // A term that a rule computes is missed only when a nest is charged for it.
    if (/has no weight[^{]*"location":\{"file":"\d\.dl"/.test(failure)) continue;
    t.is(failure, undefined, shown);
    tally.accepted++;
    tally.changed += changed;
  }
  t.true(
    tally.refused > enough(10) && tally.accepted > enough(40) && tally.changed > enough(60),
    JSON.stringify(tally),
  );
});

/** The hazards whose results change under a rule file, beside rules that want every change. */
function broken(text) {
  const transform = transformer("affine-loop-interchange", {
    files: [{ name: "attempt.dl", text }, ...EAGER[0].rules],
  });
  return Object.entries(HAZARDS).flatMap(([name, before]) => {
    const after = transform(before);
    return after !== undefined && changeInResults(before, after, {}) ? name : [];
  });
}

test("a false promise does change a result", (t) => {
  t.notDeepEqual(broken('distinct_buffers(F, "A", "V") :- loop_function(_, F).'), []);
});

slow("declaring every relation again, empty, hides nothing from the built-in rules", (t) => {
  const readByEager = ["written_outside", "swapped", "charge", "weight"];
  const hidden = DECLARATIONS.filter((each) => !readByEager.includes(each.name));
  t.deepEqual(broken(hidden.map(redeclaring).join("\n")), []);
});

test("every relation that legality reads is sealed, or a promise, or a number", (t) => {
  const read = new Set([program.relations.get("violation")]);
  for (const relation of read) {
    for (const other of program.relations.values()) if (other.readers.includes(relation)) read.add(other);
  }
  const unsealed = [...read]
    .map((each) => each.declaration)
    .filter((each) => (each.open || each.replaceable) && !isPromise(each));
  // Trips only say which blocks are on offer, and how large. Blocks of any size are legal.
  t.deepEqual(unsealed.map(({ name }) => name).sort(), ["parameter", "trips", "violation"]);
  t.false(program.declarations.get("violation").replaceable);
});

slow("a value of the wrong type, smuggled through a column of any type, is an error", (t) => {
  const smuggled = '.decl box(value: any)\nbox("text").';
  const attempts = [
    'charge("mine", L, X) :- box(X), innermost(L). weight("mine", 0, 1).',
    'charge("mine", L, 1) :- innermost(L). weight("mine", X, 1) :- box(X).',
    'charge("mine", L, 1) :- innermost(L). weight("mine", 0, X) :- box(X).',
  ];
  for (const attempt of attempts) {
    const { diagnostics } = optimize(Object.values(HAZARDS)[0], ruleFile(`${smuggled}\n${attempt}`));
    t.like(diagnostics, [{ severity: "error", location: { file: "mine.dl", line: 3 } }], attempt);
  }
});

slow("with the built-in terms off, ties go to the fewest cuts, then the fewest swaps", (t) => {
  const text = kernel({ A: "8x8x8xf64" }, "for i 0 8 { for j 0 8 { for k 0 8 { A[i, j, k] = 1.0; }}}");
  const wanting = (condition) =>
    ruleFile(`.override charge\ncharge("mine", L, 1) :- ${condition}. weight("mine", 7, 1).`);
  t.deepEqual(orders(text, wanting('loop_name(L, "i"), outermost(L)')), ["j,i,k"]);
  t.deepEqual(orders(text, wanting('loop_name(L, "k"), innermost(L)')), ["i,k,j"]);
  const { database } = loadRules({ files: wanting("innermost(L)").rules, parameters: {} });
  const facts = { swapped: [["a", "b"]], cut: [["c"]] };
  t.deepEqual(
    database
      .extend({ facts })
      .rows("charge")
      .map(([term]) => term)
      .sort(),
    ["cut", "swap"],
  );
});
