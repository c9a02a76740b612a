/** What -affine-loop-optimize adds to interchange, on kernels from outside PolyBench. See docs/benchmarks.md. */
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { format } from "prettier";
import { hostTarget } from "#dist/cli/host.js";
import { callOf, difference, executeAll } from "../test/llvm/support/execute.js";
import { corpusFiles } from "../test/llvm/support/tools.js";
import { kernel, optimized } from "../test/support/kernel.js";
import { nests } from "./regret/nests.js";
import { textOf } from "./regret/orders.js";
import { writeSection } from "./support/docs.js";
import { CLANG_FLAGS } from "./support/programs.js";
import { geometricMean, markdownTable } from "./support/table.js";

const { values: flags } = parseArgs({
  options: { write: { type: "boolean" }, only: { type: "string" }, options: { type: "string", default: "" } },
});
if (flags.write && (flags.only || flags.options)) throw new Error("--write reports the whole run, with no options");
const OPTIMIZE = { passes: `affine-loop-optimize{${flags.options}}` };
const isChosen = (name) => new RegExp(flags.only ?? "").test(name);

/** The programs take turns in one process, twice over. Resolves to an outcome of each, with its least time. */
async function race(programs, repeat) {
  const outcomes = await executeAll([...programs, ...programs], { flags: CLANG_FLAGS, repeat });
  return programs.map((_, at) => ({
    ...outcomes[at],
    least: Math.min(...outcomes[at].seconds, ...outcomes[at + programs.length].seconds),
  }));
}

async function compare({ name, text }) {
  const [plain, whole] = [optimized(text), optimized(text, OPTIMIZE)];
  if (plain.output === whole.output) return { name, speedup: 1, steps: "" };
  const open = /@kernel\((.*?)\)(?: ->| \{)/.exec(text)?.[1].match(/\?x/g) ?? [];
  const call = { ...callOf(text), dims: open.map(() => 500) };
  const [before, after] = await race(
    [plain, whole].map(({ output }) => ({ text: output, call })),
    3,
  );
  if (difference(before, after)) throw new Error(`${name}: ${difference(before, after)}`);
  const steps = whole.decisions.flatMap((nest) => nest.steps ?? []).flatMap(({ step, taken }) => (taken ? step : []));
  const row = { name, speedup: before.least / after.least, steps: [...new Set(steps)].join(", ") };
  console.error(`${name}: ${row.speedup.toFixed(2)}× (${row.steps})`);
  return row;
}

async function suite(title, kernels) {
  const rows = [];
  for (const each of kernels.filter(({ name }) => isChosen(name))) rows.push(await compare(each));
  if (rows.length === 0) return [];
  const mean = geometricMean(rows.map(({ speedup }) => speedup));
  const changed = rows.filter(({ steps }) => steps !== "");
  const cells = changed.map(({ name, speedup, steps }) => [name, `${speedup.toFixed(2)}×`, steps]);
  const all = `**Geometric mean of all ${rows.length}**`;
  return [
    markdownTable(
      [title, "Over interchange", "Steps"],
      [...cells, [all, `${mean.toFixed(2)}×`, `${rows.length - changed.length} get the same code`]],
    ),
  ];
}

const [CHAINS, ROUNDS] = [12, 50_000_000];

/** Independent chains of products and of sums, in registers. */
function bareLoop(lanes) {
  const type = `vector<${lanes}xf64>`;
  const each = (line) => Array.from({ length: CHAINS }, (_, chain) => line(chain));
  const place = (chain) => `%A[${chain * lanes}] : memref<128xf64>, ${type}`;
  return `func.func @kernel(%A: memref<128xf64>, %x: f64) {
    %by = vector.broadcast %x : f64 to ${type}
    ${each((c) => `%s${c} = affine.vector_load ${place(c)}`).join("\n")}
    %r:${CHAINS} = affine.for %i = 0 to ${ROUNDS} iter_args(${each((c) => `%a${c} = %s${c}`)}) -> (${each(() => type)}) {
      ${each((c) => `%b${c} = arith.${c % 2 ? "addf" : "mulf"} %a${c}, %by : ${type}`).join("\n")}
      affine.yield ${each((c) => `%b${c}`)} : ${each(() => type)}
    }
    ${each((c) => `affine.vector_store %r#${c}, ${place(c)}`).join("\n")}
    return
  }`;
}

async function peak() {
  if (!isChosen("peak")) return [];
  const [size, widths] = [2048, [4, 8]];
  const shape = `${size}x${size}xf64`;
  const body = `for i 0 ${size} { for j 0 ${size} { for k 0 ${size} { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }`;
  const text = kernel({ A: shape, B: shape, C: shape }, body);
  const products = [undefined, hostTarget()].map((target) => optimized(text, { ...OPTIMIZE, target }).output);
  const loops = widths.map((lanes) => ({ text: bareLoop(lanes), call: { args: [1] } }));
  const [fixed, host, ...bare] = await race([...products.map((output) => ({ text: output, call: {} })), ...loops], 3);
  const most = Math.max(...bare.map(({ least }, at) => (CHAINS * ROUNDS * widths[at]) / least / 1e9));
  const rateOf = ({ least }) => {
    const rate = (2 * size ** 3) / least / 1e9;
    return `${rate.toFixed(1)} (${((100 * rate) / most).toFixed(0)}%)`;
  };
  return [
    `A bare loop of f64 products and sums runs at ${most.toFixed(1)} GFLOP/s. A matrix product of ${size} by ${size} ` +
      `runs at ${rateOf(fixed)} for the default machine, and at ${rateOf(host)} under \`--target host\`.`,
  ];
}

const parts = [
  ...(await peak()),
  ...(await suite("`pipelines` of the corpus", corpusFiles("pipelines"))),
  ...(await suite(
    "The regret suite",
    nests.map((nest) => ({ name: `${nest.name}, ${nest.element}`, text: textOf(nest) })),
  )),
  `${cpus()[0].model}, ${availableParallelism()} cores; \`clang ${CLANG_FLAGS.join(" ")}\`.`,
];
const report = await format(parts.join("\n\n"), { parser: "markdown" });
console.log(report);
if (flags.write) writeSection("benchmarks.md", "stages", report);
