/** Small functions with temporaries, and what the pass makes of them on a machine for which they are large. */
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { changeInResults } from "../support/compare.js";
import { kernel } from "../support/kernel.js";
import { SHRUNKEN } from "../support/pipelines.js";

/** As `kernel`. The buffers whose names start with T or U are allocated first, and freed last. */
export function withTemporaries(buffers, body) {
  const own = Object.keys(buffers).filter((name) => /^[TU]/.test(name) && !body.includes(`%${name} = `));
  const sizes = (name) => Array(buffers[name].split("?").length - 1).fill("%n");
  const before = own.map((name) => `%${name} = memref.alloc(${sizes(name)}) : memref<${buffers[name]}>`).join("\n");
  const releases = own
    .filter((name) => !body.includes(`dealloc %${name}`))
    .map((name) => `\`memref.dealloc %${name} : memref<${buffers[name]}>\``);
  return kernel(buffers, `${body} ${releases.join(" ")}`, { before });
}

/** Loops `name` and `name`j over a rectangle. In the statement, `@` is the first and `#` the second. */
export const over = (name, rows, columns, statement) =>
  `for ${name} 0 ${rows} { for ${name}j 0 ${columns} { ${statement.replaceAll("@", name).replaceAll("#", `${name}j`)} } }`;

const loaded = new Map();

/** The output, which must keep the results, the steps that were taken, and the reasons of those that were not. */
export function edited(t, text, { options = "", call = {}, rules = "", parameters = SHRUNKEN } = {}) {
  const key = rules + JSON.stringify(parameters);
  if (!loaded.has(key))
    loaded.set(key, loadRules({ files: rules ? [{ name: "mine.dl", text: rules }] : [], parameters }));
  const decisions = [];
  const { output, diagnostics } = run({
    source: { name: "input.mlir", text },
    passes: parsePipeline(`affine-loop-optimize{${options}}`),
    rules: () => loaded.get(key),
    preserveSource: true,
    record: ({ decision }) => decisions.push(decision),
  });
  t.false(failed(diagnostics), JSON.stringify(diagnostics));
  t.is(changeInResults(text, output, call), undefined, output);
  const steps = decisions.flatMap((decision) => decision.steps ?? []);
  return {
    output,
    decisions,
    taken: new Set(steps.filter(({ taken }) => taken).map(({ step }) => step)),
    declined: steps.flatMap(({ step, taken, reason }) => (taken ? [] : `${step}: ${reason}`)).join("\n"),
    allocations: [...output.matchAll(/%[TU]\w* = "?memref\.alloc\b.* (?:->|:) memref<(.*)>/g)].map(([, type]) => type),
  };
}
