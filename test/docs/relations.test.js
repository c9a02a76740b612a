import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import test from "ava";
import { loadRules } from "#dist/passes/rules.js";
import { catalogOf } from "#dist/passes/rules/catalog.js";

test("docs/relations.md is up to date", (t) => {
  const generated = execFileSync(process.execPath, ["scripts/docs.js"], { encoding: "utf8" });
  t.is(readFileSync("docs/relations.md", "utf8"), generated, "run `npm run docs`");
});

test("every public relation, and each type of its columns, has a doc comment", (t) => {
  const { types, relations } = catalogOf(loadRules({ files: [], parameters: {} }).database);
  t.deepEqual(
    [...types, ...relations].filter(({ doc }) => doc === "").map(({ name }) => name),
    [],
  );
});
