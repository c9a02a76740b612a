/** Nests that a compiler already does well, or whose gain would rest on a guess, are left as they are. */
import test from "ava";
import { schedule } from "#dist/index.js";
import { loopwright } from "../support/command.js";
import { kernel, models } from "../support/kernel.js";

const [ROW, GRID] = ["?xf64", "?x?xf64"];
const BUFFERS = { n: "index", w: "index", A: GRID, B: GRID, C: GRID, x: ROW, y: ROW };
const scriptFor = (body, parameters) =>
  schedule(kernel(BUFFERS, body), { passes: "affine-loop-optimize", parameters }).script;

test("a band of open width is taken to be too narrow for wide tiles", (t) => {
  const band = "for i 0 n { for j i i+w { y[i] = A[i, j] x[j] y[i]; } }";
  t.regex(scriptFor(band, { assumed_window: 1000 }), /vectorize/);
  t.notRegex(scriptFor(band), /vectorize/);
});

test("stores that fill each other's gaps are left to the compiler's vectors", (t) => {
  const part = (at) => `C[i, ${at}] = A[i, k] B[k, ${at}] C[i, ${at}];`;
  const strided = (second) => {
    const text = kernel(BUFFERS, `for i 0 n { for k 0 n { for j 0 n { ${part("2 * j")} ${part(second)} } } }`);
    return models(text)[0].database.rows("scalar").length;
  };
  t.true(strided("2 * j + 1") < strided("2 * j + 2"));
});

test("a tile of scalars pays for loads that jump, as plain loops do", (t) => {
  const terms = (step) => {
    const text = kernel(BUFFERS, `for i 0 n { for j 0 n { C[i, ${step} * j] = A[i, ${step} * j] x[j]; } }`);
    const query = ["query", "-affine-loop-optimize=vectorize=0", "-", "spends(_, _, Term, _, _)"];
    return loopwright(query, { input: text }).stdout;
  };
  t.true(terms(16).includes("strided store"));
  t.true(terms(1).includes("contiguous store") && !terms(1).includes("strided store"));
});
