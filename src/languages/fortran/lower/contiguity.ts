/**
 * The new loops take each array as one stretch of memory. gfortran's `is_contiguous` cannot be trusted alone: it says
 * true of any associate name, and of a pointer to one component of many elements.
 */
import { unfit } from "../../kernel/unfit.js";
import type { Entity, Scope } from "../scope.js";
import type { Path } from "../syntax.js";
import type { Reader } from "./reader.js";
import type { Variable } from "./values.js";
import { has, isVisible, memberOf, storageOf } from "./variables.js";

const mayHaveGaps = (entity: Entity): boolean =>
  entity.dimensions?.[0].shape === "open" && !has(entity, "allocatable", "contiguous");

/** The selector must be whole dimensions, then at most one range, then subscripts, of an array that has no gaps. */
function requireOfSelector(reader: Reader, { name, init, scope }: Entity): void {
  const [first, ...rest] = (init as Path).parts;
  const pattern = ((rest.at(-1) ?? first).args ?? []).map(({ value }) =>
    value.kind !== "range" ? "1" : value.step ? "s" : (value.low ?? value.high) ? "r" : ":",
  );
  const root = (scope.parent as Scope).variable(first.name);
  const { entity } = rest.reduce(({ storage }, part) => memberOf(storage, part.name), {
    entity: root,
    storage: storageOf(root),
  });
  // A pointer may have been set anew since.
  const canAsk =
    entity === root && !has(root, "pointer") && isVisible(reader, root, first.name) && !reader.setting.hasThreads;
  if (!/^:*r?1*$/.test(pattern.join("")) || (mayHaveGaps(entity) && !canAsk))
    unfit(`${name} stands for a section that may have gaps`, "name the array itself in the loops");
  if (has(entity, "associate")) requireOfSelector(reader, entity);
  if (!mayHaveGaps(entity)) return;
  reader.names.add(first.name.toLowerCase());
  reader.conditions.add(`is_contiguous(${first.name})`);
}

export function requireContiguity(reader: Reader, { entity, text, rank, type }: Variable): void {
  if (has(entity, "associate")) return requireOfSelector(reader, entity);
  if (!mayHaveGaps(entity)) return;
  reader.conditions.add(`is_contiguous(${text})`);
  if (!has(entity, "pointer")) return;
  const corner = (bound: string): string =>
    `transfer(lw_address(${text}(${Array.from({ length: rank }, (_, dim) => `${bound}(${text}, ${dim + 1})`).join(", ")})), 0_8)`;
  const size = `size(${text}, kind=8)`;
  reader.conditions
    .add(`${size} > 0`)
    .add(`${corner("ubound")} - ${corner("lbound")} == ${type.bytes} * (${size} - 1)`);
}
