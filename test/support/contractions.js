/** Random contractions, convolutions and elementwise nests of constant, odd sizes. */
import { Random } from "./generator/random.js";
import { kernel } from "./kernel.js";

/** A machine and thresholds for which nests of a few hundred iterations get what large ones do. */
export const TINY_MACHINE = {
  l1_bytes: 1024,
  l2_bytes: 1024,
  l3_bytes: 4096,
  line_bytes: 32,
  vector_bytes: 16,
  least_executions: 1,
  least_lanes: 2,
  least_transposed_reuse: 2,
  least_transposed_loads: 1,
  least_scattered_terms: 2,
  least_packed_reuse: 1,
  followed_rows: 2,
  least_forks_of_work: 0,
  packs_per_transposition: 1,
};

const LENGTHS = [2, 3, 3, 4, 5, 6, 7, 10, 13, 19];
const MOST_ITERATIONS = 2500;

/** Each buffer is just large enough, so that a vector which reads too far is a fault. */
export function randomContraction(seed) {
  const random = new Random(seed);
  const element = random.pick(["f32", "f64", "i16"]);
  const oneIn = (count) => random.chance(1 / count);

  const lengths = {};
  let room = MOST_ITERATIONS;
  const names = ["a", "b", "c", "d", "e"].slice(0, random.integer(2, 5));
  for (const name of random.shuffled(names)) {
    lengths[name] = random.pick(LENGTHS.filter((length) => length <= Math.max(2, room)));
    room /= lengths[name];
  }
  const kept = names.slice(0, Math.max(2, names.length - random.integer(0, 2)));
  const buffers = { C: [...kept.map((name) => lengths[name]), element].join("x") };

  function loads(buffer) {
    const some = names.filter(() => !oneIn(3));
    const summed = some.filter((name) => !kept.includes(name));
    const loops = oneIn(2) ? random.shuffled(some) : [...summed, ...some.filter((name) => kept.includes(name))];
    const last = loops.pop() ?? "a";
    const step = oneIn(3) ? random.integer(2, 5) : 1;
    const taps = oneIn(2) ? [0] : random.shuffled([0, 1, 2, 3, 4, 7]).slice(0, random.integer(1, 4));
    const sizes = [...loops.map((name) => lengths[name]), step * (lengths[last] - 1) + Math.max(...taps) + 1];
    buffers[buffer] = [...sizes, element].join("x");
    return taps.map((tap) => `${buffer}[${[...loops, `${last} * ${step} + ${tap}`].join(", ")}]`).join(" ");
  }

  const target = `C[${kept.join(", ")}]`;
  const nest = (loops, body) => loops.reduceRight((inner, name) => `for ${name} 0 ${lengths[name]} { ${inner} }`, body);
  const update = `${target} = ${loads("A")} ${loads("B")} ${target};`;
  const fill = `${target} = ${element === "i16" ? "1" : "1.0"};`;
  const summing = names.filter((name) => !kept.includes(name));
  const body = random.pick([
    nest(names, update),
    nest(random.shuffled(names), update),
    nest(kept, `${fill} ${nest(summing, update)}`),
    `${nest(kept, fill)} ${nest(names, update)}`,
  ]);
  return kernel(buffers, body);
}
