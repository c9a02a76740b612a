// Problems shaped like loop nests: statements that each order their own loops, and cuts between neighbours.
import { Circuit, TRUE } from "#dist/datalog/circuit.js";

const range = (length) => Array.from({ length }, (_, index) => index);

/**
 * `costs` is "footprint", where the set of loops that fills each cache is charged for each access, or "arbitrary",
 * where every set of inner loops has a price of its own.
 */
export function nestProblem({ statements, depth, costs, seed }) {
  const random = generator(seed);
  const circuit = new Circuit();
  const loops = range(depth);
  const all = 2 ** depth - 1;
  const members = (mask) => loops.filter((loop) => (mask >> loop) & 1);
  const trips = loops.map(() => BigInt([3, 16, 50, 64, 200, 1024][random(6)]));
  const volume = (mask) => members(mask).reduce((product, loop) => product * trips[loop], 1n);
  const [choices, forbidden, charges] = [[], [], []];
  const charge = (when, tier, amount) => charges.push({ when, tier, amount });
  const choose = (tier) => {
    choices.push(circuit.choice());
    charge(choices.at(-1), tier, 1n);
    return choices.at(-1);
  };

  const orders = range(statements).map(() => {
    const swapped = loops.map((b) => range(b).map(() => choose(3)));
    const outside = (a, b) => (a < b ? -swapped[b][a] : swapped[a][b]);
    const others = (loop) => loops.filter((other) => other !== loop);
    const inside = (loop, mask) =>
      circuit.and(others(loop).map((other) => ((mask >> other) & 1 ? outside(loop, other) : outside(other, loop))));
    const positions = loops.flatMap((loop) =>
      range(all + 1).flatMap((mask) => ((mask >> loop) & 1 ? [] : [{ loop, mask }])),
    );

    for (const a of loops) {
      const cycles = others(a).flatMap((b) =>
        others(a).flatMap((c) => (b === c ? [] : [circuit.and([outside(a, b), outside(b, c), outside(c, a)])])),
      );
      forbidden.push(circuit.or(cycles));
    }
    const carrier = random(depth);
    const backward = random(depth);
    if (carrier < backward) forbidden.push(outside(backward, carrier));

    for (let access = 0; access < 3; access++) {
      const used = random(all) + 1;
      const unit = members(used)[random(members(used).length)];
      const bytes = (mask) => volume(mask & used) * ((mask >> unit) & 1 ? 8n : 64n);
      for (const loop of loops) {
        charge(inside(loop, 0), 1, volume(all) * (loop === unit ? 2n : (used >> loop) & 1 ? 16n : 0n));
      }
      for (const capacity of costs === "footprint" ? [2n ** 15n, 2n ** 20n] : []) {
        for (const { loop, mask } of positions) {
          const wider = mask | (1 << loop);
          if (bytes(mask) > capacity || (bytes(wider) <= capacity && wider !== all)) continue;
          charge(inside(loop, mask), 1, bytes(wider) * volume(all - wider));
        }
      }
    }
    const parallel = random(all + 1);
    for (const { loop, mask } of positions) {
      const outer = all - mask - (1 << loop);
      if ((parallel >> loop) & 1 && !(outer & parallel)) charge(inside(loop, mask), 1, 5000n * volume(outer));
      if (costs === "arbitrary") charge(inside(loop, mask), 1, volume(all) * BigInt(random(50)));
    }
    return { swapped, outside };
  });

  const gaps = range(statements - 1).map((gap) => {
    const [above, below] = [orders[gap], orders[gap + 1]];
    const common = range(random(depth) + 1);
    const cuts = common.map(() => choose(2));
    for (const a of common) {
      for (const b of loops.filter((loop) => loop !== a)) {
        const parted = cuts[b] ?? TRUE;
        for (const { outside } of [above, below]) forbidden.push(circuit.and([-cuts[a], parted, outside(b, a)]));
        forbidden.push(circuit.and([-cuts[a], -parted, above.outside(a, b), below.outside(b, a)]));
      }
    }
    if (random(3) === 0) forbidden.push(cuts[random(cuts.length)]);
    return cuts;
  });
  return { circuit, choices, forbidden, charges, orders, gaps };
}

/** One item from each menu. Each item has a price, and some pairs of items from neighbouring menus are forbidden. */
export function menuProblem({ menus, items, seed }) {
  const random = generator(seed);
  const circuit = new Circuit();
  const choices = range(menus).map(() => range(items).map(() => circuit.choice()));
  const forbidden = choices.flatMap((menu, index) => [
    -circuit.or(menu),
    ...menu.flatMap((item, at) => menu.slice(0, at).map((other) => circuit.and([item, other]))),
    ...(choices[index - 1] ?? []).map((other) => circuit.and([other, menu[random(items)]])),
  ]);
  const charges = choices.flat().map((when) => ({ when, tier: 1, amount: BigInt(random(1e9) - 1e8) }));
  return { circuit, choices: choices.flat(), forbidden, charges, menus: choices };
}

function generator(seed) {
  let state = seed;
  return (bound) => Math.floor(((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32) * bound);
}

function permutations(items) {
  if (items.length === 0) return [[]];
  return items.flatMap((first) => permutations(items.filter((item) => item !== first)).map((rest) => [first, ...rest]));
}

/** Every way to take one option from each list, as the set of the choices in those options. */
export function* combinations([options, ...rest]) {
  if (!options) return yield new Set();
  for (const others of combinations(rest)) for (const option of options) yield new Set([...option, ...others]);
}

/** Every order of each statement, with every set of cuts. */
export function nestDecisions({ orders, gaps }) {
  const swaps = orders.map(({ swapped }) =>
    permutations(range(swapped.length)).map((place) =>
      swapped.flatMap((row, b) => row.filter((_, a) => place[b] < place[a])),
    ),
  );
  return combinations([...swaps, ...gaps.flat().map((cut) => [[], [cut]])]);
}
