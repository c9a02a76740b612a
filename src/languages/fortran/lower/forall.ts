/** `forall`, whose statements are each done for all indices before the next. */
import { shifted, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Index, StatementOf } from "../syntax.js";
import { intrinsicTypeOf, LOGICAL } from "../types.js";
import { store, temporary, type Section } from "./arrays.js";
import { atPoint, targetOf } from "./assignments.js";
import { branch } from "./branches.js";
import { addLoop, eachPoint, rangeOf, type Range } from "./loops.js";
import { fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import { storeAll, type Sweep } from "./stores.js";
import type { Elements } from "./values.js";

/** Loops over the indices of a `forall` or a `do concurrent`, with the first innermost. They hide the variables of their names. */
export function overIndices(
  reader: Reader,
  indices: readonly Index[],
  ranges: readonly Range[],
  changed: readonly string[],
  body: (point: readonly Form[]) => void,
  point: readonly Form[] = [],
): void {
  const index = indices.at(-1);
  if (!index) return body(point);
  const entity = reader.scope.variable(index.name);
  const [range, type] = [ranges[indices.length - 1], intrinsicTypeOf(entity)];
  if (type.base !== "integer" || entity.dimensions || entity.attributes.has("parameter"))
    unfit(`the index ${index.name} hides what is no integer variable`);
  addLoop(reader, {
    name: index.name,
    range,
    changed,
    body(value, iteration) {
      reader.hide(entity, fromForm(reader, value, range.needs, type));
      overIndices(reader, indices.slice(0, -1), ranges, changed, body, [shifted(iteration, 1n), ...point]);
    },
  });
}

export function forall(reader: Reader, { indices, test, body }: StatementOf<"forall">): void {
  const ranges = indices.map((index) => rangeOf(reader, index, index.name));
  const all: Sweep = (visit) => overIndices(reader, indices, ranges, [], visit);
  const mask = test && temporary(reader, "mask", LOGICAL, []);
  if (mask) all((point) => store(reader, mask, point, reader.elementsOf(test).at([])));
  reader.costly.add("forall");
  for (const statement of body) {
    if (statement.kind !== "assign") unfit("a forall holds more than assignments", undefined, statement.start);
    reader.builder.span = { start: statement.start, end: statement.end };
    const sweep: Sweep = (visit) =>
      all((point) => {
        const inner = (): void => eachPoint(reader, partsOf()[0].shape, (own) => visit([...own, ...point]));
        return mask ? branch(reader, mask.at(point), inner, () => undefined) : inner();
      });
    const partsOf = (): [Section, Elements] => {
      const value = reader.elementsOf(statement.value);
      return [targetOf(reader, statement.target, value), value];
    };
    storeAll(reader, sweep, (point) => {
      const [[target, value], own] = [partsOf(), point.slice(0, -indices.length)];
      return [target, own, () => atPoint(value, own)];
    });
  }
}
