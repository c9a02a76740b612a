import { explain } from "#dist/explain/explain.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { studies } from "../support/kernel.js";

const builtIn = loadRules({ files: [], parameters: {} });

/** The account of each nest, and the output with the source's names. `rules` is the text of a user's file. */
export function accounted(text, { rules } = {}) {
  const source = { name: "input.mlir", text };
  const accounts = [];
  const { output, diagnostics } = run({
    source,
    passes: parsePipeline("affine-loop-interchange"),
    rules: () => (rules ? loadRules({ files: [{ name: "mine.dl", text: rules }], parameters: {} }) : builtIn),
    preserveSource: true,
    record: (account) => accounts.push(account),
  });
  return { source, accounts, output: failed(diagnostics) ? undefined : output };
}

export function explained(text, { whyNot, ...options } = {}) {
  const { source, accounts } = accounted(text, options);
  return accounts.map((account) => explain(account, source, whyNot));
}

/** For each access, the loops around it: as the explanations have it, and as a module's text does. */
export const chainsExplained = (nests) =>
  nests
    .flatMap(({ accesses, statements }) => accesses.map(({ statement }) => statements[statement].order))
    .map((order) => order.map((name) => name.split("@")[0]).join())
    .sort();

export const chainsIn = (text) =>
  studies(text)
    .flatMap(({ accesses, nest }) => accesses.map(({ statement }) => nest.statements[statement].loops))
    .map((loops) => loops.map(({ value }) => value.name).join())
    .sort();
