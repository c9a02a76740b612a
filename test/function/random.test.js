/** Random functions with temporaries, through the pass and through random lines of a script. */
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { readScript } from "#dist/script/read.js";
import { scriptPass } from "#dist/script/run.js";
import { changeInResults } from "../support/compare.js";
import { randomFunctionScript, randomPipeline, SHRUNKEN } from "../support/pipelines.js";
import { roundTrip } from "../support/round-trip.js";
import { long, scaled } from "../support/suites.js";

long("the pass keeps the results, and its script yields its bytes", (t) => {
  const settings = [
    {
      name: "shrunken.dl",
      text: Object.entries(SHRUNKEN)
        .map(([name, value]) => `parameter("${name}", ${value}).`)
        .join("\n"),
    },
  ];
  const trips = ["affine-loop-optimize", "affine-loop-optimize{threads=2}"].map((passes) =>
    roundTrip(passes, settings),
  );
  const scripts = Array.from({ length: scaled(120) }, (_, seed) => {
    const { text, call } = randomPipeline(seed);
    const { script, expected, alone } = trips[seed % 2](text);
    t.is(changeInResults(text, expected, call), undefined, `seed ${seed}\n${script}`);
    t.is(alone, expected, `seed ${seed}\n${script}`);
    return script;
  });
  for (const edit of ["inline", "unroll", "fuse", "contract"])
    t.regex(scripts.join(""), new RegExp(`^  ${edit} `, "m"));
});

long("a random line is refused, or keeps the results", (t) => {
  const rules = loadRules({ files: [], parameters: SHRUNKEN });
  const count = scaled(600);
  const accepted = Array.from({ length: count }, (_, seed) => {
    const program = randomPipeline(seed >> 2);
    const script = randomFunctionScript(seed, program);
    const passes = [scriptPass(readScript({ name: "script", text: script }), parsePipeline("affine-loop-optimize"))];
    const { output, diagnostics } = run({
      source: { name: "input.mlir", text: program.text },
      passes,
      rules: () => rules,
    });
    if (!failed(diagnostics))
      t.is(changeInResults(program.text, output, program.call), undefined, `seed ${seed}\n${script}`);
    return !failed(diagnostics);
  });
  t.true(accepted.filter(Boolean).length > count / 6);
});
