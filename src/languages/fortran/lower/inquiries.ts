/** The intrinsic functions that ask about their argument, and not for its value. */
import { ONE, product, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Argument, Expression } from "../syntax.js";
import { INTEGER, integerConstant, LOGICAL } from "../types.js";
import { always } from "./arrays.js";
import { boundsOf } from "./bounds.js";
import { kindIn, matched } from "./elementals.js";
import { constant, fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Elements } from "./values.js";
import { variableOf } from "./variables.js";

/** For kinds 4 and 8. */
const REAL_LIMITS = new Map([
  ["huge", [(2 - 2 ** -23) * 2 ** 127, Number.MAX_VALUE]],
  ["tiny", [2 ** -126, 2 ** -1022]],
  ["epsilon", [2 ** -23, Number.EPSILON]],
]);

/** Counted from 0. */
export function dimensionIn(reader: Reader, dim: Expression, rank: number): number {
  const { form, needs } = reader.elementsOf(dim).at([]);
  const value = Number(
    integerConstant(dim, reader.scope) ?? (form?.size === 1 && needs.length === 0 ? form.get("") : undefined),
  );
  return value >= 1 && value <= rank ? value - 1 : unfit("an argument dim is not a constant within the rank");
}

export function inquiry(reader: Reader, name: string, args: readonly Argument[]): Elements | undefined {
  const { builder } = reader;
  const limits = REAL_LIMITS.get(name);
  if (limits) {
    const { type } = reader.dryly(() => reader.elementsOf(matched(name, args, ["x"])[0] as Expression));
    return always(
      constant(reader, type.base === "real" ? limits[type.bytes / 4 - 1] : 2n ** BigInt(8 * type.bytes - 1) - 1n, type),
    );
  }
  if (name === "present" || name === "allocated") {
    const [subject] = matched(name, args, [name === "present" ? "a" : "array"]);
    if (subject?.kind !== "path" || reader.calls.length > 0)
      return unfit(`it asks whether an argument of a function is ${name}`);
    // The test makes sure of it, for all that the region names.
    reader.conditions.add(`${name}(${variableOf(reader, subject).text})`);
    return always(constant(reader, true, LOGICAL));
  }
  if (!/^(size|[lu]bound)$/.test(name)) return undefined;
  const [array, dim, kind] = matched(name, args, ["array", "dim", "kind"], name === "size" ? 1 : 2) as Expression[];
  const isWhole = array.kind === "path" && !array.parts[array.parts.length - 1].args;
  const shape = isWhole ? [] : reader.dryly(() => reader.elementsOf(array)).shape;
  const { lower, extents } = isWhole
    ? boundsOf(reader, variableOf(reader, array))
    : { lower: shape.map(() => ONE), extents: shape };
  const dims = dim ? [dimensionIn(reader, dim, lower.length)] : lower.map((_, at) => at);
  const sizes = dims.map(
    (at): Form => extents[at] ?? (name === "lbound" ? ONE : unfit("it asks for a size that is assumed")),
  );
  // An empty dimension has the size 0 and the lower bound 1, whatever is declared.
  const needs = sizes.flatMap((size) =>
    builder.holds(
      shifted(size, name === "size" ? 0n : -1n),
      `${builder.atoms.describe(size)} is ${name === "size" ? "not negative" : "positive"}`,
    ),
  );
  const form =
    name === "size"
      ? sizes.reduce(product, ONE)
      : sum(lower[dims[0]], name === "ubound" ? shifted(sizes[0], -1n) : ZERO);
  return always(fromForm(reader, form, needs, kindIn(reader, kind, INTEGER)));
}
