import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import test from "ava";
import { buildSync } from "esbuild";
import { ALWAYS, Sat } from "#dist/select/sat.js";
import { slow } from "../support/suites.js";

const root = fileURLToPath(new URL("../..", import.meta.url));

/** Runs a script as a CommonJS bundle, in a process of its own. */
function runBundled(script) {
  const contents = `
    import { Circuit } from "#dist/datalog/circuit.js";
    import { minimize } from "#dist/select/minimize.js";
    const circuit = new Circuit();
    const choices = [circuit.choice(), circuit.choice()];
    const charging = (when) => ({ circuit, choices, forbidden: [], charges: [{ when, tier: 1, amount: 1n }] });
    ${script}`;
  const options = { bundle: true, platform: "node", write: false, logLevel: "error" };
  const [bundle] = buildSync({ stdin: { contents, resolveDir: root }, ...options }).outputFiles;
  const input = `globalThis.__filename = ${JSON.stringify(`${root}bundle.cjs`)};\n${bundle.text}`;
  const { stdout, stderr } = spawnSync(process.execPath, { input, cwd: root, encoding: "utf8" });
  return { stdout, stderr };
}

test("a bundle loads MiniSat only once there is something to solve", (t) => {
  const output = runBundled(`
    for (const when of [choices[0], -choices[0]]) {
      const { chosen } = minimize(charging(when));
      console.log(chosen.size, process.memoryUsage().arrayBuffers >= 2 ** 26);
    }`);
  t.deepEqual(output, { stdout: "0 false\n1 true\n", stderr: "" });
});

slow("running out of memory caps the search in silence, and the next problem is solved", (t) => {
  const output = runBundled(`
    const many = Array.from({ length: 1_000_000 }, () => circuit.choice());
    const huge = { ...charging(-choices[0]), choices: [...many, ...choices] };
    for (const problem of [huge, charging(-choices[0])]) {
      const { kind, chosen } = minimize(problem, { calls: 10, gates: Infinity });
      console.log(kind, chosen.size);
    }`);
  t.deepEqual(output, { stdout: "capped 0\noptimal 1\n", stderr: "" });
});

test("a new solver frees the memory and forgets the clauses of the last", (t) => {
  // Together these would fill the heap several times.
  for (let round = 0; round < 100; round++) {
    const sat = new Sat(2);
    const last = Array.from({ length: 20_000 }, () => sat.variable()).at(-1);
    const literal = round % 2 ? last : -last;
    sat.add([literal]);
    t.true(sat.solve([ALWAYS]));
    t.is(sat.holds(last), literal > 0);
    t.false(sat.solve([-literal]));
  }
});

test("a long run, which moves on to the compiled MiniSat, solves chains of implications throughout", (t) => {
  for (let round = 0; round < 4; round++) {
    const sat = new Sat(2);
    const chain = Array.from({ length: 20_000 }, () => sat.variable());
    chain.slice(1).forEach((literal, index) => sat.add([-chain[index], literal]));
    t.true(sat.solve([chain[0]]));
    t.true(chain.every((literal) => sat.holds(literal)));
    t.false(sat.solve([chain[0], -chain.at(-1)]));
  }
});
