/** How fast kernels run after Loopwright and its peers. docs/benchmarks.md has the method and the flags. */
import { writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg } from "node:os";
import { resolve } from "node:path";
import { Command, InvalidArgumentError, Option } from "commander";
import { runTool } from "../test/llvm/support/tools.js";
import { COLUMNS, SUITES } from "./suites.js";
import { chartOf } from "./support/chart.js";
import { DOCS, writeSection } from "./support/docs.js";
import { Builder, CLANG_FLAGS } from "./support/programs.js";
import { geometricMean, tableOf } from "./support/table.js";
import { Timer } from "./support/timer.js";

const PYTHON = process.env.LOOPWRIGHT_JAX_PYTHON;

/** Inexact results that are further off than this share of a buffer's largest value count as other results. */
const TOLERANCE = 1e-3;

const TRIAL_FLAGS = ["passes", "set", "rules", "target", "threads"];

const list = (text) => text.split(",");
const repeated = (value, earlier = []) => [...earlier, value];

function count(text) {
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw new InvalidArgumentError("It takes a whole number, 1 or more.");
}

const command = new Command("npm run bench --")
  .option("--suite <a,b>", `these of ${Object.keys(SUITES).join(", ")}; by default beyond, or those of --kernels`, list)
  .option("--kernels <a,b>", "only these kernels", list)
  .option("--columns <a,b>", `only these of ${Object.keys(COLUMNS).join(", ")}; base always runs`, list)
  .option("--passes <PIPELINE>", "add a trial column, which is 'ours' but for this flag and the next four")
  .option("--set <NAME=VALUE>", "may be repeated", repeated)
  .option("--rules <FILE.dl>", "may be repeated", repeated)
  .option("--target <host|FILE.dl>")
  .option("--threads <N>", "run parallel loops on this many threads", count)
  .option("--rounds <N>", "let the programs of a kernel take so many turns", count)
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

function chosenSuites() {
  const known = Object.keys(SUITES);
  const names = chosen("suite", flags.suite ?? (flags.kernels ? known : ["beyond"]), known);
  const suites = names.map((name) => ({ ...SUITES[name], name, kernels: SUITES[name].kernels() }));
  const all = suites.flatMap(({ kernels }) => kernels.map(({ name }) => name));
  const wanted = chosen("kernel", flags.kernels ?? all, all);
  return suites
    .map((suite) => ({ ...suite, kernels: suite.kernels.filter(({ name }) => wanted.includes(name)) }))
    .filter(({ kernels }) => kernels.length > 0)
    .map((suite) => ({ ...suite, columns: chosenColumns(suite) }));
}

function chosenColumns(suite) {
  const changes = TRIAL_FLAGS.filter((name) => name in flags).map((name) => [name, flags[name]]);
  const trial = changes.length > 0 && {
    ...COLUMNS.ours,
    ...Object.fromEntries(changes),
    inexact: /fast-math|reassociate/.test(flags.passes ?? ""),
    name: "trial",
    title: "Trial",
  };
  const names = chosen("column", ["base", ...(flags.columns ?? (trial ? [] : suite.columns))], Object.keys(COLUMNS));
  if (names.includes("xla") && !PYTHON) {
    const problem = "XLA needs LOOPWRIGHT_JAX_PYTHON, the path of a Python that has jax";
    if (flags.columns || flags.write) command.error(`error: ${problem}`);
    console.error(`${problem}; its column is left out`);
  }
  if (flags.beside && !names.includes("ours")) command.error("error: --beside needs the column 'ours'");
  const columns = names
    .filter((name) => (name === "xla" ? PYTHON : name !== "openblas" || suite.columns.includes(name)))
    .map((name) => ({ ...COLUMNS[name], name }));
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

/** For each kernel and column, its programs. They are compiled on all cores. */
async function buildAll(kernels, columns, builder) {
  const built = kernels.map(() => columns.map(() => []));
  const jobs = kernels.flatMap((kernel, row) =>
    columns.flatMap((column, index) =>
      column.xla
        ? []
        : (column.variants ?? [{}]).map((_, variant) => ({ kernel, column, variant, programs: built[row][index] })),
    ),
  );
  async function work() {
    for (let job; (job = jobs.shift());) {
      const { kernel, column, variant, programs } = job;
      if (column.name === "base") console.error(`compiling ${kernel.name}`);
      const program = await attempt(kernel, column, () => builder.build(kernel, column, variant));
      if (program) programs.push(program);
    }
  }
  await Promise.all(Array.from({ length: availableParallelism() }, work));
  return built;
}

/** The greatest distance between samples, as a share of the largest in their buffer. A null is infinite or NaN. */
function errorOf(expected, actual) {
  const errors = expected.samples.flatMap((values, buffer) => {
    const largest = Math.max(...values.map(Math.abs)) || 1;
    return actual.samples[buffer].map((value, at) =>
      (value === null) === (values[at] === null) ? Math.abs(value - values[at]) / largest : Infinity,
    );
  });
  return errors.reduce((a, b) => Math.max(a, b), 0);
}

/** `{name, finite, cells}`. A cell is `{seconds, differs, unchanged, error}`, or undefined where the tool failed. */
async function timeRow(kernel, columns, programs, timer, rounds) {
  const timings = new Map();
  for (let round = 0; round < rounds; round++) {
    for (const [index, column] of columns.entries()) {
      for (const program of programs[index]) {
        const timing = await attempt(kernel, column, () => timer.time(program, round));
        if (timing) console.error(`${program.name}: ${timing.seconds.toPrecision(3)} s`);
        timings.set(program, timing);
      }
    }
  }
  const base = timings.get(programs[0][0]);
  const cells = columns.map(({ inexact }, index) => {
    const tries = programs[index].flatMap((program) => {
      const timing = timings.get(program);
      if (!timing) return [];
      const error = errorOf(base, timing);
      const differs = inexact
        ? error > TOLERANCE || timing.digests.length > 1
        : timing.digests.join() !== base.digests.join();
      return { seconds: timing.seconds, differs, error, unchanged: index > 0 && timing === base };
    });
    return tries.sort((a, b) => a.differs - b.differs || a.seconds - b.seconds)[0];
  });
  return { name: kernel.name, finite: base.finite, cells };
}

async function measure({ kernels, rounds = 1 }, columns, timer) {
  const [builder, rows] = [new Builder({ keep: flags.keep }), []];
  try {
    const programs = await buildAll(kernels, columns, builder);
    for (const [index, kernel] of kernels.entries())
      rows.push(await timeRow(kernel, columns, programs[index], timer, flags.rounds ?? rounds));
  } finally {
    builder.dispose();
  }
  const xla = columns.findIndex((column) => column.xla);
  if (xla < 0) return rows;
  console.error("running XLA");
  const names = rows.map(({ name }) => name);
  const seconds = await attempt({ name: "all" }, columns[xla], () => timer.timeXla(PYTHON, names));
  for (const { name, cells } of rows) cells[xla] = seconds && (name in seconds ? { seconds: seconds[name] } : null);
  return rows;
}

/** The other build's column is the last. Above 1, this build's code is the faster. */
function besideLines(rows, ours) {
  const ratios = rows.map(({ cells }) => cells.at(-1).seconds / cells[ours].seconds);
  const lines = rows.map(
    ({ name, cells }, at) => `${name.padEnd(24)} ${ratios[at].toFixed(2)}${cells.at(-1).differs ? " !" : ""}`,
  );
  const mean = `${"geometric mean".padEnd(24)} ${geometricMean(ratios).toFixed(3)}`;
  return [`Speed against ${flags.beside}:`, ...lines, mean].join("\n");
}

function writeDocs({ name, title, columns, hasChart }, rows, report) {
  if (hasChart) writeFileSync(new URL(`${name}.svg`, DOCS), chartOf(title, columns, rows));
  const chart = hasChart ? `![Speedup of each kernel, as in the table below](${name}.svg)\n\n` : "";
  writeSection("benchmarks.md", name, `${chart}${report}`);
}

async function runSuite(suite, machine) {
  const { name, title, columns, seconds } = suite;
  const timer = new Timer({ reuse: flags.reuse, seconds });
  const other = flags.beside && {
    ...COLUMNS.ours,
    name: "beside",
    command: resolve(flags.beside, "dist/cli/loopwright.cjs"),
  };
  const timed = await measure(suite, other ? [...columns, other] : columns, timer);
  const rows = timed.map((row) => ({ ...row, cells: row.cells.slice(0, columns.length) }));
  const report = await tableOf(suite, columns, rows, [timer.summary(), machine]);
  console.log(report);
  const ours = columns.findIndex((column) => column.name === "ours");
  if (other) console.log(besideLines(timed, ours));
  const wrong = rows.filter(({ cells }) => cells.some((cell, index) => columns[index].passes && cell.differs));
  if (wrong.length > 0) throw new Error(`Loopwright changed the results of ${wrong.map((row) => row.name).join(", ")}`);
  if (flags.keep) writeFileSync(`${flags.keep}/${name}.svg`, chartOf(title, columns, rows));
  if (flags.write) writeDocs(suite, rows, report);
}

async function main() {
  const suites = chosenSuites();
  const clang = /clang version [\d.]+/.exec(await runTool("clang", ["--version"]))[0];
  const machine =
    `\`${["npm run bench --", ...process.argv.slice(2)].join(" ").replace(/ --beside[ =]\S+/, "")}\` on ${cpus()[0].model}, ` +
    `${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)} at the start; ${clang}, \`${CLANG_FLAGS.join(" ")}\`.`;
  for (const suite of suites) await runSuite(suite, machine);
}

await main().catch((error) => command.error(`error: ${error.message}`));
