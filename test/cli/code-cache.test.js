import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const ARGS = ["-affine-loop-interchange", resolve("examples/matmul.mlir")];
const EXPECTED = { status: 0, stdout: loopwright(ARGS).stdout, stderr: "" };

/** Says on standard error whether V8 was given a cache, and took it. */
const SPY = `const vm = require("node:vm");
vm.Script = class extends vm.Script {
  constructor(...args) { super(...args); console.error(this.cachedDataRejected === false ? "cached" : "compiled"); }
};`;

/** A copy of the command, with the cache of the build. `before` is a script that runs ahead of it. */
function installed(t) {
  const root = temporaryFolder(t);
  const folder = join(root, "dist/cli");
  cpSync("dist/cli", folder, { recursive: true });
  symlinkSync(resolve("rules"), join(root, "rules"));
  const run = (args, before = "") => {
    writeFileSync(join(root, "before.cjs"), before);
    const command = ["-r", join(root, "before.cjs"), join(folder, "loopwright.cjs"), ...args];
    return spawnSync(process.execPath, command, { encoding: "utf8" });
  };
  const caches = readdirSync(folder).flatMap((name) => (name.endsWith(".cache") ? join(folder, name) : []));
  return { folder, run, caches };
}

slow("a missing cache is made by the first run, and kept by the next", (t) => {
  const { folder, run, caches } = installed(t);
  for (const cache of caches) rmSync(cache);
  t.like(run(ARGS), EXPECTED);
  const made = join(
    folder,
    readdirSync(folder).find((name) => name.startsWith("interchange")),
  );
  const { ino } = statSync(made);
  t.like(run(["--version"], SPY), { status: 0, stderr: "cached\n" });
  t.is(statSync(made).ino, ino);
});

test("a damaged cache is replaced", (t) => {
  const { run, caches } = installed(t);
  for (const cache of caches) writeFileSync(cache, readFileSync(cache).fill(7, statSync(cache).size - 400_000));
  t.like(run(ARGS, SPY), { ...EXPECTED, stderr: "cached\n" });
});

slow("a cache that can be neither read nor written is done without", (t) => {
  const { run, caches } = installed(t);
  for (const cache of caches) {
    rmSync(cache);
    mkdirSync(cache);
  }
  t.like(run(ARGS), EXPECTED);
});

slow("the cache of another build of Node never reaches V8", (t) => {
  const patched = 'Object.defineProperty(process.versions, "v8", { value: process.versions.v8 + "1" });';
  t.like(installed(t).run(["--version"], patched + SPY), { status: 0, stderr: "compiled\n" });
});

slow("the cache of another bundle of the same length is not used", (t) => {
  const { folder, run } = installed(t);
  const bundle = join(folder, "bundle.js");
  writeFileSync(bundle, readFileSync(bundle, "utf8").replace("Optimize the loop", "OPTIMIZE THE LOOP"));
  t.regex(run(["--help"]).stdout, /OPTIMIZE THE LOOP/);
});
