// src/select/minisat.ts relies on internals of logic-solver. When one of these tests fails after an upgrade, mend it.
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import test from "ava";
import { SOLVER, VARIABLE_COUNT } from "#dist/select/minisat.js";
import { start } from "#dist/select/plain-minisat.js";

const require = createRequire(import.meta.url);
const FUNCTIONS = ["_createTheSolver", "_unyo", "_ensureVar", "_addClause", "_solveAssuming", "_getSolution"];
const STACK = ["stackSave", "stackAlloc", "stackRestore"];

for (const [form, load] of Object.entries({
  shipped: () => require("logic-solver/minisat.js")(),
  patched: () => start(ArrayBuffer),
})) {
  test(`the ${form} MiniSat has its exports and its globals where they are expected`, (t) => {
    const native = load();
    for (const name of FUNCTIONS) t.is(typeof native[name], "function", name);
    for (const name of STACK) t.is(typeof native.Runtime[name], "function", name);
    const { HEAP8, HEAP32 } = native;
    t.deepEqual([HEAP32[SOLVER], HEAP32[VARIABLE_COUNT]], [0, 0]);

    native._createTheSolver();
    native._ensureVar(37);
    t.is(HEAP32[VARIABLE_COUNT], 37);
    const clause = native.Runtime.stackAlloc(12);
    HEAP32.set([-1, -2, 0], clause >> 2);
    native._addClause(clause);
    t.truthy(native._solveAssuming(1));
    const model = native._getSolution();
    t.deepEqual([HEAP8[model], HEAP8[model + 1]], [0, 1]);

    // The word at SOLVER picks the solver that answers.
    const first = HEAP32[SOLVER];
    native._createTheSolver();
    t.not(HEAP32[SOLVER], first);
    t.not(native._getSolution(), model);
    HEAP32[SOLVER] = first;
    t.is(native._getSolution(), model);
  });
}

test("the build's patches find what they replace", (t) => {
  const [shipped, patched] = [require.resolve("logic-solver/minisat.js"), "dist/select/plain-minisat.js"];
  for (const pattern of [/^\s*["']use asm/m, /\beval\(/]) {
    t.true(pattern.test(readFileSync(shipped, "utf8")), `${pattern}`);
    t.false(pattern.test(readFileSync(patched, "utf8")), `${pattern}`);
  }
});

test("only one source file, and the build's patching, use logic-solver's internals", (t) => {
  const names = [...FUNCTIONS, ...STACK, "HEAP[UF]?\\d+", "VARIABLE_COUNT", "SOLVER", "plain-minisat"];
  const internal = new RegExp(`\\b(${names.join("|")})\\b|["']logic-solver`);
  const users = ["bench", "scripts", "src"]
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((file) => /\.[jt]s$/.test(file) && internal.test(readFileSync(file, "utf8")));
  t.deepEqual(users, ["scripts/build.js", "src/select/minisat.ts"]);
});
