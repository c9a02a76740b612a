/** Sets V8's optimizer for a process that ends within seconds. The library leaves its host's settings alone. */
import { setFlagsFromString } from "node:v8";

/**
 * Call this after Node's own modules are loaded: a changed flag voids their compiled code. In a build, no core is idle
 * for V8 to compile on, so it optimizes later still.
 */
export function tuneOptimizer(isInBuild = false): void {
  // Other versions of V8 have other flags, and complain of those that they lack.
  if (!process.versions.v8.startsWith("11.3.")) return;
  // By default, compiling takes more CPU time than running does: code is optimized early, with much inlined.
  setFlagsFromString(`--interrupt-budget=${isInBuild ? 800_000 : 200_000}`);
  setFlagsFromString("--max-inlined-bytecode-size=60");
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=100");
  // Nearly all that is read stays alive, so a small young generation only copies it again and again.
  setFlagsFromString("--semi-space-growth-factor=16");
}
