import test from "ava";
import { optimize } from "#dist/index.js";
import { formatDiagnostic } from "#dist/source.js";
import { run } from "#dist/passes/run.js";
import { PRINTINGS } from "../ir/printings.js";
import { corpusFiles, mlirOpt } from "./support/tools.js";

const FLAGS = ["-split-input-file", "-allow-unregistered-dialect"];
const GENERIC = "-mlir-print-op-generic";
const LOCATIONS = "-mlir-print-debuginfo";

/** Reads and prints, with no pass. */
function reprinted(name, text, options) {
  const { output, diagnostics } = run({ source: { name, text }, passes: [], splitInputFile: true, ...options });
  if (diagnostics.length > 0) throw new Error(diagnostics.map(formatDiagnostic).join(""));
  return output;
}

test("the printings that test/ir expects are mlir-opt's", async (t) => {
  for (const [input, output] of Object.values(PRINTINGS)) t.is(await mlirOpt(input, FLAGS), output);
});

const accepted = ["upstream", "wild"].flatMap((folder) =>
  corpusFiles(folder).map((file) => ({ ...file, name: `${folder}/${file.name}` })),
);

for (const { name, text } of accepted) {
  test.serial(`${name} reads back as the same program, from custom and from generic form`, async (t) => {
    const meaning = (program) => mlirOpt(program, [...FLAGS, GENERIC]);
    const generic = await meaning(text);
    for (const input of [text, generic]) {
      const ours = await meaning(reprinted(name, input));
      // Custom form has no place for an access's unused operands, and each reading simplifies maps a little more. Where
      // that shows, the program must be the one that mlir-opt gets back from its own printing.
      const expected = ours === generic ? generic : await meaning(await mlirOpt(input, FLAGS));
      t.is(ours, expected);
    }
  });
}

test.serial("nine in ten files, as mlir-opt prints them, are printed byte for byte", async (t) => {
  const different = [];
  for (const { name, text } of accepted) {
    const theirs = await mlirOpt(text, FLAGS);
    if (reprinted(name, theirs) !== theirs) different.push(name);
  }
  t.log(`${accepted.length - different.length} of ${accepted.length}; not`, different);
  t.true(different.length <= accepted.length / 10);
});

/** Every `dialect.word` outside comments and locations, in order: a census that owes nothing to the reader. */
function opNames(text) {
  const code = text.replace(/"(?:[^"\\\n]|\\.)*"|\/\/.*/g, (token) => (token[0] === '"' ? token : ""));
  const names = [...code.matchAll(/(?:^|=|\{)[ \t]*"?([a-z_]\w*\.[\w.]+)/gm)].map(([, name]) => name);
  // These may be left out, or be printed without their dialect.
  return names.filter((name) => !/^(builtin\.module|func\.(return|call)|(affine|scf)\.yield)$/.test(name));
}

for (const { name, text } of corpusFiles("foreign")) {
  test(`foreign/${name} loses no op, and with its source preserved no byte`, (t) => {
    const output = reprinted(name, text);
    t.deepEqual(opNames(output), opNames(text));
    t.is(reprinted(name, output), output);
    t.is(reprinted(name, text, { preserveSource: true }), text);
  });
}

for (const folder of ["course", "polybench", "traps", "pipelines"]) {
  test.serial(`the nests of ${folder} fare alike in generic form and with locations`, async (t) => {
    const text = corpusFiles(folder)
      .map((file) => file.text)
      .join("\n// -----\n");
    const results = [];
    for (const flags of [[], [GENERIC], [LOCATIONS], [GENERIC, LOCATIONS, "-mlir-print-local-scope"]]) {
      const { output, decisions, diagnostics } = optimize(await mlirOpt(text, [...FLAGS, ...flags]), {
        splitInputFile: true,
      });
      t.deepEqual(diagnostics, []);
      results.push({ statuses: decisions.map(({ status }) => status), program: await mlirOpt(output, FLAGS) });
    }
    t.true(results[0].statuses.includes("changed"));
    for (const result of results.slice(1)) t.deepEqual(result, results[0]);
  });
}
