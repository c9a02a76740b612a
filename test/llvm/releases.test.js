/** What the frozen releases need a compiler for: `measure`, and the types of the library. */
import { spawnSync } from "node:child_process";
import { cpSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import test from "ava";
import { testCalls } from "../releases/calls.js";
import { RELEASES } from "../releases/releases.js";
import { temporaryFolder } from "../support/command.js";

function tsc(t, args, cwd) {
  const { status, stdout } = spawnSync(resolve("node_modules/.bin/tsc"), args, { cwd, encoding: "utf8" });
  t.is(status, 0, stdout);
}

for (const release of RELEASES) {
  const { CALLS } = release.module("measure-calls.js");
  testCalls(test, release, CALLS, release.recorded("measure-fields.json"));
}

test("each release's client has the right types under today's declarations", (t) => {
  // Other tests are reading dist/, so the declarations go to a package of the same name elsewhere.
  const folder = temporaryFolder(t);
  tsc(t, ["--emitDeclarationOnly", "--noCheck", "--outDir", join(folder, "dist")]);
  cpSync("package.json", join(folder, "package.json"));
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  for (const release of RELEASES) cpSync(release.path("client.ts"), join(folder, `${release.name}.ts`));
  const settings = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  tsc(t, [...settings, ...RELEASES.map(({ name }) => `${name}.ts`)], folder);
});
