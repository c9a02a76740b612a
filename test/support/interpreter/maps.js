/** Affine maps and lists of indices, as functions of a frame. */
import { INTEGER, wrap } from "./numbers.js";

const OPERATORS = Object.fromEntries(Object.entries(INTEGER).map(([name, operationFor]) => [name, operationFor(64)]));

const DYNAMIC = -(2n ** 63n);

/** One function for each of `expressions`, over the dims and then the symbols in `slots`. */
export function compileExpressions(expressions, dims, slots) {
  const compile = (expr) => {
    if (expr.kind === "constant") {
      const value = wrap(64, expr.value);
      return () => value;
    }
    if (expr.kind === "dim" || expr.kind === "symbol")
      return reader(slots[expr.position + (expr.kind === "dim" ? 0 : dims)]);
    const [operator, left, right] = [OPERATORS[expr.kind], compile(expr.left), compile(expr.right)];
    return (frame) => operator(left(frame), right(frame));
  };
  return expressions.map(compile);
}

export const compileMap = (map, slots) => compileExpressions(map.results, map.dims, slots);

export const reader = (slot) => (frame) => frame[slot];

export const greatest = (parts) => parts.reduce((left, right) => (frame) => larger(left(frame), right(frame)));
export const least = (parts) => parts.reduce((left, right) => (frame) => smaller(left(frame), right(frame)));

const larger = (a, b) => (a > b ? a : b);
const smaller = (a, b) => (a < b ? a : b);

/** The numbers in an array attribute, however it is written. */
export function integersOf(attribute) {
  return attribute.values ?? attribute.elements.map(({ value }) => value);
}

/** A list whose dynamic entries are the next operands, which it takes from `slots`. */
export function mixedList(attribute, slots) {
  const parts = integersOf(attribute).map((value) => (value === DYNAMIC ? reader(slots.shift()) : () => Number(value)));
  return (frame) => parts.map((part) => part(frame));
}
