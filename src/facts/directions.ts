/** The functors that give rules direction vectors. A vector is text, such as "(=, <, *)". */
import type { Layer } from "../datalog/database.js";
import type { Tuple, Value } from "../datalog/values.js";
import { NEGATIVE, POSITIVE, signBoxes, ZERO } from "../presburger/boxes.js";
import { formKey } from "../region/space.js";
import { positionsIn, type Entities } from "./entities.js";
import { Meetings } from "./meeting.js";

/** By mask of the signs of a distance. A positive distance means that the first iteration is the lesser. */
const SPELLINGS = ["", ">", "=", ">=", "<", "<>", "<=", "*"];

export function masksIn(vector: Value): number[] {
  return String(vector)
    .slice(1, -1)
    .split(", ")
    .map((spelling) => SPELLINGS.indexOf(spelling));
}

export const VECTOR_FUNCTORS: Layer["functors"] = {
  carried: (vector) => /[<*]/.test(String(vector)),
  signs: (vector) =>
    masksIn(vector).flatMap((mask, depth) =>
      [POSITIVE, ZERO, NEGATIVE].filter((sign) => mask & sign).map((sign) => [depth, SPELLINGS[sign]]),
    ),
};

function mirrored(mask: number): number {
  return (mask & ZERO) | (mask & POSITIVE ? NEGATIVE : 0) | (mask & NEGATIVE ? POSITIVE : 0);
}

function forward(boxes: readonly (readonly number[])[]): Tuple[] {
  const rows: Tuple[] = [];
  for (const masks of boxes) {
    const level = masks.findIndex((mask) => mask !== ZERO);
    if (masks[level] === NEGATIVE) continue;
    rows.push([`(${masks.map((mask) => SPELLINGS[mask]).join(", ")})`, level < 0 ? masks.length : level]);
  }
  return rows;
}

/** Accesses with equal keys touch the same elements in the same iterations. */
export function accessKeys({ accesses, buffers }: Entities): string[] {
  const positions = new Map(buffers.map((buffer, index) => [buffer, index]));
  return accesses.map(({ statement, buffer, subscripts }) => {
    const elements = subscripts?.map(({ form, width }) => `${formKey(form)}:${width}`).join();
    return `${statement} ${buffer && positions.get(buffer)}[${elements}]`;
  });
}

export function directionsFunctor(entities: Entities, keys: readonly string[]): (...args: Value[]) => readonly Tuple[] {
  const meetings = new Meetings(entities);
  const known = new Map<string, readonly Tuple[]>();
  return (from, to, compared) => {
    const [[a], [b]] = [positionsIn(from), positionsIn(to)];
    const keyOf = (index: number): string | number =>
      compared === "anywhere" ? entities.accesses[index].statement : keys[index];
    const key = `${keyOf(a)}|${keyOf(b)}|${compared}`;
    let rows = known.get(key);
    if (!rows) {
      const { system, distances } = meetings.of(entities.accesses[a], entities.accesses[b], String(compared));
      const boxes = signBoxes(system, distances).map(({ signs }) => signs);
      known.set(`${keyOf(b)}|${keyOf(a)}|${compared}`, forward(boxes.map((masks) => masks.map(mirrored))));
      known.set(key, (rows = forward(boxes)));
    }
    return rows;
  };
}
