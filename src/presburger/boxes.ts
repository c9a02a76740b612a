/** The dependence test: which signs a list of distances can take together, grouped by the first that is not zero. */
import { DEFAULT_BUDGET, Meter } from "./budget.js";
import { type Component, components } from "./components.js";
import type { Linear, System } from "./linear.js";
import { coverSigns, NEGATIVE, POSITIVE, type SignBox, ZERO } from "./signs.js";

export { NEGATIVE, POSITIVE, type SignBox, ZERO };

/** The boxes of one component, over the distances at `positions`. */
interface Factor {
  readonly positions: readonly number[];
  readonly boxes: readonly SignBox[];
}

/**
 * Disjoint boxes that cover the sign vectors of `distances` over the integer points of `system`. Each is ZERO up to
 * some level, NEGATIVE or POSITIVE there, and has masks after it; or is all ZERO. They come in order of level.
 *
 * Over budget a box is widened and marked inexact, never dropped. Each independent component has a budget of its own,
 * so that the answer does not depend on which of them are remembered from earlier calls.
 */
export function signBoxes(system: System, distances: readonly Linear[], budget = DEFAULT_BUDGET): SignBox[] {
  const factors: Factor[] = [];
  const owners = new Array<number>(distances.length);
  for (const component of components(system, distances)) {
    const boxes = solve(component, budget);
    if (boxes.length === 0) return [];
    for (const position of component.positions) owners[position] = factors.length;
    factors.push({ positions: component.positions, boxes });
  }

  const meter = new Meter(budget);
  const found: SignBox[] = [];
  for (let level = 0; level < distances.length; level++) {
    const owner = owners[level];
    const factor = factors[owner];
    for (const sign of [NEGATIVE, POSITIVE, ZERO]) {
      factors[owner] = restrict(factor, level, sign);
      if (sign !== ZERO && factors[owner].boxes.length > 0) multiply(factors, distances.length, meter, found);
    }
    if (factors[owner].boxes.length === 0) return found;
  }
  multiply(factors, distances.length, meter, found);
  return found;
}

/** The memo starts afresh when it holds this many characters of keys and signs of boxes. */
const MEMO_CAPACITY = 1_000_000;
const memo = new Map<string, readonly SignBox[]>();
let memoSize = 0;

function solve(component: Component, budget: number): readonly SignBox[] {
  const key = budget + component.key;
  const known = memo.get(key);
  if (known) return known;
  const boxes = coverSigns(component.system, component.distances, budget);
  if (memoSize > MEMO_CAPACITY) {
    memo.clear();
    memoSize = 0;
  }
  memo.set(key, boxes);
  memoSize += key.length + boxes.length * component.positions.length;
  return boxes;
}

function restrict({ positions, boxes }: Factor, position: number, sign: number): Factor {
  const index = positions.indexOf(position);
  const kept: SignBox[] = [];
  for (const box of boxes) {
    if (box.signs[index] === sign) kept.push(box);
    else if (box.signs[index] & sign) kept.push({ signs: box.signs.with(index, sign), exact: box.exact });
  }
  return { positions, boxes: kept };
}

/** Adds each combination of one box from every factor to `found`, or, if they are too many, one box around all. */
function multiply(factors: readonly Factor[], length: number, meter: Meter, found: SignBox[]): void {
  const count = factors.reduce((product, { boxes }) => product * boxes.length, 1);
  if (count > 1 && !meter.spend(count)) return multiply(factors.map(widen), length, meter, found);
  for (let combination = 0; combination < count; combination++) {
    const signs = new Array<number>(length);
    let exact = true;
    let digits = combination;
    for (const { positions, boxes } of factors) {
      const box = boxes[digits % boxes.length];
      digits = Math.floor(digits / boxes.length);
      for (let index = 0; index < positions.length; index++) signs[positions[index]] = box.signs[index];
      exact &&= box.exact;
    }
    found.push({ signs, exact });
  }
}

function widen({ positions, boxes }: Factor): Factor {
  const signs = positions.map((_, index) => boxes.reduce((mask, box) => mask | box.signs[index], 0));
  return { positions, boxes: [{ signs, exact: false }] };
}
