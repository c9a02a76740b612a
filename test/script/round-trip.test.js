import { randomProgram, render } from "../support/generator.js";
import { roundTrip } from "../support/round-trip.js";
import { programFor } from "../support/scripts/programs.js";
import { long, scaled, slow } from "../support/suites.js";

const SMALL = "tile-size=4 jam-factor=2 vector-width=2 time-tile-size=2";
const STEPS = "non-rectangular=force reductions=force expand-scalars=force split-statements=force";
const TARGET = { name: "target.dl", text: 'parameter("vector_bytes", 16). parameter("line_bytes", 32).' };

const PIPELINES = [
  ["affine-loop-interchange"],
  [`affine-loop-interchange{raise guards ${STEPS}}`],
  ["affine-loop-interchange{guards non-rectangular reverse=force skew=force}"],
  ["affine-loop-optimize"],
  [`affine-loop-optimize{${SMALL} fuse=force}`],
  [`affine-loop-optimize{${SMALL} threads=2}`],
  ["affine-loop-optimize{threads=2}"],
  ["affine-loop-interchange,affine-loop-optimize{tile-size=3}"],
  ["affine-loop-optimize", TARGET],
  ["builtin.module(func.func(affine-loop-optimize{jam-factor=2}))"],
];

for (const [index, [pipeline, ...files]] of PIPELINES.entries()) {
  const declare = index % 4 === 1 ? long : slow;
  declare(`the script of ${pipeline}${files.length > 0 ? " for a target" : ""} yields the same bytes`, (t) => {
    const trip = roundTrip(pipeline, files);
    let scripts = 0;
    for (let count = 0, seed = 1000 * index; count < scaled(40) || (scripts === 0 && count < 40); count++, seed++) {
      const { text } = seed % 2 ? programFor(seed) : render(randomProgram(seed));
      const { script, expected, alone, beside } = trip(text);
      t.is(alone, expected, `seed ${seed}\n${script}`);
      t.is(beside(), expected, `seed ${seed}, with the pass\n${script}`);
      if (script !== "") scripts++;
    }
    t.true(scripts > 0);
  });
}
