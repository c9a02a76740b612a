import { explain } from "#dist/explain/explain.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { models } from "../support/kernel.js";

const builtIn = loadRules({ files: [], parameters: {} });

/** The account of each nest, and the output with the source's names. `rules` is the text of a user's file. */
export function accounted(text, { rules } = {}) {
  const source = { name: "input.mlir", text };
  const histories = [];
  const { output, diagnostics } = run({
    source,
    passes: parsePipeline("affine-loop-interchange"),
    rules: () => (rules ? loadRules({ files: [{ name: "mine.dl", text: rules }], parameters: {} }) : builtIn),
    preserveSource: true,
    record: (history) => histories.push(history),
  });
  return { source, histories, output: failed(diagnostics) ? undefined : output };
}

export function explained(text, { whyNot, ...options } = {}) {
  const { source, histories } = accounted(text, options);
  return histories.map((history) => explain(history, source, whyNot));
}

/** For each access, the loops around it: as the explanations have it, and as a module's text does. */
export const chainsExplained = (nests) =>
  nests
    .flatMap(({ accesses, statements }) => accesses.map(({ statement }) => statements[statement].order))
    .map((order) => order.map((name) => name.split("@")[0]).join())
    .sort();

export const chainsIn = (text) =>
  models(text)
    .flatMap(({ accesses, nest }) => accesses.map(({ statement }) => nest.statements[statement].loops))
    .map((loops) => loops.map(({ value }) => value.name).join())
    .sort();
