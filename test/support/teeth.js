/** Leaves rules out of the rule base, one at a time, and looks for a probe that then goes wrong. */
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { loadProgram } from "#dist/datalog/load.js";
import { parseFile } from "#dist/datalog/parse.js";
import { databaseOf } from "#dist/passes/rules.js";
import { lineOf } from "#dist/source.js";

const sourceOf = (name) => ({ name, text: readFileSync(name, "utf8") });

/** The rules of a file that have a body, as `{file, start, end, relation, place, text}`. */
export function rulesIn(name) {
  const source = sourceOf(join("rules", name));
  const rules = parseFile(source).flatMap(({ item }) => (item.kind === "rule" && item.body.length > 0 ? item : []));
  return rules.map(({ at, choice, head }) => {
    const rest = source.text.slice(at).replace(/\/\/.*/g, (comment) => " ".repeat(comment.length));
    const end = at + /\.\s*$/m.exec(rest).index + 1;
    const start = at - (choice ? ".choice ".length : 0);
    const place = `${source.name}:${lineOf({ source, offset: at })}`;
    return { file: source.name, start, end, relation: head.relation, place, text: source.text.slice(at, end) };
  });
}

const itemsByText = new Map();

/** All files but one are the same from one load to the next. */
function parseOnce(source) {
  if (!itemsByText.has(source.text)) itemsByText.set(source.text, parseFile(source));
  return itemsByText.get(source.text);
}

/** The rule base from `entry` on, without the text from `start` to `end` of `file`, and with a user's file. */
export function programWithout(entry, rule, user = "") {
  const include = (path, from) => {
    const { name, text } = sourceOf(join(dirname(from.name), path));
    return { name, text: name === rule?.file ? text.slice(0, rule.start) + text.slice(rule.end) : text };
  };
  const files = [
    { source: sourceOf(join("rules", entry)), user: false },
    { source: { name: "probe.dl", text: user }, user: true },
  ];
  return loadProgram(files, include, parseOnce);
}

const rulesWithout = (entry, rule, user) => ({ database: databaseOf(programWithout(entry, rule, user)), warnings: [] });

/** By file of rules: the probe that last went wrong. Neighbouring rules often need the same one, so it is tried first. */
const lastWrong = new Map();

/** What goes wrong first without the rule. A probe has a `name`, a `fault` under some rules, and may have `rules` of its own. */
export function firstFault({ entry, probes }, rule) {
  const loaded = new Map();
  const faultOf = ({ fault, rules = "" }) => {
    try {
      if (!loaded.has(rules)) loaded.set(rules, rulesWithout(entry, rule, rules));
      return fault(loaded.get(rules));
    } catch (error) {
      return error.message;
    }
  };
  const likely = lastWrong.get(rule?.file);
  for (const probe of probes.toSorted((a, b) => (b === likely) - (a === likely))) {
    const found = faultOf(probe);
    if (!found) continue;
    lastWrong.set(rule?.file, probe);
    return `${probe.name}: ${found}`;
  }
  return undefined;
}
