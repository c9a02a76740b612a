/** `query --proof` answers for every step that `explain` lists. */
import { readFileSync } from "node:fs";
import { loopwright } from "../support/command.js";
import { kernel } from "../support/kernel.js";
import { sampled } from "../support/suites.js";

const M = "300x300xf64";
const DOT_PRODUCTS = readFileSync("examples/dot-products.mlir", "utf8");
const STEPS = readFileSync("test/releases/affa1bb/files/steps.mlir", "utf8");
const FACTOR = kernel(
  { A: M },
  `for i 0 300 {
    for j 0 i { for k 0 j { A[i, j] = A[i, k] A[k, j] A[i, j]; } A[i, j] = A[j, j] A[i, j]; }
    for u i 300 { for v 0 i { A[i, u] = A[i, v] A[v, u] A[i, u]; } } }`,
);
const TANGLE = kernel(
  { A: M, B: M },
  "for i 1 299 { for j 1 299 { A[j, i] = A[j + 1, i - 1] B[j, i - 1]; B[j, i] = B[j - 1, i]; } }",
);
const PATHS = kernel({ A: M }, "for k 0 300 { for i 0 300 { for j 0 300 { A[i, j] = A[i, k] A[k, j] A[i, j]; } } }");
const IN_KERNEL = `gpu.module @device { ${kernel(
  { A: M, C: "300xf64", t: "f64" },
  "for i 0 300 { t[] = 0.0; for k 0 300 { t[] = A[k, i] t[]; } C[i] = C[i] t[]; }",
)} }`;

/** A program, its flags, and what some step that it lists must say. */
const CASES = {
  "steps that are taken": [DOT_PRODUCTS, ["-affine-loop-optimize"], /^taken expand: .* saves \d+%/m],
  "steps that save too little": [
    DOT_PRODUCTS,
    ["-affine-loop-optimize", "--set", "least_saving=99"],
    /^declined expand: .* saves only .* costs \d+, and \d+ without it/m,
  ],
  "steps whose option is off": [DOT_PRODUCTS, [], /^declined expand: .* run with/m],
  "a merge": [FACTOR, ["-affine-loop-optimize"], /^taken merge:/m],
  "steps that are dearer": [TANGLE, ["-affine-loop-optimize"], /^declined .* is dearer .* costs \d+, and \d+ with/m],
  "a peeled loop": [PATHS, ["-affine-loop-optimize"], /peel:/],
  "a temporary that cannot be had": [IN_KERNEL, ["-affine-loop-optimize"], /^declined expand: .* cannot be allocated/m],
  "forced steps": [STEPS, ["-affine-loop-optimize=skew=force fuse=0"], /^taken skew: .* is forced/m],
};

/** The relation that offers each enabling step. */
const OFFERS = {
  "iter_args to cells": "iter_args_to_cells",
  "values to cells": "value_to_cell",
  select: "select_in",
  expand: "expansion",
  sort: "statement_rank",
  ...Object.fromEntries(["recompute", "merge", "reverse", "skew", "split", "peel"].map((step) => [step, step])),
};

const textsOf = (outlines) => outlines.flatMap(({ text, children = [] }) => [text, ...textsOf(children)]);

for (const [index, [name, [input, flags, expected]]] of Object.entries(CASES).entries()) {
  sampled(index, 8)(`each step has an answer with a proof: ${name}`, (t) => {
    const nestsOf = (...args) => JSON.parse(loopwright([...args, "--json", ...flags], { input }).stdout).nests;
    const answered = ["declined", "taken"].map((verb) => nestsOf("query", "--proof", "-", `${verb}_step(Step, Why)`));
    const listed = nestsOf("explain", "-").flatMap(({ steps = [] }, nest) => steps.map((step) => ({ ...step, nest })));
    t.regex(
      listed.map(({ taken, step, reason }) => `${taken ? "taken" : "declined"} ${step}: ${reason}`).join("\n"),
      expected,
    );
    for (const { nest, step, taken, reason } of listed) {
      const answers = answered[Number(taken)][nest].answers.filter(({ values }) => values.Step === step);
      t.true(answers.length > 0 && answers.every(({ proof }) => proof.length > 0), `${step}: ${reason}`);
      if (!(step in OFFERS)) continue;
      t.deepEqual(
        answers.map(({ values }) => values.Why),
        [reason],
      );
      const texts = textsOf(answers[0].proof);
      t.true(
        texts.some((text) => text.startsWith(`${OFFERS[step]}(`)),
        `${step} reaches its offer`,
      );
      if (/saves|dearer/.test(reason))
        t.true(
          texts.some((text) => text.startsWith("variant_cost(")),
          `${step} reaches its costs`,
        );
    }
  });
}
