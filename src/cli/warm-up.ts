/** A process of its own, which runs the bundle on a sample and saves the code that V8 compiled for it. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import v8 from "node:v8";
import { Script } from "node:vm";
import { codeCacheFor, writeCode } from "./code-cache.js";

const filename = join(__dirname, "bundle.js");
const bundle = readFileSync(filename);
const script = new Script(bundle.toString(), { filename });
const start = script.runInThisContext() as (load: NodeJS.Require, filename: string) => void;

// V8 would refuse a cache that was made under other flags than those that it starts with.
v8.setFlagsFromString = () => undefined;
process.argv.push("-affine-loop-interchange", join(__dirname, "warm-up.mlir"));
process.on("exit", () => writeCode(codeCacheFor(bundle, __dirname), script.createCachedData()));
start(require, filename);
