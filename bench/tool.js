/** How long Loopwright itself takes, as ratios to mlir-opt in the same run. docs/tool-speed.md has the method. */
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { format } from "prettier";
import { corpusPath, tool } from "../test/llvm/support/tools.js";
import { writeSection } from "./support/docs.js";
import { deepNest, differentNests, wideNest } from "./support/tool-inputs.js";

const COMMAND = fileURLToPath(new URL("../dist/cli/loopwright.cjs", import.meta.url));

const { values: flags } = parseArgs({
  options: { write: { type: "boolean" }, rounds: { type: "string", default: "5" } },
});
const rounds = Number(flags.rounds);
if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a whole number, 1 or more");

/** Seconds of wall and CPU time from bash, which has milliseconds, and peak megabytes from GNU time. */
function measure(command) {
  const script = 'TIMEFORMAT="%3R %3U %3S"; time command time -f %M "$@"';
  const { status, stderr, error } = spawnSync("bash", ["-c", script, "bash", ...command], {
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, LC_ALL: "C" },
    stdio: ["ignore", "ignore", "pipe"],
    encoding: "utf8",
  });
  if (status !== 0) throw new Error(`${command.join(" ")} failed: ${error ?? stderr}`);
  const [kilobytes, wall, user, system] = stderr.trim().split(/\s+/).slice(-4).map(Number);
  return { wall, cpu: user + system, memory: (kilobytes * 1024) / 1e6 };
}

/** Runs the commands in turn, again and again, so that a busy moment slows both. Gives each one's medians. */
function compare(commands, times) {
  const samples = Array.from({ length: times }, () => commands.map(measure));
  const median = (index, field) => samples.map((round) => round[index][field]).sort((a, b) => a - b)[times >> 1];
  return commands.map((_, index) => ({
    wall: median(index, "wall"),
    cpu: median(index, "cpu"),
    memory: median(index, "memory"),
  }));
}

function casesIn(folder) {
  const saved = (name, text) => {
    writeFileSync(join(folder, name), text);
    return join(folder, name);
  };
  const ours = (file) => [process.execPath, COMMAND, "-affine-loop-interchange", file];
  const theirs = (file) => [tool("mlir-opt"), "-affine-parallelize", file];
  const sameFile = (file) => ({ against: "mlir-opt", commands: [ours(file), theirs(file)] });
  const startUp = (file) => ({ against: "mlir-opt, empty file", commands: [ours(file), theirs(saved("empty", ""))] });
  const decode = corpusPath("wild/buddy-mlir/examples__BuddyDeepSeekR1__subgraph0_decode_linalg.mlir");
  const many = saved("many", differentNests(2000));
  const lowered = join(folder, "lowered");
  const lowering = [
    "-convert-elementwise-to-linalg",
    "-one-shot-bufferize=bufferize-function-boundaries",
    "-convert-linalg-to-affine-loops",
  ];
  execFileSync(tool("mlir-opt"), [...lowering, decode, "-o", lowered]);
  return [
    {
      name: "`matmul_ijk.mlir`",
      ...sameFile(corpusPath("course/matmul_ijk.mlir")),
      most: 4,
      megabytes: 150,
      repeat: 5,
    },
    { name: "`decode_linalg.mlir`", ...sameFile(decode), most: 6 },
    { name: "2,000 different nests", ...sameFile(many), most: 12 },
    {
      name: "20,000 different nests",
      against: "Loopwright, 2,000 nests",
      commands: [ours(saved("more", differentNests(20_000))), ours(many)],
      most: 12,
      growth: true,
      repeat: 0.2,
    },
    { name: "A nest of depth 10", ...startUp(saved("deep", deepNest(10))), most: 30 },
    { name: "A nest of 200 accesses", ...startUp(saved("wide", wideNest(200))), most: 30 },
    {
      name: "`decode_linalg.mlir`, lowered and optimized",
      against: "mlir-opt's fusion",
      commands: [
        [process.execPath, COMMAND, "-affine-loop-optimize", lowered],
        [tool("mlir-opt"), "-affine-loop-fusion", "-affine-scalrep", lowered],
      ],
      most: 1,
    },
  ];
}

function rowOf({ name, against, commands, most, megabytes = Infinity, growth = false, repeat = 1 }) {
  console.error(`measuring: ${name}`);
  const [ours, base] = compare(commands, Math.ceil(rounds * repeat));
  const ratio = (field) => ours[field] / base[field];
  const cell = (field, digits) =>
    `${ours[field].toFixed(digits)} / ${base[field].toFixed(digits)} = ${ratio(field).toFixed(ratio(field) < 1 ? 2 : 1)}×`;
  const met = ratio("wall") <= most && ours.memory < megabytes && (!growth || ratio("memory") <= most);
  const goal = `${most}× wall${growth ? " and memory" : ""}${megabytes < Infinity ? `, ${megabytes} MB` : ""}`;
  return [name, against, cell("wall", 3), cell("cpu", 3), cell("memory", 0), goal, met ? "yes" : "no"];
}

const load = loadavg()[0].toFixed(1);
const folder = mkdtempSync(join(tmpdir(), "loopwright-bench-"));
try {
  const head = ["Input", "Against", "Wall, s", "CPU, s", "Memory, MB", "Goal", "Met"];
  const table = [head, head.map(() => "-"), ...casesIn(folder).map(rowOf)].map((row) => `| ${row.join(" | ")} |`);
  const machine = `${cpus()[0].model}, ${availableParallelism()} cores, load ${load} at the start; Node ${process.version}.`;
  const report = await format(`${table.join("\n")}\n\n${machine}`, { parser: "markdown" });
  console.log(report);
  if (flags.write) writeSection("tool-speed.md", "table", report);
} finally {
  rmSync(folder, { recursive: true });
}
