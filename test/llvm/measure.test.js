import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { OPERATIONS } from "./support/operations.js";
import { corpusPath, tool } from "./support/tools.js";

function measure(input, flags = [], env = {}) {
  const options = { input, env: { ...process.env, CC: "gcc", CFLAGS: "-O1", ...env } };
  const ending = loopwright(["measure", "--runs", "1", ...flags], options);
  return flags.includes("--json") ? { ...ending, ...JSON.parse(ending.stdout).functions[0] } : ending;
}

const M = "memref<?x?xf64>";
const columns = (body) => `
  func.func @kernel(%A: ${M}, %n: index) {
    affine.for %j = 0 to %n {
      affine.for %i = 0 to %n {
        %a = affine.load %A[%i, %j] : ${M}
        ${body}
        affine.store %b, %A[%i, %j] : ${M}
      }
    }
    return
  }`;
const SQUARE = columns("%b = arith.mulf %a, %a : f64");

test("a course file is answered in one command, and nothing is left behind", (t) => {
  const TMPDIR = join(temporaryFolder(t), "a b; $(false)");
  mkdirSync(TMPDIR);
  const env = { ...process.env, TMPDIR };
  const { status, stdout, stderr } = loopwright(["measure", corpusPath("course", "imperfect_nest.mlir")], { env });
  t.is(status, 0, stderr);
  t.regex(
    stdout,
    /source .* ±[^]*transformed .* ±[^]*^It (helped|hurt|is unclear).*\nThe results are the same, bit for bit/m,
  );
  t.regex(stderr, /running the source/);
  t.deepEqual(readdirSync(TMPDIR), []);
});

test("all six orders of a matrix product are ranked, and give the same results", (t) => {
  const text = readFileSync("examples/matmul.mlir", "utf8").replace(/1(\d)00/g, "2$1");
  const { rankings } = measure(text, ["--all-orders", "--json"], { CC: tool("clang") });
  const [{ orders, regret }] = rankings;
  t.deepEqual(orders.map(({ order }) => order.replaceAll(", ", "")).sort(), ["ijk", "ikj", "jik", "jki", "kij", "kji"]);
  t.like(orders[0], { rank: 1, isChosen: true });
  for (const { order, results } of orders) t.is(results, order === "i, j, k" ? "reference" : "same");
  t.is(regret, orders[0].seconds[0] / Math.min(...orders.map(({ seconds }) => seconds[0])));
});

test("an order that reverses a dependence is not among all orders", (t) => {
  const { rankings } = measure(readFileSync("examples/wavefront.mlir", "utf8"), ["--all-orders", "--json"]);
  t.like(rankings[0].orders, [{ isSource: true, isChosen: true }]);
  t.is(rankings[0].orders.length, 1);
});

test("a false promise shows as a difference in the results", (t) => {
  const rules = join(temporaryFolder(t), "promise.dl");
  writeFileSync(rules, 'pure("@previous").\n');
  const text = `${columns("%b = func.call @previous(%a) : (f64) -> f64")}
    memref.global "private" @cell : memref<f64> = dense<0.0>
    func.func private @previous(%x: f64) -> f64 {
      %cell = memref.get_global @cell : memref<f64>
      %old = memref.load %cell[] : memref<f64>
      memref.store %x, %cell[] : memref<f64>
      return %old : f64
    }`;
  const { status, stdout } = measure(text, ["--size", "8", "--rules", rules]);
  t.is(status, 1);
  t.regex(stdout, /The results DIFFER: element 1 of %A is [\d.]+ after the source/);
});

test("vectors, allocations, results and parallel loops are measured, on the threads asked for", (t) => {
  const { text } = OPERATIONS.find(({ name }) => name === "optimized forms");
  const nest =
    "affine.for %m = 0 to 40 { affine.for %i = 0 to 40 { affine.store %zero, %B[%i, %m] : memref<40x40xf32> } }";
  const rules = join(temporaryFolder(t), "swap.dl");
  writeFileSync(rules, 'charge("m", L, 1) :- loop_name(L, "m"), !innermost(L).\nweight("m", 0, 1).\n');
  const flags = ["--json", "--size", "21", "--rules", rules];
  const { status, stderr, transformed } = measure(text.replace("%copy =", `${nest}\n%copy =`), flags, {
    OMP_NUM_THREADS: "2",
  });
  t.is(status, 0, stderr);
  t.like(transformed, { threads: 2, results: "same" });
});

test("threads=N runs on N threads, whatever the environment says", (t) => {
  const flags = ["-affine-loop-optimize=threads=3", "--json", "--size", "50"];
  t.like(measure(SQUARE, flags, { OMP_NUM_THREADS: "1" }).transformed, { threads: 3, results: "same" });
});

test("loops that are raised are measured and ranked", (t) => {
  const text = readFileSync("examples/column-sums-scf.mlir", "utf8");
  const { transformed, rankings } = measure(text, ["-affine-loop-optimize", "--all-orders", "--json", "--size", "30"]);
  t.is(transformed.results, "same");
  t.deepEqual(
    rankings[0].orders.map(({ results }) => results),
    ["same", "same"],
  );
});

test("after enabling steps, the variant's orders are ranked, and the source stands apart", (t) => {
  const cell = "%t = memref.alloca() : memref<f64>\naffine.for %j";
  const text = columns(
    "affine.store %a, %t[] : memref<f64>\n%c = affine.load %t[] : memref<f64>\n%b = arith.mulf %c, %c : f64",
  );
  const flags = ["-affine-loop-optimize", "--all-orders", "--size", "30"];
  const [{ after, orders }] = measure(text.replace("affine.for %j", cell), [...flags, "--json"]).rankings;
  t.deepEqual(after, ["expand"]);
  t.like(orders, [
    { order: "i, j", isChosen: true, results: "same" },
    { order: "j, i", isChosen: false, isSource: false, results: "same" },
    { order: "j, i", isChosen: false, isSource: true, results: "reference" },
  ]);
  t.regex(measure(text.replace("affine.for %j", cell), flags).stdout, /2 legal orders after expand, and the source/);
});

test("a function with no effect is timed with volatile accesses", (t) => {
  t.regex(measure(SQUARE.replace("store %b", "store %a"), ["--size", "8"]).stdout, /made volatile/);
  t.notRegex(measure(SQUARE, ["--size", "8"]).stdout, /made volatile/);
});

test("a call that would never end is stopped at the time limit", (t) => {
  const endless = SQUARE.replace("affine.for %j", "affine.for %t = 0 to 1000000000000000 { $&").replace(
    "return",
    "} return",
  );
  const { status, stdout } = measure(endless, ["--size", "8", "--time-limit", "0.05", "--all-orders"]);
  t.is(status, 0);
  t.regex(stdout, /source +over 0.05 s[^]*not compared.*--time-limit/);
});

test("a crash, a missing function and a bad flag for the compiler are each reported", (t) => {
  const assertion = '%t = arith.cmpf une, %a, %a : f64\ncf.assert %t, "no NaN"\n%b = arith.negf %a : f64';
  const crash = measure(columns(assertion), ["--size", "8", "--all-orders"]);
  t.regex(
    crash.stderr,
    /^<stdin>:2:3: error: the source of @kernel stopped with SIGABRT \(it ran with --size A=8x8,n=8\)\n +no NaN/m,
  );
  const external = `${SQUARE.replace("return", "func.call @elsewhere() : () -> ()\nreturn")} func.func private @elsewhere()`;
  t.regex(measure(external).stderr, /cannot build the function[^]*elsewhere/);
  t.regex(measure(SQUARE, [], { CFLAGS: "-fno-such-flag" }).stderr, /cannot compile C[^]*such-flag/);
});

test("two versions that are the same C are called so", (t) => {
  const text = `func.func @kernel(%A: memref<?xf64>, %n: index, %x: f64) {
    %zero = arith.constant 0 : index
    %one = arith.constant 1 : index
    scf.for %i = %zero to %n step %one {
      memref.store %x, %A[%i] : memref<?xf64>
    }
    return
  }`;
  t.regex(measure(text, ["-affine-raise"]).stdout, /both versions are the same C/);
  t.deepEqual(measure(text, ["-affine-raise", "--json"]).verdict, { kind: "unclear", speedup: 1, isSame: true });
});

test("equal bits are not promised through LLVM where fastmath flags allow others", (t) => {
  const text = columns(
    "%p = arith.mulf %a, %a fastmath<contract> : f64\n%b = arith.addf %p, %a fastmath<contract> : f64",
  );
  t.regex(measure(text, ["--size", "8"]).stdout, /the same, bit for bit.\nThe C ignores fastmath flags/);
  t.notRegex(measure(SQUARE, ["--size", "8"]).stdout, /fastmath/);
});
