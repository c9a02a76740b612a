/**
 * How much `tune` gains over the model, when the benchmarks' own clock times both.
 *
 *     npm run bench:tune -- [--suite polybench,beyond] [--kernels a,b] [--time-limit 60] [--target FILE.dl] [--keep DIR]
 *
 * The model always has this machine's facts. `--target` gives others to `tune` alone, to show how much it recovers.
 * `--keep` saves each kernel's script, and what `tune` said of each try.
 */
import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { parseArgs, promisify } from "node:util";
import { tool } from "../test/llvm/support/tools.js";
import { callOf } from "../test/support/call.js";
import { SUITES } from "./suites.js";
import { Builder, COMMAND, headerOf } from "./support/programs.js";
import { geometricMean } from "./support/table.js";
import { Timer } from "./support/timer.js";

const text = (given) => ({ type: "string", default: given });
const { values } = parseArgs({
  options: {
    suite: text("polybench,beyond"),
    kernels: text(""),
    "time-limit": text("60"),
    target: text("host"),
    keep: text(""),
  },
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

async function gainOf(kernel, folder, builder) {
  const [source, schedule, log] = ["mlir", "schedule", "log"].map((type) => join(folder, `${kernel.name}.${type}`));
  writeFileSync(source, kernel.text);
  const flags = [`--target=${values.target}`, `--time-limit=${values["time-limit"]}`, ...sizesOf(kernel.text)];
  const PATH = dirname(tool("mlir-opt")) + delimiter + process.env.PATH;
  const options = { env: { ...process.env, PATH, CC: tool("clang") } };
  const { stderr } = await promisify(execFile)(
    process.execPath,
    [COMMAND, "tune", ...flags, source, "-o", schedule],
    options,
  );
  writeFileSync(log, stderr);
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

const [folder, builder] = [values.keep || mkdtempSync(join(tmpdir(), "loopwright-")), new Builder({})];
mkdirSync(folder, { recursive: true });
try {
  for (const suite of values.suite.split(",")) {
    const gains = [];
    for (const kernel of SUITES[suite].kernels()) {
      if (values.kernels && !values.kernels.split(",").includes(kernel.name)) continue;
      gains.push(await gainOf(kernel, folder, builder));
      console.log(`${kernel.name.padEnd(24)} ${gains.at(-1).toFixed(2)}`);
    }
    if (gains.length > 0) console.log(`${`${suite}, geometric mean`.padEnd(24)} ${geometricMean(gains).toFixed(2)}\n`);
  }
} finally {
  builder.dispose();
  if (!values.keep) rmSync(folder, { recursive: true });
}
