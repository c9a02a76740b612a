/**
 * Index expressions: a number, the name of a loop or symbol, or `[operator, ...operands]`. The operators are `+`, `*`,
 * `mod`, `floordiv` and `ceildiv` (the last three by a positive number), `apply`, which computes its operand in an
 * affine.apply of its own, `arith`, which computes it by arith ops,
 * and `lookup`, which loads a value from 0 to 7 from a table.
 */

export const DIVISIONS = ["mod", "floordiv", "ceildiv"];

export function plus(left, right) {
  if (typeof left === "number" && typeof right === "number") return left + right;
  if (left === 0 || right === 0) return left === 0 ? right : left;
  if (typeof right === "number" && left[0] === "+" && typeof left[2] === "number")
    return plus(left[1], left[2] + right);
  return ["+", left, right];
}

export function times(index, factor) {
  if (typeof index === "number" && typeof factor === "number") return index * factor + 0;
  return factor === 1 ? index : ["*", index, factor];
}

/** The index and everything inside it. */
export function partsOf(index) {
  return Array.isArray(index) ? [index, ...index.slice(1).flatMap(partsOf)] : [index];
}

export const namesIn = (index) => partsOf(index).filter((part) => typeof part === "string");

/** `[low, high]`, which hold every value of an index when each name stays within `ranges`. */
export function rangeOf(index, ranges) {
  if (typeof index === "number") return [index, index];
  if (typeof index === "string") return ranges[index];
  const [left, right] = index.slice(1).map((operand) => rangeOf(operand, ranges));
  switch (index[0]) {
    case "+":
      return [left[0] + right[0], left[1] + right[1]];
    case "*": {
      const corners = left.flatMap((a) => right.map((b) => a * b));
      return [Math.min(...corners), Math.max(...corners)];
    }
    case "mod":
      return [0, index[2] - 1];
    case "floordiv":
      return left.map((end) => Math.floor(end / index[2]));
    case "ceildiv":
      return left.map((end) => Math.ceil(end / index[2]));
    case "apply":
    case "arith":
      return left;
    case "lookup":
      return [0, 7];
    default:
      throw new Error(`${index[0]} is no operator of an index`);
  }
}

/** Whether an index is sure to differ when `name` does, whatever the names in `varying` do meanwhile. */
export function tellsApart(index, name, varying) {
  if (!Array.isArray(index)) return index === name;
  const [operator, left, right] = index;
  const isFixed = (other) => namesIn(other).every((each) => each !== name && !varying.includes(each));
  const tells = (operand) => tellsApart(operand, name, varying);
  if (operator === "+") return (tells(left) && isFixed(right)) || (tells(right) && isFixed(left));
  if (operator === "*") return tells(left) && typeof right === "number" && right !== 0;
  return operator === "apply" && tells(left);
}
