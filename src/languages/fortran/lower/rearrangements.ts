/** The intrinsic functions that only move elements. They copy nothing here, but change which element is asked for. */
import { constantOf, difference, negation, shifted, sum, ZERO, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import type { Argument, Expression } from "../syntax.js";
import { always, cheap } from "./arrays.js";
import { conform } from "./bounds.js";
import { branch } from "./branches.js";
import { matched } from "./elementals.js";
import { dimensionIn } from "./inquiries.js";
import { Cut, formOf } from "./loops.js";
import { binary, constant, fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Elements, Scalar } from "./values.js";

export function rearrangement(reader: Reader, name: string, args: readonly Argument[]): Elements | undefined {
  if (name === "transpose") {
    const matrix = reader.elementsOf(matched(name, args, ["matrix"])[0] as Expression);
    if (matrix.shape.length !== 2) unfit("it transposes what is no matrix");
    return {
      type: matrix.type,
      isCostly: matrix.isCostly,
      shape: matrix.shape.toReversed(),
      at: (point) => matrix.at(point.toReversed()),
    };
  }
  if (!/^(spread|cshift|eoshift)$/.test(name)) return undefined;
  reader.costly.add(name);
  if (name !== "spread") return shift(reader, name, args);
  const [source, dim, copies] = matched(name, args, ["source", "dim", "ncopies"]) as Expression[];
  const { type, shape, at } = cheap(reader, "spread", reader.elementsOf(source));
  const [position, { form, needs }] = [
    dimensionIn(reader, dim, shape.length + 1),
    formOf(reader, copies, "the count of a spread"),
  ];
  reader.needs.push(...needs);
  return { type, shape: shape.toSpliced(position, 0, form), at: (point) => at(point.toSpliced(position, 1)) };
}

function shift(reader: Reader, name: string, args: readonly Argument[]): Elements {
  const { atoms } = reader.builder;
  const keywords = name === "cshift" ? ["array", "shift", "dim"] : ["array", "shift", "boundary", "dim"];
  const found = matched(name, args, keywords, 2);
  const [array, dim] = [reader.elementsOf(found[0] as Expression), found.at(-1)];
  const { type, shape, isCostly } = array;
  if (shape.length === 0) unfit("it shifts a scalar");
  const position = dim ? dimensionIn(reader, dim, shape.length) : 0;
  const [length, { form: given, needs }] = [shape[position], formOf(reader, found[1] as Expression, "a shift")];
  if (atoms.varies(given) || atoms.varies(length))
    unfit("a shift, or the length of what it shifts, changes in the loops");
  reader.needs.push(...needs);
  const known = constantOf(given);
  const moved = (point: readonly Form[], by: Form) => (): Scalar =>
    array.at(point.with(position, sum(point[position], by)));

  if (name === "cshift") {
    const rest = atoms.computed("remainder", [given, length]);
    const amount =
      known === undefined
        ? sum(rest, atoms.computed("choice", [rest, ZERO, length]))
        : known < 0n
          ? sum(given, length)
          : given;
    if (known !== undefined)
      reader.needs.push(
        ...reader.builder.holds(
          shifted(length, known < 0n ? known : -known),
          "the arrays are longer than their shifts",
        ),
      );
    const at = (point: readonly Form[]): Scalar =>
      either(
        reader,
        difference(length, sum(point[position], amount)),
        true,
        moved(point, amount),
        moved(point, difference(amount, length)),
      );
    return { type, shape, isCostly, at };
  }
  const boundary = found[2]
    ? cheap(reader, "boundary", reader.elementsOf(found[2]))
    : always(constant(reader, 0n, type));
  if (boundary.type.base !== type.base || boundary.type.bytes !== type.bytes)
    unfit("the boundary of an eoshift has another type");
  conform(reader, shape.toSpliced(position, 1), boundary.shape);
  const at = (point: readonly Form[]): Scalar => {
    const [from, outside] = [
      sum(point[position], given),
      (): Scalar => boundary.at(boundary.shape.length > 0 ? point.toSpliced(position, 1) : []),
    ];
    const below = (): Scalar =>
      either(reader, difference(length, from), known !== undefined, moved(point, given), outside);
    return either(reader, shifted(from, -1n), known !== undefined, below, outside);
  };
  return { type, shape, isCostly, at };
}

/** Whether the form is at least zero for arrays that are long enough. The test makes sure that they are. */
function isLikely({ builder, needs }: Reader, form: Form): boolean {
  const known = constantOf(form);
  const isSize = (id: string): boolean => builder.atoms.get(id).meaning.kind === "given";
  const grows = [...form].every(
    ([monomial, factor]) => monomial === "" || (factor > 0n && monomial.split(" ").every(isSize)),
  );
  if (known === undefined && grows) needs.push(...builder.holds(form, "the arrays are longer than their shifts"));
  return known === undefined ? grows : known >= 0n;
}

/** One way where the form is at least zero, and another elsewhere. With `mayCut`, each gets loops of its own if it can. */
function either(reader: Reader, form: Form, mayCut: boolean, then: () => Scalar, otherwise: () => Scalar): Scalar {
  const follows = (claim: Form): boolean =>
    [ZERO, ...reader.known].some((known) =>
      mayCut ? isLikely(reader, difference(claim, known)) : (constantOf(difference(claim, known)) ?? -1n) >= 0n,
    );
  if (follows(form)) return then();
  if (follows(negation(form))) return otherwise();
  if (mayCut && reader.cuttable.some((id) => (form.get(id) ?? 0n) ** 2n === 1n)) throw new Cut(form);
  const wide = { base: "integer", bytes: 8 } as const;
  return branch(
    reader,
    binary(reader, ">=", fromForm(reader, form, [], wide), constant(reader, 0n, wide)),
    then,
    otherwise,
  );
}
