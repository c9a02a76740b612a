// Each version of MLIR must read back what Loopwright makes of that version's own printing.
import test from "ava";
import { run } from "#dist/passes/run.js";
import { formatDiagnostic } from "#dist/source.js";
import { optimized } from "../support/kernel.js";
import { samplerFor } from "./support/sampler.js";
import { corpusFiles, mlirOpt, olderMlirOpt, runProgram, tool } from "./support/tools.js";

const FLAGS = ["-split-input-file", "-allow-unregistered-dialect"];
const GENERIC = "-mlir-print-op-generic";
const FORMS = [[], [GENERIC]];
const PASSES = ["affine-loop-interchange", "affine-loop-optimize{threads=2}"];

function reprinted(name, text) {
  const { output, diagnostics } = run({ source: { name, text }, passes: [], splitInputFile: true });
  if (diagnostics.length > 0) throw new Error(diagnostics.map(formatDiagnostic).join(""));
  return output;
}

/** Loopwright simplifies maps as MLIR 22 does, a little more at each reading. Renamed, the ops are foreign to 22. */
async function withSimplifiedMaps(generic) {
  const simplified = (text) => mlirOpt(text, [...FLAGS, GENERIC, "-mlir-print-local-scope"]);
  return simplified(await simplified(generic.replace(/"(\w+\.[\w.]+"\()/g, '"older_$1')));
}

const filesIn = (...folders) => folders.flatMap(corpusFiles);

for (const version of [19, 20, 21, 22]) {
  const program = version === 22 ? tool("mlir-opt") : olderMlirOpt(version);
  const printed = async (input, flags = []) => String(await runProgram(program, [...FLAGS, ...flags], { input }));
  const meaning = (text) => printed(text, [GENERIC]);

  /** Those files that the version reads, which must be most, each in custom and in generic form. */
  async function printings(t, files) {
    const found = [];
    for (const { name, text } of files) {
      const forms = await Promise.all(FORMS.map((flags) => printed(text, flags))).catch(() => undefined);
      if (forms) found.push({ name, forms });
    }
    t.log(`it reads ${found.length} of ${files.length} files`);
    t.true(found.length > files.length / 2);
    return found;
  }

  test.serial(`MLIR ${version} reads its sampler back as the same program, with a pass or without`, async (t) => {
    const written = samplerFor(version);
    const expected = await meaning(written);
    for (const text of [written, await printed(written), expected]) {
      t.is(await meaning(reprinted("sampler", text)), expected);
      for (const passes of PASSES) {
        const { output } = optimized(text, { passes });
        t.is(await meaning(output), await meaning(optimized(written, { passes }).output));
      }
    }
  });

  // syntax.test.js and corpus.test.js hold MLIR 22 to the corpus.
  if (version === 22) continue;

  test.serial(`MLIR ${version} reads the corpus back as the same programs`, async (t) => {
    for (const { name, forms } of await printings(t, filesIn("upstream", "wild", "pipelines", "traps"))) {
      for (const text of forms) {
        const [ours, theirs] = await Promise.all([meaning(reprinted(name, text)), meaning(text)]);
        if (ours === theirs || ours === forms[1]) continue;
        // Custom form has no place for an access's unused operands, so the version's own printing may lose them too.
        t.is(await withSimplifiedMaps(ours), await withSimplifiedMaps(await meaning(await printed(text))), name);
      }
    }
  });

  test.serial(`MLIR ${version} reads what the passes make of the corpus, the same from either form`, async (t) => {
    const files = filesIn("course", "pipelines", "polybench", "traps");
    for (const { name, forms } of await printings(t, files)) {
      const [custom, generic] = forms.map(
        (text) => optimized(text, { passes: PASSES[1], splitInputFile: true }).output,
      );
      t.is(await meaning(generic), await meaning(custom), name);
    }
  });
}
