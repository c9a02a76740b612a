import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";

/** A second run changed what the first had written. */
export class Unsettled extends Error {}

/**
 * A transformation for `checkTransform`, which loads its rules once. With `settles`, a second run must change nothing.
 * `onDecision` sees what the first run made of each nest.
 */
export function transformer(pipeline, { files = [], parameters = {}, settles = false, onDecision } = {}) {
  const [passes, rules] = [parsePipeline(pipeline), loadRules({ files, parameters })];
  const once = (text, observe) => {
    let changed = false;
    const record = ({ decision }) => {
      changed ||= decision.status === "changed";
      observe?.(decision);
    };
    const { output, diagnostics } = run({ source: { name: "input.mlir", text }, passes, rules: () => rules, record });
    if (failed(diagnostics)) throw new Error(`${JSON.stringify(diagnostics)}\n${text}`);
    return changed ? output : undefined;
  };
  return (text) => {
    const output = once(text, onDecision);
    const again = settles && output !== undefined ? once(output) : undefined;
    if (again !== undefined) throw new Unsettled(`a second run changed\n${output}\ninto\n${again}`);
    return output;
  };
}
