/** An assignment to a scalar, an element or a section. */
import { ONE, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import { isUnallocatedAt, isNamedOutside } from "../liveness.js";
import type { Path, StatementOf } from "../syntax.js";
import { sectionOf, store, type Section } from "./arrays.js";
import { boundsOf, conform } from "./bounds.js";
import { branch } from "./branches.js";
import { eachPoint } from "./loops.js";
import type { Reader } from "./reader.js";
import { assign } from "./scalars.js";
import { storeAll, type Sweep } from "./stores.js";
import type { Elements, Scalar } from "./values.js";
import { variableOf } from "./variables.js";

const argsOf = ({ parts }: Path): Path["parts"][number]["args"] => parts[parts.length - 1].args;
export const atPoint = ({ at, shape }: Elements, point: readonly Form[]): Scalar => at(shape.length > 0 ? point : []);

/** `lower` are the bounds of the value, if it is a whole array. */
export function targetOf(reader: Reader, target: Path, value: Elements, lower?: readonly Form[]): Section {
  const variable = variableOf(reader, target);
  const { key, base, entity, rank } = variable;
  const isAllocating =
    entity.attributes.has("allocatable") && !argsOf(target) && !reader.bounds.has(key) && value.shape.length === rank;
  const { owner } = reader.setting.site;
  // A temporary that is not allocated yet takes the shape of its first value, and the bounds of a whole array.
  if (
    isAllocating &&
    base.kind === "scratch" &&
    !isNamedOutside(entity, reader.span, owner) &&
    !value.shape.some((form) => reader.builder.atoms.varies(form))
  )
    reader.bounds.set(key, { lower: lower ?? value.shape.map(() => ONE), extents: value.shape });
  else if (isAllocating && entity === variable.root && isUnallocatedAt(entity, reader.span, owner))
    reader.unallocated.add(entity.name);
  boundsOf(reader, variable);
  const section = sectionOf(reader, variable, argsOf(target));
  if (value.shape.length > 0 && section.shape.length === 0) unfit("it assigns an array to an element");
  conform(reader, section.shape, value.shape);
  return section;
}

export function assignment(reader: Reader, { target, value }: StatementOf<"assign">, mask?: Elements): void {
  const elements = reader.elementsOf(value);
  const variable = variableOf(reader, target);
  if (variable.rank === 0) {
    if (argsOf(target) || elements.shape.length > 0) unfit(`${variable.text} is no array`);
    return assign(reader, variable, elements.at([]));
  }
  const isWhole = value.kind === "path" && "base" in elements && !argsOf(value);
  const section = targetOf(
    reader,
    target,
    elements,
    isWhole ? boundsOf(reader, variableOf(reader, value)).lower : undefined,
  );
  if (section.shape.length === 0) return store(reader, section, [], elements.at([]));
  conform(reader, section.shape, mask?.shape ?? []);
  const sweep: Sweep = (body) =>
    eachPoint(reader, section.shape, (point) =>
      mask
        ? branch(
            reader,
            mask.at(point),
            () => body(point),
            () => undefined,
          )
        : body(point),
    );
  storeAll(
    reader,
    sweep,
    (point) => [section, point, () => atPoint(elements, point)],
    mask ? undefined : section.shape,
  );
}
