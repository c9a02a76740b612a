/** A process of its own, which runs the bundle on samples and saves the code that V8 compiled for them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import v8 from "node:v8";
import { Script } from "node:vm";
import type { Parts } from "./bundle.js";
import { codeCacheFor, writeCode, type Purpose } from "./code-cache.js";

const purpose = process.argv[2] as Purpose;
const filename = join(__dirname, "bundle.js");
const bundle = readFileSync(filename);
const script = new Script(bundle.toString(), { filename });
const start = script.runInThisContext() as (load: NodeJS.Require, filename: string) => Parts;

// V8 would refuse a cache that was made under other flags than those that it starts with.
v8.setFlagsFromString = () => undefined;
process.on("exit", () => writeCode(codeCacheFor(bundle, __dirname, purpose), script.createCachedData()));
void start(require, filename)
  .samples()
  .then(({ runSamples }) => runSamples(purpose, __dirname));
