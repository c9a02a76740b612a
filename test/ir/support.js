import { print } from "#dist/ir/print.js";
import { read } from "#dist/ir/read.js";
import { UserError } from "#dist/source.js";

export const unitOf = (text) => read({ name: "in.mlir", text });

export const reprint = (text) => print(unitOf(text));

/** A function around `body`, which starts on line 2. */
export const inFunction = (body) => `func.func @f(%A: memref<8x8xf32>, %x: f32, %n: index) {\n${body}\nreturn\n}\n`;

/** The error that reading gives, as "line:column: message". */
export function faultOf(text) {
  try {
    unitOf(text);
    return "no error";
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const { location, message } = error.diagnostic;
    return `${location.line}:${location.column}: ${message}`;
  }
}
