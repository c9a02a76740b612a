/** Sets V8's optimizer for a process that ends within seconds. The library leaves its host's settings alone. */
import { setFlagsFromString } from "node:v8";

// Other versions of V8 have other flags, and complain of those that they lack.
const set = (flag: string): void => void (process.versions.v8.startsWith("11.3.") && setFlagsFromString(flag));

/** Call this after Node's own modules are loaded: a changed flag voids their compiled code. */
export function tuneOptimizer(): void {
  // By default, compiling takes more CPU time than running does: code is optimized early, with much inlined.
  set("--interrupt-budget=250000");
  set("--max-inlined-bytecode-size=60");
  set("--max-inlined-bytecode-size-cumulative=100");
  // Nearly all that is read stays alive, so a small young generation only copies it again and again.
  set("--semi-space-growth-factor=16");
}

/** Once seconds of work are in sight, compiling early pays. V8 does it on another core. */
export function tuneForLongRun(): void {
  set("--interrupt-budget=40000");
}
