/** Prints the script of some passes, and gives it back. */
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { readScript } from "#dist/script/read.js";
import { scriptOf } from "#dist/script/record.js";
import { scriptPass } from "#dist/script/run.js";

/**
 * Gives a function from text to `{script, expected, alone, beside}`: the output of the passes, and what the script yields
 * by itself and with them. It gives nothing for text that is not read.
 */
export function roundTrip(pipeline, files = []) {
  const [passes, rules] = [parsePipeline(pipeline), loadRules({ files, parameters: {} })];
  return (text, options) => {
    const job = { source: { name: "input.mlir", text }, passes, rules: () => rules, ...options };
    const { output: expected, diagnostics } = run(job);
    if (failed(diagnostics)) return undefined;
    const script = scriptOf(job).text;
    const givenBack = (others) => {
      const result = run({
        ...job,
        passes: [scriptPass(readScript({ name: "script", text: script }), others), ...others],
      });
      return failed(result.diagnostics) ? JSON.stringify(result.diagnostics) : result.output;
    };
    return { script, expected, alone: givenBack([]), beside: () => givenBack(passes) };
  };
}
