/** A fault found by code that does not know where in the source it is. `read` adds the position. */
export class Malformed extends Error {}

export function reject(message: string): never {
  throw new Malformed(message);
}

/** "1 operand", "2 operands". */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
