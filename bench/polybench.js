/** How fast PolyBench runs after Loopwright and its peers. docs/benchmarks.md has the method and the flags. */
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { basename, resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { corpusFiles, runTool } from "../test/llvm/support/tools.js";
import { chartOf } from "./support/chart.js";
import { build, CLANG_FLAGS } from "./support/programs.js";
import { tableOf } from "./support/table.js";
import { Timer } from "./support/timer.js";

const DOC = new URL("../docs/benchmarks.md", import.meta.url);
const CHART = new URL("../docs/polybench.svg", import.meta.url);

const mllvm = (...options) => options.flatMap((option) => ["-mllvm", `-polly${option}`]);

/** Neither is always the faster. Only in the second does Polly recognize matrix products, and pack their operands. */
const polly = (...more) => [
  { clang: [...mllvm("", "-vectorizer=stripmine"), ...more] },
  { clang: [...mllvm("", "-position=early"), ...more], symbolicRows: true },
];

/**
 * - `passes`, `target`, `set`, `rules`: Loopwright's pipeline and flags. Such a column must give the base's results;
 * - `mlirOpt`: flags of mlir-opt;
 * - `informed`: sizes are constants, and buffers are declared not to overlap;
 * - `variants`: the fastest counts. Each has more flags for `clang`, and may ask for `symbolicRows`;
 * - `threads`: how many OpenMP threads run;
 * - `optional`: runs only when `--columns` names it.
 */
const COLUMNS = {
  base: { title: "Untransformed" },
  ours: { title: "Loopwright", passes: "affine-loop-optimize" },
  "ours-par": { title: "Loopwright, 2 threads", passes: "affine-loop-optimize{threads=2}", threads: 2 },
  interchange: { title: "Interchange alone", passes: "affine-loop-interchange" },
  "mlir-opt": {
    title: "mlir-opt",
    mlirOpt: ["-affine-loop-fusion", "-affine-loop-tile=tile-size=32", "-affine-scalrep"],
  },
  polly: { title: "Polly", informed: true, variants: polly() },
  "polly-par": {
    title: "Polly, 2 threads",
    informed: true,
    variants: polly(...mllvm("-parallel", "-omp-backend=LLVM"), "-lomp"),
    threads: 2,
    optional: true,
  },
  informed: { title: "Untransformed, informed", informed: true, optional: true },
};

const TRIAL_FLAGS = ["passes", "set", "rules", "target", "threads"];

const list = (text) => text.split(",");
const repeated = (value, earlier = []) => [...earlier, value];

function count(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It takes a whole number, 1 or more.");
}

const command = new Command("npm run bench --")
  .option("--kernels <a,b>", "only these kernels", list)
  .option("--columns <a,b>", `only these of ${Object.keys(COLUMNS).join(", ")}; base always runs`, list)
  .option("--passes <PIPELINE>", "add a trial column, which is 'ours' but for this flag and the next four")
  .option("--set <NAME=VALUE>", "may be repeated", repeated)
  .option("--rules <FILE.dl>", "may be repeated", repeated)
  .option("--target <host|FILE.dl>")
  .option("--threads <N>", "run parallel loops on this many threads", count)
  .option("--beside <DIR>", "also time `ours` as the build in this folder makes it, and print the ratios")
  .option("--keep <DIR>", "keep each program's MLIR and assembly here")
  .option("--reuse", "take times and results of byte-identical programs from earlier runs")
  .addOption(new Option("--write", "write the docs").conflicts(["reuse", "kernels", ...TRIAL_FLAGS]))
  .parse();
const flags = command.opts();

function chosen(kind, names, known) {
  const unknown = names.find((name) => !known.includes(name));
  if (unknown !== undefined) command.error(`error: no ${kind} is named '${unknown}'; there are ${known.join(", ")}`);
  return [...new Set(names)];
}

function chosenKernels() {
  const all = new Map(corpusFiles("polybench").map((file) => [basename(file.name, ".mlir"), file]));
  const known = [...all.keys()];
  return chosen("kernel", flags.kernels ?? known, known).map((name) => ({ ...all.get(name), name }));
}

function chosenColumns() {
  const known = Object.keys(COLUMNS);
  const changes = TRIAL_FLAGS.filter((name) => name in flags).map((name) => [name, flags[name]]);
  const trial = changes.length > 0 && {
    ...COLUMNS.ours,
    ...Object.fromEntries(changes),
    name: "trial",
    title: "Trial",
  };
  const names = flags.columns ?? (trial ? [] : known.filter((name) => !COLUMNS[name].optional));
  const columns = chosen("column", ["base", ...names], known).map((name) => ({ ...COLUMNS[name], name }));
  return trial ? [...columns, trial] : columns;
}

/** A peer may fail. The base and Loopwright may not. */
async function attempt(kernel, column, action) {
  try {
    return await action();
  } catch (cause) {
    const message = `${kernel.name}, ${column.name}: ${cause.message}`;
    if (column.name === "base" || column.passes) throw new Error(message, { cause });
    console.error(message);
    return undefined;
  }
}

/** For each column, its programs. Each is added to `built` too, to be disposed of. */
async function buildRow(kernel, columns, built) {
  console.error(`compiling ${kernel.name}`);
  const row = columns.map(() => []);
  for (const [index, column] of columns.entries()) {
    for (const variant of (column.variants ?? [{}]).keys()) {
      const program = await attempt(kernel, column, () => build(kernel, column, variant, flags.keep));
      if (!program) continue;
      built.push(program);
      row[index].push(program);
    }
  }
  return row;
}

/** `{name, finite, cells}`. A cell is `{seconds, differs, unchanged}`, or undefined where the tool failed. */
async function timeRow(kernel, columns, programs, timer) {
  const cells = [];
  let base;
  for (const [index, column] of columns.entries()) {
    const tries = [];
    for (const program of programs[index]) {
      const timing = await attempt(kernel, column, () => timer.time(program));
      if (!timing) continue;
      base ??= timing;
      const differs = timing.digest !== base.digest;
      tries.push({ seconds: timing.seconds, differs, unchanged: index > 0 && timing === base });
      console.error(`${program.name}: ${timing.seconds.toPrecision(3)} s${differs ? ", with other results" : ""}`);
    }
    cells.push(tries.sort((a, b) => a.differs - b.differs || a.seconds - b.seconds)[0]);
  }
  return { name: kernel.name, finite: base.finite, cells };
}

async function measure(kernels, columns, timer) {
  const [built, programs, rows] = [[], [], []];
  try {
    for (const kernel of kernels) programs.push(await buildRow(kernel, columns, built));
    for (const [index, kernel] of kernels.entries()) rows.push(await timeRow(kernel, columns, programs[index], timer));
    return rows;
  } finally {
    await Promise.all(built.map((program) => program.dispose()));
  }
}

/** The other build's column is the last. Above 1, this build's code is the faster. */
function besideLines(rows, ours) {
  const ratios = rows.map(({ cells }) => cells.at(-1).seconds / cells[ours].seconds);
  const mean = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  const lines = rows.map(
    ({ name, cells }, at) => `${name.padEnd(16)} ${ratios[at].toFixed(2)}${cells.at(-1).differs ? " !" : ""}`,
  );
  return [`Speed against ${flags.beside}:`, ...lines, `${"geometric mean".padEnd(16)} ${mean.toFixed(3)}`].join("\n");
}

async function main() {
  const [kernels, columns] = [chosenKernels(), chosenColumns()];
  const load = loadavg()[0].toFixed(1);
  const clang = /clang version [\d.]+/.exec(await runTool("clang", ["--version"]))[0];
  const timer = new Timer({ reuse: flags.reuse });
  const other = flags.beside && {
    ...COLUMNS.ours,
    name: "beside",
    command: resolve(flags.beside, "dist/cli/loopwright.cjs"),
  };
  if (other && !columns.some(({ name }) => name === "ours")) throw new Error("--beside needs the column 'ours'");
  const timed = await measure(kernels, other ? [...columns, other] : columns, timer);
  const rows = timed.map((row) => ({ ...row, cells: row.cells.slice(0, columns.length) }));
  const report = await tableOf(columns, rows, [
    timer.summary(),
    `\`${["npm run bench --", ...process.argv.slice(2)].join(" ").replace(/ --beside[ =]\S+/, "")}\` on ${cpus()[0].model}, ` +
      `${availableParallelism()} cores, load ${load} at the start; ${clang}, \`${CLANG_FLAGS.join(" ")}\`.`,
  ]);
  console.log(report);
  if (other)
    console.log(
      besideLines(
        timed,
        columns.findIndex(({ name }) => name === "ours"),
      ),
    );
  const wrong = rows.filter(({ cells }) => cells.some((cell, index) => columns[index].passes && cell.differs));
  if (wrong.length > 0)
    throw new Error(`Loopwright changed the results of ${wrong.map(({ name }) => name).join(", ")}`);
  if (flags.keep) writeFileSync(`${flags.keep}/polybench.svg`, chartOf(columns, rows));
  if (!flags.write) return;
  writeFileSync(CHART, chartOf(columns, rows));
  const section = `\n![Speedup of each kernel, as in the table below](polybench.svg)\n\n${report}\n`;
  writeFileSync(
    DOC,
    readFileSync(DOC, "utf8").replace(/(?<=<!-- table -->\n).*?(?=<!-- end -->)/s, () => section),
  );
}

await main().catch((error) => command.error(`error: ${error.message}`));
