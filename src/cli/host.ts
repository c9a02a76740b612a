/** This machine as a target file, from what Linux says of it. */
import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { reasonOf } from "../passes/rules.js";
import { UserError, type Source } from "../source.js";

const CACHES = "sys/devices/system/cpu/cpu0/cache";

/** The widest first. Linux calls NEON "asimd". */
const VECTOR_UNITS = [
  { feature: "avx512f", bytes: 64, registers: 32 },
  { feature: "avx", bytes: 32, registers: 16 },
  { feature: "sse2", bytes: 16, registers: 16 },
  { feature: "asimd", bytes: 16, registers: 32 },
];

/** `root` is the folder that holds `sys` and `proc`. */
export function hostTarget(root = "/"): Source {
  const processor = readAt(join(root, "proc/cpuinfo"), readText);
  const features = /^(?:flags|Features)\s*:(.*)/m.exec(processor)?.[1].split(/\s+/) ?? [];
  const unit = VECTOR_UNITS.find(({ feature }) => features.includes(feature));
  if (!unit) throw unreadable("its processor has none of SSE2, AVX, AVX-512 and NEON");
  const [first, second, third = second] = dataCaches(join(root, CACHES));
  if (second === undefined) throw unreadable(`'${join(root, CACHES)}' lists fewer than two data caches`);
  const parameters = {
    line_bytes: numberAt(join(first, "coherency_line_size"), /^(\d+)$/m),
    page_bytes: 1024 * numberAt(join(root, "proc/self/smaps"), /^KernelPageSize:\s*(\d+) kB/m),
    l1_bytes: cacheBytes(first),
    l2_bytes: cacheBytes(second),
    l3_bytes: cacheBytes(third),
    vector_bytes: unit.bytes,
    vector_registers: unit.registers,
    fused_multiply_add: Number(features.includes("fma") || features.includes("asimd")),
    cores: availableParallelism(),
  };
  const model = /^model name\s*: *(.+)/m.exec(processor)?.[1] ?? "A machine";
  const facts = Object.entries(parameters).map(([name, value]) => `parameter("${name}", ${value}).\n`);
  return { name: "<host>", text: `// ${model}, for loopwright --target.\n${facts.join("")}` };
}

/** The folder of each, nearest to the processor first. */
function dataCaches(folder: string): string[] {
  const level = (cache: string): number => numberAt(join(cache, "level"), /^(\d+)$/m);
  return readAt(folder, (path) => readdirSync(path))
    .filter((name) => name.startsWith("index"))
    .map((name) => join(folder, name))
    .filter((cache) => readAt(join(cache, "type"), readText).trim() !== "Instruction")
    .sort((a, b) => level(a) - level(b));
}

function cacheBytes(cache: string): number {
  return 1024 * numberAt(join(cache, "size"), /^(\d+)K$/m);
}

function numberAt(path: string, pattern: RegExp): number {
  const value = Number(pattern.exec(readAt(path, readText))?.[1]);
  if (value > 0) return value;
  throw unreadable(`'${path}' gives no usable number`);
}

function readText(path: string): string {
  return readFileSync(path, "utf8");
}

function readAt<T>(path: string, read: (path: string) => T): T {
  try {
    return read(path);
  } catch (error) {
    throw unreadable(`it needs Linux's '${path}': ${reasonOf(error)}`);
  }
}

function unreadable(reason: string): UserError {
  const remedy = `Write facts such as parameter("l1_bytes", 65536). in a file, and pass --target FILE.dl`;
  return new UserError(`cannot describe this machine: ${reason}. ${remedy}`);
}
