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

/** The rule base from `entry` on, without the rule, and with a user's file. */
function rulesWithout(entry, rule, user) {
  const include = (path, from) => {
    const { name, text } = sourceOf(join(dirname(from.name), path));
    return { name, text: name === rule?.file ? text.slice(0, rule.start) + text.slice(rule.end) : text };
  };
  const files = [
    { source: sourceOf(join("rules", entry)), user: false },
    { source: { name: "probe.dl", text: user }, user: true },
  ];
  return { database: databaseOf(loadProgram(files, include)), warnings: [] };
}

/** What goes wrong first without the rule. A probe has a `name`, a `fault` under some rules, and may have `rules` of its own. */
export function firstFault({ entry, probes }, rule) {
  const loaded = new Map();
  for (const { name, fault, rules = "" } of probes) {
    try {
      if (!loaded.has(rules)) loaded.set(rules, rulesWithout(entry, rule, rules));
      const found = fault(loaded.get(rules));
      if (found) return `${name}: ${found}`;
    } catch (error) {
      return `${name}: ${error.message}`;
    }
  }
  return undefined;
}
