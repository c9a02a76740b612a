/** What scalars hold, before the region and as it is read. */
import { term, ZERO, type Form } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import { GREATEST } from "../../kernel/test.js";
import { unfit } from "../../kernel/unfit.js";
import { irType } from "../types.js";
import { constant, converted } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Scalar, Variable } from "./values.js";
import { has, written } from "./variables.js";

/** An integer that the test reads before the loops. */
export function givenInteger(
  { builder }: Reader,
  name: string,
  given: Given,
  low = -GREATEST - 1n,
  isBounded = true,
): Form {
  return term(builder.atoms.add(name, { kind: "given", given, low, high: GREATEST, isBounded }, given.key).id);
}

/** Another name may lead to a scalar's memory, so the rules must hear of it. */
export function watch(reader: Reader, { base, type, isOwn, text, root }: Variable, isWritten: boolean): void {
  const mayBeShared =
    base.kind !== "variable" || base.whole === "equivalence" || /\(/.test(text) || reader.setting.site.hasAssociations;
  if (!isOwn && mayBeShared && !has(root, "parameter"))
    reader.needs.push({ kind: "watch", base, offset: ZERO, bytes: BigInt(type.bytes), isWritten });
}

/** What the scalar of this key holds. */
export function valueOf(reader: Reader, key: string): Scalar {
  const known = reader.values.get(key) ?? reader.entries.get(key);
  if (known) return known;
  const variable = reader.variables.get(key) as Variable;
  // What is not set yet may hold anything.
  const entry = variable.isOwn
    ? { ...constant(reader, 0n, variable.type), form: undefined, cases: undefined, why: "may not be set" }
    : entryOf(reader, variable, variable.text);
  watch(reader, variable, false);
  reader.entries.set(key, entry);
  return entry;
}

/** What `text`, a scalar or an element of this variable, holds before the region. */
export function entryOf(reader: Reader, { type, base }: Variable, text: string): Scalar {
  const given = written(type.base === "logical" && type.bytes !== 4 ? `logical(${text})` : text);
  const data = reader.builder.input(base.name, irType(type), given);
  const isNarrow = type.bytes <= 4;
  const form =
    type.base === "integer"
      ? givenInteger(reader, base.name, given, isNarrow ? undefined : -GREATEST, isNarrow)
      : undefined;
  return { type, data, form, needs: [] };
}

export function assign(reader: Reader, variable: Variable, given: Scalar): void {
  if (reader.calls.length > 0 && (!variable.isOwn || has(variable.root, "dummy")))
    unfit(`it calls ${reader.calls.at(-1)?.name}, which assigns to ${variable.text}`, "move the call out of the loops");
  const value = converted(reader, given, variable.type);
  if (value.data.name === undefined && !reader.builder.isConstant(value.data))
    Object.assign(value.data, { name: variable.base.name });
  watch(reader, variable, true);
  reader.values.set(variable.key, value);
}
