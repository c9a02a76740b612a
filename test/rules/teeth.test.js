import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { loadProgram } from "#dist/datalog/load.js";
import { parseFile } from "#dist/datalog/parse.js";
import { VECTOR_FUNCTORS } from "#dist/facts/directions.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { run } from "#dist/passes/run.js";
import { lineOf } from "#dist/source.js";
import { changeInResults } from "../support/compare.js";
import { EAGER } from "../support/eager.js";
import { PROBES } from "../support/probes.js";

const FILES = [
  "memory/aliasing.dl",
  "memory/overlap.dl",
  "memory/dependences.dl",
  "order/choices.dl",
  "order/legality.dl",
];

/** These only restate dependences and aliasing for users, and legality does not read them. */
const FOR_USERS = [
  "dependence",
  "direction",
  "named_dependence",
  "from_argument",
  "assumption",
  "innermost",
  "outermost",
];

const sourceOf = (name) => ({ name, text: readFileSync(name, "utf8") });

/** The rule base, with the text from `start` to `end` of one file left out. */
function rulesWithout(file, start, end, user) {
  const include = (path, from) => {
    const { name, text } = sourceOf(join(dirname(from.name), path));
    return { name, text: name === file ? text.slice(0, start) + text.slice(end) : text };
  };
  const files = [{ source: sourceOf("rules/main.dl"), user: false }, ...user.map((source) => ({ source, user: true }))];
  return {
    database: Database.create(loadProgram(files, include)).extend({ facts: {}, functors: VECTOR_FUNCTORS }),
    warnings: [],
  };
}

/** What goes wrong with a probe under some rules, if anything. */
function fault({ text, enabled = [], changes, runs = true }, rules) {
  const decisions = [];
  const record = ({ decision }) => decisions.push(decision);
  try {
    const { output } = run({
      source: { name: "probe", text },
      passes: parsePipeline("affine-loop-interchange").map((pass) => ({ ...pass, enabled })),
      rules: () => rules,
      record,
    });
    const changed = decisions.some(({ status }) => status === "changed");
    if (changes === false) return changed ? "was changed" : undefined;
    if (changes && !changed) return "was refused";
    return runs ? changeInResults(text, output, {}) : undefined;
  } catch (error) {
    return error.message;
  }
}

function firstFault(file, start, end) {
  for (const [wish, { rules: wishes }] of EAGER.entries()) {
    const loaded = new Map();
    for (const probe of PROBES.filter(({ changes }) => wish === 0 || changes === undefined)) {
      if (!loaded.has(probe.rules))
        loaded.set(
          probe.rules,
          rulesWithout(file, start, end, [...wishes, { name: "probe.dl", text: probe.rules ?? "" }]),
        );
      const found = fault(probe, loaded.get(probe.rules));
      if (found) return `${probe.name}: ${found}`;
    }
  }
  return undefined;
}

test("with every rule in place, no probe goes wrong", (t) => {
  t.is(firstFault(undefined), undefined);
});

for (const file of FILES.map((name) => join("rules", name))) {
  const source = sourceOf(file);
  const items = parseFile(source).map(({ item }) => item);
  for (const item of items.filter(
    ({ kind, body, head }) => kind === "rule" && body.length > 0 && !FOR_USERS.includes(head.relation),
  )) {
    const end =
      item.at +
      /\.\s*$/m.exec(source.text.slice(item.at).replace(/\/\/.*/g, (comment) => " ".repeat(comment.length))).index +
      1;
    test(`a probe goes wrong without the rule at ${file}:${lineOf({ source, offset: item.at })}`, (t) => {
      t.truthy(firstFault(file, item.at - (item.choice ? ".choice ".length : 0), end), source.text.slice(item.at, end));
    });
  }
}
