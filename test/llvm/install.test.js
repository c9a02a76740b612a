import { execFileSync } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { temporaryFolder } from "../support/command.js";
import { corpusPath, fileCheck } from "./support/tools.js";

const run = (cwd, command, ...args) => execFileSync(command, args, { cwd, encoding: "utf8", stdio: "pipe" });

async function checkInstalled(t, what) {
  const project = temporaryFolder(t);
  writeFileSync(join(project, "package.json"), '{"private": true}');
  run(project, "npm", "install", "--no-audit", what);
  const caches = () =>
    readdirSync(join(project, "node_modules/loopwright/dist/cli")).filter((name) => name.includes(".cache"));
  t.deepEqual(caches(), []);
  const file = corpusPath(
    "course",
    readdirSync(corpusPath("course")).find((name) => name.includes("matmul")),
  );
  await t.notThrowsAsync(
    fileCheck(run(project, "node_modules/.bin/loopwright", "-affine-loop-interchange", file), file),
  );
  t.is(caches().length, 1);
  const program =
    'import { optimize } from "loopwright"; console.log(optimize(fs.readFileSync(process.argv[1], "utf8")).output)';
  await t.notThrowsAsync(fileCheck(run(project, "node", "--input-type=module", "-e", program, file), file));
  t.true(readdirSync(join(project, "node_modules/loopwright/dist")).includes("index.d.ts"));
}

test.serial("installed from a packed archive, the command and the library work", async (t) => {
  // Packing builds dist/, which other tests are reading, so it is done in a clone.
  const clone = temporaryFolder(t);
  run(".", "git", "clone", "--quiet", ".", clone);
  run(clone, "npm", "ci", "--no-audit");
  await checkInstalled(t, join(clone, run(clone, "npm", "pack", "--silent").trim().split("\n").at(-1)));
});

test.serial("installed from a git URL, the command and the library work", async (t) => {
  await checkInstalled(t, `git+file://${process.cwd()}#${run(".", "git", "rev-parse", "HEAD").trim()}`);
});
