/** Each legality rule of rules/fuse is needed: without it, the rules decide wrongly for some probe. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { parseFile } from "#dist/datalog/parse.js";
import { VECTOR_FUNCTORS } from "#dist/facts/directions.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { run } from "#dist/passes/run.js";
import { ownStage } from "#dist/passes/stages.js";
import { lineOf } from "#dist/source.js";
import { changeInResults } from "../support/compare.js";
import { FUSION_PROBES } from "../support/fusion-probes.js";
import { slow } from "../support/suites.js";
import { programWithout } from "../support/teeth.js";

const FILES = ["candidates", "sweeps", "shifts", "support", "legality", "joins"];

const sourceOf = (name) => ({ name, text: readFileSync(name, "utf8") });

/** The rule base, with the text from `start` to `end` of one file left out, and a user's file on top. */
function rulesWithout(file, start, end, text) {
  const program = programWithout("optimize.dl", { file, start, end }, text);
  return {
    database: Database.create(program).extend({ ...ownStage(program), functors: VECTOR_FUNCTORS }),
    warnings: [],
  };
}

/**
 * What goes wrong with a probe, if anything. The test of a schedule's legality stands behind these rules and keeps the
 * results right, so it is a fault too if the rules choose what that test then refuses.
 */
function fault({ text, options, says, runs = true }, rules) {
  const steps = [];
  const record = ({ decision }) => steps.push(...(decision.steps ?? []));
  try {
    const passes = parsePipeline(`affine-loop-optimize{${options}}`);
    const { output } = run({ source: { name: "probe", text }, passes, rules: () => rules, record });
    const reports = steps.filter(({ step }) => /^(fuse|time-tile)$/.test(step));
    const said = [...new Set(reports.map(({ taken, reason }) => `${taken ? "+" : "-"} ${reason}`))].join("\n");
    if (/is not done/.test(said) || !says.test(said)) return `says: ${said}`;
    const dims = Array(text.split("\n")[0].split("?").length - 1).fill(12);
    return runs ? changeInResults(text, output, { args: ["7", "5"], dims }) : undefined;
  } catch (error) {
    return error.message;
  }
}

function firstFault(probes, [file, start, end], loaded = new Map()) {
  for (const probe of probes) {
    const { rules = "" } = probe;
    try {
      if (!loaded.has(rules)) loaded.set(rules, rulesWithout(file, start, end, rules));
    } catch (error) {
      return error.message;
    }
    const found = fault(probe, loaded.get(rules));
    if (found) return `${probe.name}: ${found}`;
  }
  return undefined;
}

test("with every rule in place, no probe of fusion goes wrong", (t) => {
  const loaded = new Map();
  t.deepEqual(
    FUSION_PROBES.flatMap((probe) => firstFault([probe], [], loaded) ?? []),
    [],
  );
});

for (const name of FILES) {
  const file = join("rules", "fuse", `${name}.dl`);
  const source = sourceOf(file);
  const probes = FUSION_PROBES.toSorted((a, b) => (b.file === name) - (a.file === name));
  for (const { item } of parseFile(source).filter(({ item }) => item.kind === "rule" && item.body.length > 0)) {
    const rest = source.text.slice(item.at).replace(/\/\/.*/g, (comment) => " ".repeat(comment.length));
    const end = item.at + /\.\s*$/m.exec(rest).index + 1;
    slow(`a probe goes wrong without the rule at ${file}:${lineOf({ source, offset: item.at })}`, (t) => {
      const start = item.at - (item.choice ? ".choice ".length : 0);
      t.truthy(firstFault(probes, [file, start, end]), source.text.slice(item.at, end));
    });
  }
}
