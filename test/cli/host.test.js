import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join } from "node:path";
import test from "ava";
import { hostTarget } from "#dist/cli/host.js";
import { optimize } from "#dist/index.js";
import { loopwright, temporaryFolder } from "../support/command.js";
import { kernel } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const FILE = "examples/matmul.mlir";
const CACHE = "sys/devices/system/cpu/cpu0/cache";

const cache = (index, level, type, size) =>
  Object.entries({ level, type, size, coherency_line_size: 128 }).map(([name, value]) => [
    `${CACHE}/index${index}/${name}`,
    `${value}\n`,
  ]);

const LINUX = Object.fromEntries([
  ["proc/cpuinfo", "model name\t: Some CPU\nflags\t\t: fpu sse2 avx avx2\n"],
  ["proc/self/smaps", "Size:      132 kB\nKernelPageSize:       16 kB\n"],
  [`${CACHE}/uevent`, ""],
  ...cache(0, 1, "Instruction", "32K"),
  ...cache(1, 1, "Data", "48K"),
  ...cache(2, 2, "Unified", "1280K"),
]);

function folderOf(t, files) {
  const root = temporaryFolder(t);
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
  return root;
}

function factsOf(t, changes) {
  const { text } = hostTarget(folderOf(t, { ...LINUX, ...changes }));
  return Object.fromEntries([...text.matchAll(/^parameter\("(\w+)", (\d+)\)\.$/gm)].map(([, name, n]) => [name, +n]));
}

test("the host's facts are what Linux lists", (t) => {
  t.deepEqual(factsOf(t, Object.fromEntries(cache(3, 3, "Unified", "30720K"))), {
    fused_multiply_add: 0,
    line_bytes: 128,
    page_bytes: 16384,
    l1_bytes: 48 * 1024,
    l2_bytes: 1280 * 1024,
    l3_bytes: 30720 * 1024,
    vector_bytes: 32,
    vector_registers: 16,
    cores: availableParallelism(),
  });
});

test("with no third cache, the second is the last", (t) => {
  t.is(factsOf(t, {}).l3_bytes, 1280 * 1024);
});

for (const [line, bytes, registers] of [
  ["flags : sse2 avx avx512f", 64, 32],
  ["flags : sse2 avx_like", 16, 16],
  ["Features\t: fp asimd", 16, 32],
]) {
  test(`'${line}' has ${registers} registers of ${bytes} bytes`, (t) => {
    t.like(factsOf(t, { "proc/cpuinfo": line }), { vector_bytes: bytes, vector_registers: registers });
  });
}

for (const [name, files, reason] of [
  ["another system", {}, /needs Linux's '.*cpuinfo'/],
  ["an unknown processor", { ...LINUX, "proc/cpuinfo": "isa : rv64gc" }, /none of SSE2/],
  ["a cache of no size", { ...LINUX, [`${CACHE}/index1/size`]: "0K\n" }, /size' gives no usable number/],
  ["one cache", { ...LINUX, [`${CACHE}/index2/type`]: "Instruction\n" }, /fewer than two/],
]) {
  test(`${name} is an error that names the way out`, (t) => {
    const { message } = t.throws(() => hostTarget(folderOf(t, files)));
    t.regex(message, reason);
    t.regex(message, /--target FILE.dl/);
  });
}

slow("--target host is the file that 'host' prints, or fails as it does", (t) => {
  const host = loopwright(["host"]);
  const ask = (target) => loopwright(["query", FILE, "parameter(Name, N)", "--target", target]);
  const saved = join(folderOf(t, { "saved.dl": host.stdout }), "saved.dl");
  t.like(ask("host"), { status: host.status, stderr: host.stderr, stdout: host.status ? "" : ask(saved).stdout });
});

slow("--rules overrules the target, and --set both", (t) => {
  const cwd = folderOf(t, { "target.dl": 'parameter("cores", 3).', "own.dl": 'parameter("cores", 5).' });
  const cores = (...flags) => loopwright(["rules", "cores", ...flags, "--target", "target.dl"], { cwd }).stdout;
  t.regex(cores(), /cores +3 +target.dl:1/);
  t.regex(cores("--rules", "own.dl"), /cores +5 /);
  t.regex(cores("--set", "cores=7", "--rules", "own.dl"), /cores +7 /);
});

slow("the command and the library decide for the target", (t) => {
  // Four columns fill two vectors only if those are short.
  const text = 'parameter("vector_bytes", 16).';
  const input = kernel(
    { A: "900x600xf64", B: "600x4xf64", C: "900x4xf64" },
    "for i 0 900 { for j 0 4 { for k 0 600 { C[i, j] = A[i, k] B[k, j] C[i, j]; }}}",
  );
  const cwd = folderOf(t, { "narrow.dl": text });
  const { output } = optimize(input, { target: { name: "narrow.dl", text } });
  t.not(output, optimize(input).output);
  t.is(loopwright(["-affine-loop-interchange", "--target=narrow.dl"], { cwd, input }).stdout, output);
});

test("mistakes in a target are reported", (t) => {
  t.regex(loopwright(["explain", FILE, "--target", "native"]).stderr, /takes 'host' or a file.*no 'native'/);
  const target = { name: "bad.dl", text: 'parameter("vector_registers", 0).' };
  const [{ message, location }] = optimize(readFileSync(FILE, "utf8"), { target }).diagnostics;
  t.regex(message, /at least 1/);
  t.is(location.file, "bad.dl");
});
