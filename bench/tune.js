/**
 * How much `tune` gains over the model, when the benchmarks' own clock times both.
 *
 *     npm run bench:tune -- [--suite polybench,beyond] [--kernels a,b] [--time-limit 60] [--target FILE.dl]
 *
 * The model always has this machine's facts. `--target` gives others to `tune` alone, to show how much it recovers.
 */
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { runProgram, tool } from "../test/llvm/support/tools.js";
import { callOf } from "../test/support/call.js";
import { SUITES } from "./suites.js";
import { Builder, COMMAND, headerOf } from "./support/programs.js";
import { geometricMean } from "./support/table.js";
import { Timer } from "./support/timer.js";

const text = (given) => ({ type: "string", default: given });
const { values } = parseArgs({
  options: { suite: text("polybench,beyond"), kernels: text(""), "time-limit": text("60"), target: text("host") },
});
const MODEL = { name: "model", passes: "affine-loop-optimize", target: "host" };
const ROUNDS = 3;

/** The kernel's own arguments, as `--size` takes them. */
function sizesOf(source) {
  const call = callOf(source);
  const [args, dims] = [[...call.args], [...call.dims]];
  const sizes = [...headerOf(source, call).matchAll(/%(\w+): (?:memref<((?:[\d?]+x)*))?/g)].flatMap(
    ([, name, shape]) => {
      if (shape === undefined) return `${name}=${args.shift()}`;
      return shape.includes("?") ? `${name}=${shape.slice(0, -1).replaceAll("?", () => dims.shift())}` : [];
    },
  );
  return [`--function=${call.entry}`, ...sizes.map((size) => `--size=${size}`)];
}

async function gainOf(kernel, schedule, builder) {
  const flags = [`--target=${values.target}`, `--time-limit=${values["time-limit"]}`, ...sizesOf(kernel.text)];
  const options = { input: kernel.text, env: { ...process.env, CC: tool("clang") } };
  await runProgram(process.execPath, [COMMAND, "tune", ...flags, "-o", schedule], options);
  const programs = [
    await builder.build(kernel, MODEL),
    await builder.build(kernel, { ...MODEL, name: "tuned", schedule }),
  ];
  const [timer, timings] = [new Timer({ seconds: 0.5 }), []];
  for (let round = 0; round < ROUNDS; round++)
    for (const [at, program] of programs.entries()) timings[at] = await timer.time(program, round);
  if (timings[0].digests.join() !== timings[1].digests.join()) throw new Error(`${kernel.name} has other results`);
  return timings[0].seconds / timings[1].seconds;
}

const [folder, builder] = [mkdtempSync(join(tmpdir(), "loopwright-")), new Builder({})];
try {
  for (const suite of values.suite.split(",")) {
    const gains = [];
    for (const kernel of SUITES[suite].kernels()) {
      if (values.kernels && !values.kernels.split(",").includes(kernel.name)) continue;
      gains.push(await gainOf(kernel, join(folder, "schedule"), builder));
      console.log(`${kernel.name.padEnd(24)} ${gains.at(-1).toFixed(2)}`);
    }
    if (gains.length > 0) console.log(`${`${suite}, geometric mean`.padEnd(24)} ${geometricMean(gains).toFixed(2)}\n`);
  }
} finally {
  builder.dispose();
  rmSync(folder, { recursive: true });
}
