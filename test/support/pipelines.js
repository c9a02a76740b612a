/**
 * Random functions of several nests that are joined by temporaries: maps, filters, pools, reductions, products, scans,
 * padding, reshapes and scratch rows, perhaps in a time loop. No element is read before it is written.
 */
import { Random } from "./generator/random.js";
import { Pipeline } from "./pipelines/pipeline.js";
import { STAGES } from "./pipelines/stages.js";

/** Parameters under which buffers of a few hundred elements count as large. */
export const SHRUNKEN = {
  l1_bytes: 256,
  l2_bytes: 512,
  l3_bytes: 2048,
  line_bytes: 16,
  least_executions: 16,
  least_tile_rows: 2,
  least_columns: 2,
  iterations_per_shift: 2,
  least_chunked_accesses: 16,
  iterations_per_recomputed: 1,
  least_padded_lines: 1,
  open_chunk: 3,
  least_reused_bytes: 16,
};

/** Gives `{text, call, loops, buffers}`. The last two are the names that a script could use. */
export function randomPipeline(seed, mostStages = 6) {
  const random = new Random(seed);
  const pipeline = new Pipeline(random);
  const stages = (low, high) => {
    for (let count = random.integer(low, high); count > 0; count--) random.pick(STAGES)(pipeline, random);
  };
  pipeline.argument([random.integer(8, 20), random.integer(6, 16)]);
  if (random.chance(0.2)) {
    stages(0, Math.floor(mostStages / 3));
    pipeline.inTimeLoop(() => stages(2, Math.max(2, mostStages - 2)));
    stages(0, Math.floor(mostStages / 6));
  } else stages(2, mostStages);
  return pipeline.finish();
}

/** One or two lines that edit the function as a whole. They fit its names, and ignore its dependences. */
export function randomFunctionScript(seed, { loops, outermost, buffers }) {
  const random = new Random(~seed);
  const some = (names) => [...new Set(random.several(1, 2, () => random.pick(names)))].join(", ");
  const neighbours = () => {
    const at = random.integer(0, Math.max(0, outermost.length - 2));
    return [outermost[at], outermost[Math.min(outermost.length - 1, at + random.pick([1, 1, 2]))]];
  };
  const fusion = () => {
    const paces = random.chance(0.4) ? ` pace ${random.integer(1, 4)}, ${random.integer(1, 4)}` : "";
    return `fuse ${neighbours().join(", ")} shift ${random.integer(0, 5)}${paces}`;
  };
  const lines = [
    () => `inline ${some(buffers)}`,
    () => `flatten ${random.pick(buffers)}`,
    () => `drop ${random.pick(buffers)}`,
    () => `unroll ${some(loops)}`,
    () => `move ${neighbours().join(" to ")}`,
    () => `reuse ${random.pick(buffers)} for ${random.pick(buffers)}`,
    () => `chunk ${random.pick(loops)} ${random.integer(1, 5)}`,
    () => `pad ${random.pick(buffers)} ${random.integer(1, 5)}`,
    () => `widen ${random.pick(loops)} ${random.integer(1, 5)}`,
    () => `cycle ${random.pick(loops)} ${random.integer(1, 4)}`,
    () => `carry ${random.pick(loops)}`,
    () => `contract ${some(buffers)}`,
    () => `${fusion()}\ncontract ${random.pick(buffers)}`,
    () => `${fusion()}\nchunk ${random.pick([...outermost, "strip"])} ${random.integer(1, 5)}`,
    fusion,
  ];
  return `function kernel\n${random.pick(lines)()}\n`;
}
