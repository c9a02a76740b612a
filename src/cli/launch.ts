/**
 * Starts the command's bundle from a V8 code cache. The bundle is then neither scanned nor compiled, so code that a run
 * does not use costs it next to nothing. The first run under each build of Node makes the cache.
 */
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { once } from "../once.js";
import type { Parts } from "./bundle.js";
import { codeCacheFor, readCode, type Purpose } from "./code-cache.js";

// Few runs start a process, and its module is slow to load.
const load = require;

/** Nothing, if there is no cache and none can be made, as in a folder that is read-only. */
function cachedCode(bundle: Buffer, purpose: Purpose): Buffer | undefined {
  try {
    const cache = codeCacheFor(bundle, __dirname, purpose);
    const code = readCode(cache);
    if (code) return code;
    accessSync(__dirname, constants.W_OK);
    const { spawnSync } = load("node:child_process") as typeof import("node:child_process");
    // V8 refuses code that was compiled under other flags, so the cache is for the default ones.
    const env = { ...process.env, NODE_OPTIONS: "" };
    spawnSync(process.execPath, [join(__dirname, "warm-up.cjs"), purpose], { env, stdio: "ignore" });
    return readCode(cache);
  } catch {
    return undefined;
  }
}

function partsFor(purpose: Purpose): Parts {
  const filename = join(__dirname, "bundle.js");
  const bundle = readFileSync(filename);
  const script = new Script(bundle.toString(), { filename, cachedData: cachedCode(bundle, purpose) });
  return (script.runInThisContext() as (load: NodeJS.Require, filename: string) => Parts)(require, filename);
}

const args = process.argv.slice(2);

if (args[0] === "compile" && /^[^-]/.test(args[1] ?? "")) {
  // With no flag of ours to read, the bundle is needed only for a source that has loop nests.
  const { compile } = load("./launcher.cjs") as typeof import("./compile/launcher.js");
  const optimizer = once(() => partsFor("optimize").replacement());
  void compile(args.slice(1), async (input, command) => (await optimizer()).replacementFor(input, command));
} else {
  const optimizes = args[0] === "compile" || args.some((arg) => arg.includes("affine-loop-optimize"));
  void partsFor(optimizes ? "optimize" : "interchange")
    .main()
    .then(({ main }) => main(args));
}
