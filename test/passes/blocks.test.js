import test from "ava";
import { optimize, schedule } from "#dist/index.js";
import { changeInResults, checkTransform } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { long, sampled, scaled, slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

const SQUARE = "?x?xf64";
const MATRICES = { n: "index", A: SQUARE, B: SQUARE, C: SQUARE };
const SMALL = "tile-size=4 jam-factor=2 vector-width=2";

/** The steps taken and the output, once that has given the source's bits at each size. */
function checked(t, text, options, sizes, more = {}) {
  const { output, decisions } = optimized(text, { passes: `affine-loop-optimize{${options}}`, ...more });
  const dimensions = text.split("\n")[0].split("?").length - 1;
  for (const n of sizes) {
    const call = { args: [`${n}`], dims: Array(dimensions).fill(n + 1) };
    t.is(changeInResults(text, output, call), undefined, `n = ${n}`);
  }
  const steps = decisions.flatMap((nest) => nest.steps ?? []);
  return { taken: steps.flatMap(({ step, taken }) => (taken ? step : [])), steps, output };
}

const update = "A[i, j] = A[i, k] A[k, j] A[i, j];";
const KERNELS = {
  product: "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }",
  "triangular product": "for i 0 n { for j 0 (i + 1) { for k 0 n { C[i, j] = A[i, k] B[j, k] C[i, j]; } } }",
  "product in place": "for i 0 n { for j 0 n { for k (i + 1) n { B[i, j] = A[k, i] B[k, j] B[i, j]; } } }",
  factorization: `for i 0 n { for j 0 (i) { for k 0 (j) { ${update} } A[i, j] = A[i, j] A[j, j]; } for j (i) n { for k 0 (i) { ${update} } } }`,
  "row sums": "for i 0 n { for j 0 n { C[0, i] = A[i, j] B[0, j] C[0, i]; } }",
  "sweep along rows": "for i 0 n { for j 1 n { A[i, j] = A[i, j - 1] B[i, j] A[i, j]; } }",
  "sweep back along rows": "for i 0 n { for j 1 n { A[i, n - 1 - j] = A[i, n - j] B[i, n - j] C[i, j]; } }",
  transpose: "for i 0 n { for j 0 n { A[i, j] = B[j, i]; } }",
  "relaxation in place": "for i 1 n { for j 1 n { A[i, j] = A[i - 1, j + 1] A[i, j - 1] A[i + 1, j]; } }",
};

for (const [index, [name, body]] of Object.entries(KERNELS).entries()) {
  sampled(index, 4)(`${name}: small tiles keep the bits, from no iteration to one more than two tiles`, (t) => {
    for (const threads of [1, 2]) {
      const { taken } = checked(
        t,
        kernel(MATRICES, body),
        `${SMALL} threads=${threads} skew=${name.startsWith("relax") ? "force" : 1}`,
        [0, 1, 2, 3, 4, 5, 7, 8, 9],
      );
      t.true(taken.includes("jam"));
      t.is(taken.includes("threads") || taken.includes("wavefront"), threads > 1);
    }
  });

  sampled(index, 2)(`${name}: the model's own tiles keep the bits`, (t) => {
    t.true(checked(t, kernel(MATRICES, body), "", [0, 1, 7, 8, 9, 27]).taken.includes("jam"));
  });
}

const TRIANGULAR = {
  "a solve from the first row down":
    "for k 0 n { B[j, k] = A[k, k] B[j, k]; for i (k + 1) n { B[j, i] = A[k, i] B[j, k] B[j, i]; } }",
  "a solve from the last row up":
    "for k 0 n { B[j, n - 1 - k] = A[k, k] B[j, n - 1 - k]; for i 0 (n - 1 - k) { B[j, i] = A[k, i] B[j, n - 1 - k] B[j, i]; } }",
  "a product in place that ends each column":
    "for k 0 n { for i 0 (k) { B[j, i] = A[k, i] B[j, k] B[j, i]; } B[j, k] = A[k, k] B[j, k]; }",
};

for (const [name, body] of Object.entries(TRIANGULAR))
  test(`${name} is merged, and gets packed tiles of whole vectors`, (t) => {
    const text = kernel(MATRICES, `for j 0 n { ${body} }`);
    const { taken, output } = checked(t, text, "", [0, 1, 9, 27]);
    for (const step of ["merge", "jam", "vectorize", "tile", "pack"]) t.true(taken.includes(step), step);
    t.notRegex(output, /from_elements|vector\.extract/);

    // Twelve lanes are two vectors, of eight and of four.
    const { script } = schedule(text, { passes: "affine-loop-optimize" });
    const edited = script.replace(/(vectorize \S+) 8/, "$1 12").replace(/(tile \S+) 128/, "$1 24");
    const wider = optimize(text, { schedule: { name: "s", text: edited } }).output;
    t.regex(wider, /vector_load %alloc.*vector<4xf64>/);
    t.is(changeInResults(text, wider, { args: ["41"], dims: Array(6).fill(42) }), undefined);
  });

const PRODUCT = kernel(MATRICES, KERNELS.product);

test("a product is tiled, packed, jammed and vectorized, with its sums in registers", (t) => {
  const { taken, output } = checked(t, PRODUCT, "", [13]);
  t.deepEqual(taken.toSorted(), ["jam", "pack", "prefetch", "tile", "vectorize"]);
  t.regex(output, /iter_args.*vector<8xf64>/);
  t.notRegex(output, /affine\.parallel/);
});

for (const stage of ["tile", "jam", "vectorize"]) {
  test(`${stage}=0 turns that stage off`, (t) => {
    const { taken, output } = checked(t, PRODUCT, `${stage}=0`, [9]);
    t.false(taken.includes(stage));
    if (stage === "vectorize") t.notRegex(output, /vector/);
  });
}

test("a product that turns out small allocates nothing", (t) => {
  const { output } = checked(t, PRODUCT, "", [17, 18]);
  t.regex(output.slice(0, output.indexOf("memref.alloc")), /affine\.if/);
  const poisoned = output.replaceAll(/memref\.dealloc .*/g, "");
  const leaksAt = (n) => changeInResults(PRODUCT, poisoned, { args: [`${n}`], dims: Array(6).fill(n) }) !== undefined;
  t.deepEqual([leaksAt(17), leaksAt(18)], [false, true]);
});

test("a sum over the middle axis reads an array in its order, unless that fits the last cache", (t) => {
  const scriptFor = (planes) => {
    const body = `for i 0 ${planes} { for k 0 160 { for j 0 270 { S[i, k] = A[i, j, k] S[i, k]; } } }`;
    const text = kernel({ A: `${planes}x270x160xf64`, S: `${planes}x160xf64` }, body);
    return schedule(text, { passes: "affine-loop-optimize" }).script;
  };
  // A few rows side by side are still read in their order. With no jammed rows, each vector would walk down all of them.
  t.regex(scriptFor(150), /order i, j, k\n {2}jam j /);
  t.regex(scriptFor(10), /vectorize k/);
  t.notRegex(scriptFor(10), /jam j/);
});

test("tiles alone hold plain loops", (t) => {
  t.deepEqual(checked(t, PRODUCT, "jam=0 vectorize=0 tile-size=3", [2, 3, 4, 7]).taken, ["tile"]);
});

slow("more registers give a larger tile", (t) => {
  t.regex(
    checked(t, PRODUCT, "", [35], { parameters: { vector_bytes: 64, vector_registers: 32 } }).output,
    /vector<32xf64>/,
  );
});

test("a loop that LLVM vectorizes well is left to it, with a reason", (t) => {
  const { taken, steps } = checked(
    t,
    kernel(MATRICES, "for i 0 n { for j 0 n { A[i, j] = A[i, j] B[i, j]; } }"),
    "",
    [3],
  );
  t.deepEqual(taken, []);
  t.truthy(steps.find(({ step }) => step === "vectorize").reason);
});

test("threads take the outermost loop that is parallel, and none that has too little work", (t) => {
  const body = (size) => `for i 1 ${size} { for j 0 ${size} { for k 0 ${size} { A[i, j, k] = A[i - 1, j, k]; } } }`;
  const lines = (size) =>
    optimized(kernel({ A: `${size}x${size}x${size}xf64` }, body(size)), { passes: "affine-loop-optimize{threads=4}" })
      .output;
  t.is(lines(500).match(/affine\.parallel/g).length, 1);
  t.notRegex(lines(10), /affine\.parallel/);
});

slow("a nest with no parallel loop runs as a wavefront of blocks", (t) => {
  t.true(checked(t, kernel(MATRICES, KERNELS.factorization), "threads=2", [9]).taken.includes("wavefront"));
});

test("a loop that the source runs in parallel keeps its threads in blocks", (t) => {
  const { taken, output } = checked(t, kernel(MATRICES, KERNELS.product.replace("for i", "pfor i")), "", [9]);
  t.true(taken.includes("jam"));
  t.regex(output, /affine\.parallel.* step \(6\)/);
});

test("a loop is split around the one iteration that others read", (t) => {
  const body = "for k 0 n { for i 0 n { for j 0 n { A[i, j] = A[i, k] A[k, j] A[i, j]; } } }";
  t.true(checked(t, kernel(MATRICES, body), "", [0, 1, 5]).taken.includes("peel"));
});

const shortest = (otherwise) =>
  kernel(
    MATRICES,
    `for i 0 n { for j 0 n { for k 0 n {
      \`%a = affine.load %A[%i, %k] : memref<${SQUARE}>\` \`%b = affine.load %B[%k, %j] : memref<${SQUARE}>\`
      \`%c = affine.load %C[%i, %j] : memref<${SQUARE}>\` \`%via = arith.addf %a, %b : f64\`
      \`%less = arith.cmpf olt, %via, %c : f64\`
      \`%least = scf.if %less -> f64 { scf.yield %via : f64 } else { %old = affine.load ${otherwise} : memref<${SQUARE}> scf.yield %old : f64 }\`
      \`affine.store %least, %C[%i, %j] : memref<${SQUARE}>\` } } }`,
  );

test("a branch that only computes becomes a select, and gets a tile", (t) => {
  const { taken, output } = checked(t, shortest("%C[%i, %j]"), "", [0, 9]);
  t.true(taken.includes("select") && taken.includes("vectorize"));
  t.notRegex(output, /scf\.if/);
});

test("a branch stays if it may be all that keeps a load in bounds", (t) => {
  t.regex(checked(t, shortest("%A[%i, %k + 1]"), "vectorize=force", [3]).output, /scf\.if/);
});

test("bounds near the end of 64 bits get no blocks, whose steps would wrap", (t) => {
  const last = 2n ** 63n - 1n;
  const body = `for i 0 n { for j ${last - 5n} ${last} { A[i, j - ${last - 5n}] = B[i, j - ${last - 5n}]; } }`;
  t.notRegex(optimized(kernel(MATRICES, body), { passes: `affine-loop-optimize{${SMALL}}` }).output, /step/);
});

test("an op that is kept as text is given no vectors", (t) => {
  const text = PRODUCT.replace(/arith\.mulf (\S+), (\S+) : f64/, "arith.scaling_extf $1, $2 : f64, f64 to f64");
  t.not(text, PRODUCT);
  t.notRegex(optimized(text, { passes: `affine-loop-optimize{${SMALL}}` }).output, /vector/);
});

slow("no guess of trips and no parameter makes a block wrong", (t) => {
  for (const value of [-3, 0, 1, 2, 3]) {
    const parameters = { streams: value, square_side: value, least_executions: value, least_packed_reuse: value };
    const rules = ruleFile(`trips(L, ${value === 3 ? 500 : value}) :- loop_name(L, "k").`);
    for (const name of ["product", "row sums"])
      checked(t, kernel(MATRICES, KERNELS[name]), "threads=2", [7], { parameters, ...rules });
  }
});

for (const [index, options] of [
  `${SMALL} time-tile-size=2`,
  `${SMALL} time-tile-size=2 threads=2`,
  "tile-size=3 time-tile-size=2 jam-factor=4 vector-width=4",
  "threads=2",
].entries()) {
  const declare = index === 1 ? long : slow;
  declare(`random programs keep their results under ${options}`, (t) => {
    const { changed, failure } = checkTransform(transformer(`affine-loop-optimize{${options}}`), {
      count: scaled(100),
      first: 5000 * index,
    });
    t.is(failure, undefined);
    t.true(changed > 0);
  });
}

test("a product whose rows are short enough for registers still gets a register tile", (t) => {
  const buffers = { A: "64x128xf32", B: "128x64xf32", C: "64x64xf32" };
  const text = kernel(buffers, "for i 0 64 { for j 0 64 { for k 0 128 { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }");
  t.deepEqual(checked(t, text, "", []).taken.slice(0, 2), ["jam", "vectorize"]);
});

slow("a tile that gathers its sums lane by lane gives way to a compact one that is nearly as fast", (t) => {
  const bytes = "?x?xi8";
  const text = kernel(
    { n: "index", A: bytes, B: bytes, C: bytes },
    "for j 0 n { for i 0 n { for k (i) n { C[j, i] = A[i, k] B[k, j] C[j, i]; } } }",
  );
  const linesOf = (parameters) => {
    const { output, taken } = checked(t, text, "", [9], { parameters });
    t.true(taken.includes("vectorize"));
    return output.split("\n").length;
  };
  t.true(2 * linesOf({}) < linesOf({ free_tile_ops: 1_000_000 }));
});
