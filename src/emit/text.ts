/** C expressions as text: parentheses, 64-bit index arithmetic that folds constants, and users' text made harmless. */

/** An expression without what stands in its brackets. */
function outline(expr: string): string {
  let depth = 0;
  let kept = "";
  for (const character of expr) {
    if ("([{".includes(character)) depth++;
    else if (")]}".includes(character)) depth--;
    else if (depth === 0) kept += character;
  }
  return kept;
}

/** Fit to be the operand of any prefix or infix operator. */
export function operand(expr: string): string {
  return /^[\w.]*$/.test(outline(expr)) ? expr : `(${expr})`;
}

/** Without parentheses around the whole. */
export function unwrapped(expr: string): string {
  const inner = expr.slice(1, -1);
  let depth = 0;
  const isOne =
    expr.startsWith("(") && [...inner].every((each) => (depth += Number(each === "(") - Number(each === ")")) >= 0);
  return isOne && expr.endsWith(")") ? inner : expr;
}

export function cast(type: string, expr: string): string {
  return `(${type})${operand(expr)}`;
}

export function literal(value: bigint): string {
  const wrapped = BigInt.asIntN(64, value);
  return wrapped === -(2n ** 63n) ? "INT64_MIN" : String(wrapped);
}

export function constantIn(expr: string): bigint | undefined {
  return /^-?\d+$/.test(expr) ? BigInt(expr) : undefined;
}

export function plus(left: string, right: string): string {
  const [a, b] = [constantIn(left), constantIn(right)];
  if (a !== undefined && b !== undefined) return literal(a + b);
  if (a === 0n || b === 0n) return a === 0n ? right : left;
  return right.startsWith("-") ? `${left} - ${right.slice(1)}` : `${left} + ${right}`;
}

export function times(left: string, right: string): string {
  const [a, b] = [constantIn(left), constantIn(right)];
  if (a !== undefined) return b === undefined ? times(right, left) : literal(a * b);
  if (b === 0n || b === 1n) return b === 0n ? "0" : left;
  const factor = /^[\w* ]*$/.test(outline(left)) ? left : `(${left})`;
  if (b !== undefined && b < 0n) return b === -1n ? `-${factor}` : `-${factor} * ${-b}`;
  return `${factor} * ${operand(right)}`;
}

export function product(factors: readonly string[]): string {
  return factors.reduce(times, "1");
}

/** `start` plus each index times its stride. */
export function dot(start: string, indices: readonly string[], strides: readonly string[]): string {
  return indices.reduce((sum, index, dim) => plus(sum, times(index, strides[dim])), start);
}

/** Octal escapes end after three digits, and an escaped `?` starts no trigraph. */
export function stringLiteral(text: string): string {
  const spell = (byte: number): string => {
    const character = String.fromCharCode(byte);
    return /[ -~]/.test(character) && !/["\\?]/.test(character) ? character : `\\${byte.toString(8).padStart(3, "0")}`;
  };
  return `"${Array.from(new TextEncoder().encode(text), spell).join("")}"`;
}

/** Nothing in `text` can end the comment, or join the next line to it. */
export function comment(text: string): string {
  return `// ${text.replace(/[^ -~]|[\\?]/g, "_")}`;
}

export function declaration(type: string, name: string): string {
  return type.endsWith("*") ? type + name : `${type} ${name}`;
}
