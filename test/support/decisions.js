/** Decisions by enumeration, and their legality by execution. */
import { loopId } from "#dist/facts/entities.js";
import { sourcePlacements } from "#dist/region/nest.js";
import { weightOf } from "#dist/select/decide.js";
import { run } from "./interpreter.js";
import { permutations } from "./kernel.js";

/** Every way to order the loops of each statement and to share outer loops with the one before, or none past `most`. */
export function allDecisions(nest, most) {
  const source = sourcePlacements(nest);
  let partial = [{ placements: [], swapped: [], cut: [] }];
  for (const [position, { statement, loops, shared: common }] of source.entries()) {
    const id = (loop) => loopId(position, loops.indexOf(loop));
    partial = partial.flatMap(({ placements, swapped, cut }) =>
      permutations(loops).flatMap((order) => {
        const swaps = loops.flatMap((a, depth) =>
          loops.slice(depth + 1).flatMap((b) => (order.indexOf(b) < order.indexOf(a) ? [[id(a), id(b)]] : [])),
        );
        const previous = placements.at(-1)?.loops ?? [];
        const sharable = order.findIndex((loop, depth) => loop !== previous[depth] || loops.indexOf(loop) >= common);
        return Array.from({ length: (sharable < 0 ? order.length : sharable) + 1 }, (_, shared) => ({
          placements: [...placements, { statement, loops: order, shared }],
          swapped: [...swapped, ...swaps],
          cut: [
            ...cut,
            ...loops.slice(0, common).flatMap((loop) => (order.indexOf(loop) < shared ? [] : [[id(loop)]])),
          ],
        }));
      }),
    );
    if (partial.length > most) return [];
  }
  return partial.map(({ placements, ...decision }) => ({ placements, decision }));
}

/** The violations and the cost by tier that the rules give a decision, run as plain Datalog. */
export function evaluate(database, decision) {
  const decided = database.extend({ facts: decision });
  const cost = new Array(Math.max(...database.rows("weight").map(([, tier]) => Number(tier))) + 1).fill(0n);
  for (const [term, , amount] of decided.rows("charge")) {
    const { tier, weight } = weightOf(database, term);
    cost[tier] += BigInt(amount) * weight;
  }
  return { legal: decided.rows("violation").length === 0, cost };
}

export const compareCosts = (a, b) => Number(a.map((amount, tier) => amount - b[tier]).find((gap) => gap !== 0n) ?? 0);

/** Each pair of accesses of the nest that touch one element, one of them writing, in the order in which they ran. */
export function conflicts({ unit, nest, accesses }, call) {
  const byElement = new Map();
  const onAccess = ({ op, buffer, address, write, loops }) => {
    const access = accesses.findIndex((each) => each.op === op);
    if (access < 0) return;
    const statement = accesses[access].statement;
    const at = nest.statements[statement].loops.map(({ value }) =>
      Number(loops.find((loop) => loop.variable === value).value),
    );
    const key = `${buffer.name} ${address}`;
    if (!byElement.has(key)) byElement.set(key, []);
    byElement.get(key).push({ access, statement, write, at });
  };
  run(unit, call, { onAccess });
  return [...byElement.values()].flatMap((touches) =>
    touches.flatMap((first, index) =>
      touches.slice(index + 1).flatMap((later) => (first.write || later.write ? [[first, later]] : [])),
    ),
  );
}

/** Whether a schedule still runs the first of two accesses before the second. */
export function keepsOrder(placements, [first, later]) {
  const [low, high] = [first.statement, later.statement].sort((a, b) => a - b);
  const shared = Math.min(
    placements[low].loops.length,
    ...placements.slice(low + 1, high + 1).map((each) => each.shared),
  );
  for (const loop of placements[low].loops.slice(0, shared)) {
    const depth = placements[low].statement.loops.indexOf(loop);
    if (first.at[depth] !== later.at[depth]) return first.at[depth] < later.at[depth];
  }
  return first.access <= later.access;
}
