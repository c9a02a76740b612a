/** What becomes of temporaries, as LLVM judges it: the bits, the memory that is touched and freed, and a whole model. */
import { readFileSync } from "node:fs";
import test from "ava";
import { loopwright } from "../support/command.js";
import { optimized } from "../support/kernel.js";
import { randomPipeline, SHRUNKEN } from "../support/pipelines.js";
import { transformer } from "../support/transformer.js";
import { difference, executeAll } from "./support/execute.js";
import { corpusFiles, corpusPath, mlirOpt } from "./support/tools.js";

const COUNT = Number(process.env.LOOPWRIGHT_PIPELINES ?? 50);
const BATCH = 50;

/** The sanitizer looks only at functions with its attribute, which a front end would have added. */
const SANITIZED = {
  flags: ["-O1", "-fsanitize=address"],
  editIr: (ir) => ir.replace(/^(define .*\)) \{$/gm, "$1 sanitize_address {"),
};

const transforms = ["affine-loop-optimize", "affine-loop-optimize{threads=2}"].map((passes) =>
  transformer(passes, { parameters: SHRUNKEN }),
);

for (let first = 0; first < COUNT; first += BATCH) {
  test.serial(
    `random pipelines from ${first} on keep their bits at -O3, stay in bounds and free their memory`,
    async (t) => {
      const programs = Array.from({ length: Math.min(BATCH, COUNT - first) }, (_, at) => randomPipeline(first + at));
      const changed = programs.map(({ text, call }, at) => ({ text: transforms[at % 2](text) ?? text, call }));
      t.true(changed.filter(({ text }, at) => text !== programs[at].text).length > programs.length / 2);
      const expected = await executeAll(programs, { flags: ["-O0"] });
      for (const options of [{ threads: 2 }, SANITIZED]) {
        const outcomes = await executeAll(changed, options);
        outcomes.forEach((outcome, at) => t.is(difference(expected[at], outcome), undefined, `seed ${first + at}`));
      }
    },
  );
}

test("the sanitizer finds a leak, and a store beyond a buffer", async (t) => {
  const storing = (at, last) => `func.func @kernel(%A: memref<4xi32>, %k: index) {
    %T = memref.alloc() : memref<4xi32>
    %x = memref.load %A[%k] : memref<4xi32>
    affine.store %x, %T[symbol(%k) + ${at}] : memref<4xi32>
    %y = affine.load %T[2] : memref<4xi32>
    affine.store %y, %A[0] : memref<4xi32>
    ${last}
    return
  }`;
  const run = (text) =>
    executeAll([{ text, call: { args: [2] } }], { ...SANITIZED, flags: ["-O0", "-fsanitize=address"] });
  await t.throwsAsync(run(storing(0, "")), { message: /LeakSanitizer/ });
  await t.throwsAsync(run(storing(2, "memref.dealloc %T : memref<4xi32>")), { message: /heap-buffer-overflow/ });
});

test("the corpus's elementwise chains allocate nothing", (t) => {
  const chains = corpusFiles("missed").filter(({ name, text }) => name.startsWith("fuse-") && !/product/.test(text));
  t.true(chains.length > 0);
  for (const { name, text } of chains)
    t.notRegex(optimized(text, { passes: "affine-loop-optimize" }).output, /memref\.alloc/, name);
});

test("a lowered model loses over half of its allocations and copies, and is still valid", async (t) => {
  const model = readFileSync(
    corpusPath("wild/buddy-mlir/examples__BuddyDeepSeekR1__subgraph0_decode_linalg.mlir"),
    "utf8",
  );
  const lowered = await mlirOpt(model, [
    "-convert-elementwise-to-linalg",
    "-one-shot-bufferize=bufferize-function-boundaries",
    "-convert-linalg-to-affine-loops",
  ]);
  const output = await mlirOpt(loopwright(["-affine-loop-optimize"], { input: lowered }).stdout);
  for (const op of ["memref.alloc", "memref.copy"]) t.true(2 * output.split(op).length < lowered.split(op).length, op);
});
