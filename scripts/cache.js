// Runs the command's bundle on this script's arguments, and saves the code that V8 compiled for src/cli/launch.ts.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import v8 from "node:v8";
import { Script } from "node:vm";

const filename = resolve("dist/cli/bundle.js");
const script = new Script(readFileSync(filename, "utf8"), { filename });
// V8 would refuse a cache that was made under other flags than those that it starts with.
v8.setFlagsFromString = () => undefined;
process.on("exit", () => writeFileSync("dist/cli/bundle.cache", script.createCachedData()));
script.runInThisContext()(createRequire(filename), filename);
