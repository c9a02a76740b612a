import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { COMMAND, loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";

const PASS = "-affine-loop-interchange";
const FILE = "examples/matmul.mlir";
const TEXT = readFileSync(FILE, "utf8");
const BAD = "func.func @f() {\n  affine.load %nothing[0] : memref<4xf32>\n  return\n}\n";
const REORDERED = /to 1000 \{\s+affine.for %arg4 = 0 to 1200 \{\s+affine.for %arg5 = 0 to 1100/;

for (const [index, args] of [
  [PASS, FILE],
  [FILE, `-${PASS}`],
  [PASS, "-"],
  [PASS],
  [PASS, PASS, "-allow-unregistered-dialect", "--verify-diagnostics", "-o", "-"],
  [PASS, "-mlir-disable-threading", "-verify-each=false", "-split-input-file=true", "--remarks=0"],
  ["-pass-pipeline=builtin.module(func.func(affine-loop-interchange))"],
  ["--pass-pipeline", "builtin.module(func.func(affine-loop-interchange{}, affine-loop-interchange))"],
].entries()) {
  sampled(index, 4)(`loopwright ${args.join(" ")} reorders the nest`, (t) => {
    const { status, stdout, stderr } = loopwright(args, { input: TEXT });
    t.deepEqual([status, stderr], [0, ""]);
    t.regex(stdout, REORDERED);
  });
}

test("with no pass, the nest stays", (t) => {
  t.regex(loopwright([FILE]).stdout, /to 1000 \{\s+affine.for %arg4 = 0 to 1100/);
});

for (const [index, [args, message]] of [
  [["-canonicalize", FILE], /no pass or flag named 'canonicalize'.*\| mlir-opt -canonicalize/],
  [["-affine-loop-interchang", FILE], /did you mean 'affine-loop-interchange'/],
  [["--preserve-sorce", FILE], /did you mean 'preserve-source'/],
  [[`${PASS}=speed=1`, FILE], /has no option 'speed'/],
  [["-pass-pipeline=builtin.module(", FILE], /at column 16/],
  [[PASS, "missing.mlir"], /cannot read 'missing.mlir': no such file/],
  [["-split-input-file=// --", FILE], /takes true, false or no value/],
  [["-mlir-print-debuginfo", FILE], /--preserve-source keeps locations/],
  [[PASS, "examples"], /cannot read 'examples'/],
  [[PASS, FILE, "-o", "missing/out.mlir"], /cannot write 'missing\/out.mlir'/],
  [[PASS, FILE, FILE], /too many arguments/],
].entries()) {
  sampled(index, 2)(`loopwright ${args.join(" ")} says what is wrong`, (t) => {
    const { status, stdout, stderr } = loopwright(args);
    t.deepEqual([status, stdout], [1, ""]);
    t.regex(stderr, /^loopwright: error: /);
    t.regex(stderr, message);
  });
}

test("bad input gets a position and a caret, and leaves the output file as it was", (t) => {
  const [fresh, old] = ["fresh.mlir", "old.mlir"].map((name) => join(temporaryFolder(t), name));
  writeFileSync(old, "precious");
  for (const path of [fresh, old]) {
    const { status, stderr } = loopwright([PASS, "-o", path], { input: BAD });
    t.is(status, 1);
    t.regex(stderr, /^<stdin>:2:15: error: .*%nothing.*\n {2}affine.load.*\n {14}\^\n$/);
  }
  t.false(existsSync(fresh));
  t.is(readFileSync(old, "utf8"), "precious");
});

slow("the output may be the input, behind a link, and keeps its mode", (t) => {
  const folder = temporaryFolder(t);
  const [file, link] = [join(folder, "a file.mlir"), join(folder, "link.mlir")];
  writeFileSync(file, TEXT);
  chmodSync(file, 0o600);
  symlinkSync(file, link);
  t.is(loopwright([PASS, link, `-o=${link}`]).status, 0);
  t.regex(readFileSync(file, "utf8"), REORDERED);
  t.is(statSync(file).mode & 0o777, 0o600);
  t.is(readdirSync(folder).length, 2);
});

test("a split file goes on after a failed chunk, with the lines of the whole file", (t) => {
  const { status, stdout, stderr } = loopwright([PASS, "-split-input-file"], {
    input: [TEXT, BAD, TEXT].join("// -----\n"),
  });
  t.is(status, 1);
  t.regex(stderr, new RegExp(`^<stdin>:${TEXT.split("\n").length + 2}:15: error`));
  t.deepEqual(
    stdout.split("// -----\n").map((chunk) => REORDERED.test(chunk)),
    [true, false, true],
  );
});

test("--preserve-source changes only the lines of the loops that moved", (t) => {
  const lines = TEXT.split("\n");
  const swapped = lines.with(3, lines[4].slice(2)).with(4, `  ${lines[3]}`).join("\n");
  const input = [TEXT, TEXT].join("// -----\n");
  t.is(
    loopwright([PASS, "--preserve-source", "-split-input-file"], { input }).stdout,
    [swapped, swapped].join("// -----\n"),
  );
});

let clean;

for (const [index, [variant, input]] of Object.entries({
  "CRLF line ends": TEXT.replaceAll("\n", "\r\n"),
  "a byte order mark": `\uFEFF${TEXT}`,
  tabs: TEXT.replaceAll("  ", "\t"),
  "a comment in Greek": `// πίνακες\n${TEXT}`,
  "a comment in Latin-1": Buffer.from(`// déjà vu\n${TEXT}`, "latin1"),
  "one line": TEXT.replace(/\/\/.*/, "").replaceAll("\n", " "),
}).entries()) {
  sampled(index, 6)(`a file with ${variant} gives the same output as a clean one`, (t) => {
    t.is(loopwright([PASS], { input }).stdout, (clean ??= loopwright([PASS, FILE]).stdout));
  });
}

test("--preserve-source refuses bytes that it could not give back", (t) => {
  const { status, stderr } = loopwright(["--preserve-source"], { input: Buffer.from(`// déjà vu\n${TEXT}`, "latin1") });
  t.is(status, 1);
  t.regex(stderr, /^<stdin>:1:5: error: .*UTF-8/);
});

test("linalg ops with no loops get a note on how to lower them", (t) => {
  const input = `func.func @f(%x: f32, %A: memref<4xf32>) {\n  linalg.fill ins(%x : f32) outs(%A : memref<4xf32>)\n  return\n}`;
  const { status, stderr } = loopwright([PASS], { input });
  t.is(status, 0);
  t.regex(stderr, /^<stdin>:2:3: note: .*-convert-linalg-to-affine-loops/);
});

slow("a closed pipe ends the run quietly", (t) => {
  const input = Array.from({ length: 500 }, (_, index) => TEXT.replace("@matmul", `@f${index}`)).join("");
  const { status, stderr } = spawnSync(
    "bash",
    ["-c", 'set -o pipefail; "$0" "$1" | head -1', process.execPath, COMMAND],
    { input, encoding: "utf8" },
  );
  t.deepEqual([status, stderr], [0, ""]);
});

slow("a closed pipe for messages loses no output", (t) => {
  const input = Array.from({ length: 1500 }, (_, index) => TEXT.replace("@matmul", `@f${index}`)).join("");
  const out = join(temporaryFolder(t), "out.mlir");
  const script = `set -o pipefail; "$0" "$1" ${PASS} --remarks -o "$2" 2>&1 | head -1`;
  t.is(spawnSync("bash", ["-c", script, process.execPath, COMMAND, out], { input }).status, 0);
  t.regex(readFileSync(out, "utf8"), /@f1499/);
});
