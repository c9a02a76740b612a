/**
 * Starts the command's bundle from a V8 code cache. The bundle is then neither scanned nor compiled, so code that a run
 * does not use costs it next to nothing. The first run under each build of Node makes the cache.
 */
import { accessSync, constants, readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";
import { codeCacheFor, readCode } from "./code-cache.js";

// Few runs start a process, and its module is slow to load.
const load = require;
const filename = join(__dirname, "bundle.js");
const bundle = readFileSync(filename);

/** Nothing, if there is no cache and none can be made, as in a folder that is read-only. */
function cachedCode(): Buffer | undefined {
  try {
    const cache = codeCacheFor(bundle, __dirname);
    const code = readCode(cache);
    if (code) return code;
    accessSync(__dirname, constants.W_OK);
    const { spawnSync } = load("node:child_process") as typeof import("node:child_process");
    // V8 refuses code that was compiled under other flags, so the cache is for the default ones.
    const env = { ...process.env, NODE_OPTIONS: "" };
    spawnSync(process.execPath, [join(__dirname, "warm-up.cjs")], { env, stdio: "ignore" });
    return readCode(cache);
  } catch {
    return undefined;
  }
}

const script = new Script(bundle.toString(), { filename, cachedData: cachedCode() });
const start = script.runInThisContext() as (load: NodeJS.Require, filename: string) => void;

start(require, filename);
