/**
 * Starts the command's bundle from the V8 code cache that the build made. The bundle is then neither scanned nor
 * compiled, so code that a run does not use costs it next to nothing. Another version of V8 ignores the cache.
 */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Script } from "node:vm";

const filename = join(__dirname, "bundle.js");
const cachedData = readFileSync(join(__dirname, "bundle.cache"));
const script = new Script(readFileSync(filename, "utf8"), { filename, cachedData });
const start = script.runInThisContext() as (load: NodeJS.Require, filename: string) => void;

start(require, filename);
