import test from "ava";
import fc from "fast-check";
import { minimize } from "#dist/select/minimize.js";
import { pack, unpack } from "#dist/select/pack.js";
import { anyProblem, bruteForce } from "./problems.js";

test("a problem that went to another thread has the answer that brute force finds here", (t) => {
  const sent = (problem) => unpack(structuredClone(pack(problem)));
  fc.assert(
    fc.property(anyProblem, (problem) => void t.deepEqual(minimize(sent(problem)), bruteForce(problem))),
    { numRuns: 300 },
  );
});
