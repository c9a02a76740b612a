import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Database } from "#dist/datalog/database.js";
import { parseFile } from "#dist/datalog/parse.js";
import { VECTOR_FUNCTORS } from "#dist/facts/directions.js";
import { failed, run } from "#dist/passes/run.js";
import { readScript } from "#dist/script/read.js";
import { scriptPass } from "#dist/script/run.js";
import { lineOf } from "#dist/source.js";
import { long, slow } from "../support/suites.js";
import { programWithout } from "../support/teeth.js";
import { REFUSED } from "./refused.js";
import { EDITS } from "./support.js";

/** Only queries read this, and queries.test.js asks for it. */
const FOR_USERS = ["taken_step"];

/** The others are refused before any rule is asked. */
const LEGALITY = REFUSED.filter(
  ([, , , expected]) => !/did you mean|comment|cannot read|takes a number|the limit/.test(expected.source),
);

const sourceOf = (name) => ({ name, text: readFileSync(name, "utf8") });

/** The rule base, with the text from `start` to `end` of one file left out. */
function rulesWithout(file, start, end) {
  const program = programWithout("optimize.dl", { file, start, end });
  return { database: Database.create(program).extend({ facts: {}, functors: VECTOR_FUNCTORS }), warnings: [] };
}

/** Whether a script is made, or refused, otherwise than its test expects. */
function goesWrong(rules) {
  const outcomeOf = (text, script) => {
    const passes = [scriptPass(readScript({ name: "s", text: script }), [])];
    try {
      return run({ source: { name: "probe", text }, passes, rules: () => rules, preserveSource: true });
    } catch {
      // The generator cannot write all that a missing rule lets through.
      return { output: "", diagnostics: [] };
    }
  };
  const isRefused = ([, text, script, expected]) => {
    const { diagnostics } = outcomeOf(text, script);
    return (
      failed(diagnostics) && diagnostics.some(({ location, message }) => expected.test(`${location.line}: ${message}`))
    );
  };
  return (
    !LEGALITY.every(isRefused) || !EDITS.every(({ text, script, shows }) => shows.test(outcomeOf(text, script).output))
  );
}

long("with every rule in place, no script goes wrong", (t) => t.false(goesWrong(rulesWithout())));

for (const source of readdirSync("rules/tree").map((name) => sourceOf(join("rules/tree", name)))) {
  for (const { item } of parseFile(source)) {
    if (item.kind !== "rule" || FOR_USERS.includes(item.head.relation)) continue;
    const end = item.at + /\.$/m.exec(source.text.slice(item.at)).index + 1;
    const column = item.at - source.text.lastIndexOf("\n", item.at);
    const place = `${source.name}:${lineOf({ source, offset: item.at })}:${column}`;
    slow(`a script goes wrong without the rule at ${place}`, (t) => {
      t.true(goesWrong(rulesWithout(source.name, item.at, end)), source.text.slice(item.at, end));
    });
  }
}
