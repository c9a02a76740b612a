/** What becomes of attributes that C has no place for: the op is refused, or the file's heading names them. */
import { annotationsOf } from "../ir/dialects/annotations.js";
import type { Op } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { integerOf } from "../ir/ops.js";
import { comment } from "./text.js";

/** MLIR's lowering acts on attributes of the llvm dialect. These are promises and hints, and change no result. */
const HARMLESS_IN_LLVM = new Set(
  `align data_layout dereferenceable dereferenceable_or_null emit_c_interface ident linkage loop_annotation noalias
   nocapture nofree nonnull noundef readnone readonly target_triple writeonly`
    .split(/\s+/)
    .map((name) => `llvm.${name}`),
);

/** Front ends label these with attributes of every kind, and in no version of MLIR does one change what they compute. */
const LABELLED = new Set(["builtin.module", "func.func", "affine.for"]);

/** With a dialect before its name, an attribute is discardable: by MLIR's rules the op means the same without it. */
function isDiscardable(name: string): boolean {
  if (name.startsWith("llvm.")) return HARMLESS_IN_LLVM.has(name);
  // The lowering of loops also takes this hint without its dialect.
  return name.includes(".") || name === "loop_annotation";
}

/** Those on a function's arguments and results. */
function namesOnSignature({ attributes }: Op): string[] {
  return ["arg_attrs", "res_attrs"].flatMap((side) => {
    const list = attributes.get(side);
    const each = list?.kind === "array" ? list.elements : [];
    return each.flatMap((dictionary) => (dictionary.kind === "dictionary" ? [...dictionary.entries.keys()] : []));
  });
}

/** The names of the op's attributes that its C leaves out. Rejects an op that may compute something else without them. */
export function attributesLeftOut(op: Op): string[] {
  if (integerOf(op, "roundingmode")) reject("it has a rounding mode, and C rounds only to the nearest");
  const properties = op.spelling?.kind === "generic" ? op.spelling.properties : [];
  const names = [...annotationsOf(op).map(([name]) => name), ...namesOnSignature(op)];
  // Modes and flags are numbers, enumerations or units. A string is a front end's label, such as `loop_name = "i"`.
  const isLabel = (name: string): boolean =>
    !name.includes(".") &&
    (LABELLED.has(op.name) || (!/^(arith|math)\./.test(op.name) && op.attributes.get(name)?.kind === "string"));
  const unknown = names.find((name) => properties.includes(name) || !(isDiscardable(name) || isLabel(name)));
  if (unknown === undefined) return names;
  return reject(
    `its attribute '${unknown}' is unknown, and may change what it computes; if it does not, remove it, or give it a prefix as in 'my.${unknown}'`,
  );
}

export function noteOnAttributes(leftOut: ReadonlySet<string>): string {
  return leftOut.size > 0 ? comment(`Discardable attributes with no form in C: ${[...leftOut].sort().join(", ")}`) : "";
}
