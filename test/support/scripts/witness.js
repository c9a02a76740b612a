/** Holds the witness of a dependence against what a program does when it runs. */
import { lineOf } from "#dist/source.js";
import { Fault, run } from "../interpreter.js";

const MOST_ITERATIONS = 20_000;

const scalarsOf = ({ module }) =>
  module.regions[0].blocks[0].ops
    .find(({ attributes }) => attributes.get("sym_name").value === "kernel")
    .regions[0].blocks[0].args.filter(({ type }) => type.kind !== "memref")
    .map(({ name }) => name.replace(/_32$/, ""));

/**
 * "confirmed" if both iterations touch the witness's element, at their lines and in their order, and else "refuted".
 * Where that is not seen, but the witness needs a value that no argument sets or too long a run, it is "out of reach".
 * The sizes of a witness need not fit the buffers, so bounds are not checked.
 */
export function judgeWitness(unit, call, { dependence, witness }) {
  const scalars = scalarsOf(unit);
  const args = scalars.map((name, at) => witness.given[name] ?? call.args[at]);
  const sides = [
    [dependence.from, witness.first],
    [dependence.to, witness.second],
  ].map(([access, iteration]) => ({
    line: access.line,
    values: Object.entries(iteration).map(([name, value]) => ({ name: name.split(/[@#]/)[0], value })),
  }));
  const [, name, subscripts] = /%?(.*?)(\[.*)/.exec(witness.element);
  const indices = JSON.parse(subscripts);

  const isAt = ({ op, loops }, { line, values }) => {
    const own = loops.slice(Math.max(0, loops.length - values.length));
    return (
      values.every(({ name, value }, at) => {
        const copy = values.slice(0, at).filter((other) => other.name === name).length;
        return own.filter(({ variable }) => (variable.name ?? "") === name)[copy]?.value === value;
      }) && lineOf({ source: unit.source, offset: op.span?.start ?? 0 }) === line
    );
  };
  const isElement = ({ op, memref, buffer, address }) => {
    // The element is one of the view that the op takes, or of the buffer behind it.
    const { offset, strides } = op.operands.some((operand) => operand.name === name) ? memref : buffer.placement;
    // A flat buffer may be read as one of more dimensions.
    if (indices.length !== strides.length) return true;
    return address === indices.reduce((sum, index, dim) => sum + index * strides[dim], offset);
  };
  const firsts = [];
  let isSeen = false;
  const onAccess = (touch) => {
    const meets = (first) =>
      first.buffer === touch.buffer && first.address === touch.address && (first.write || touch.write);
    isSeen ||= isAt(touch, sides[1]) && firsts.some(meets);
    if (isAt(touch, sides[0]) && isElement(touch)) firsts.push(touch);
  };
  try {
    run(unit, { ...call, args }, { onAccess, unchecked: true, maxIterations: MOST_ITERATIONS });
  } catch (error) {
    if (!(error instanceof Fault)) throw error;
    if (!isSeen) return "out of reach";
  }
  if (isSeen) return "confirmed";
  return Object.keys(witness.given).every((name) => scalars.includes(name)) ? "refuted" : "out of reach";
}
