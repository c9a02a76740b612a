import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { parseFile } from "#dist/datalog/parse.js";
import { itemsOf } from "#dist/passes/rules/parsed.js";
import { BUILT_IN_RULES, loadRules } from "#dist/passes/rules.js";

test("what the build has parsed ahead is what parsing gives", (t) => {
  for (const name of loadRules({ files: [], parameters: {} }).paths) {
    const source = { name, text: readFileSync(name, "utf8") };
    t.deepEqual(itemsOf(source, BUILT_IN_RULES), JSON.parse(JSON.stringify(parseFile(source))), name);
  }
});

test("a built-in file that was edited or added since the build is parsed anew", (t) => {
  const root = mkdtempSync(join(tmpdir(), "loopwright-"));
  t.teardown(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, "dist/parsed"), { recursive: true });
  cpSync("dist/parsed/machine.dl.json", join(root, "dist/parsed/machine.dl.json"));
  for (const file of ["machine.dl", "added.dl"]) {
    const source = { name: join(root, "rules", file), text: 'parameter("cores", 3).' };
    t.deepEqual(itemsOf(source, join(root, "rules")), parseFile(source));
  }
});
