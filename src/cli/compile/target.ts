/** The machine that a compiler's flags aim at, as a target file. */
import { UserError, type Source } from "../../source.js";
import { hostTarget } from "../host.js";

/** The widest first. */
const VECTOR_UNITS = [
  { macro: "__AVX512F__", bytes: 64, registers: 32 },
  { macro: "__AVX__", bytes: 32, registers: 16 },
  { macro: "__aarch64__", bytes: 16, registers: 32 },
  { macro: "", bytes: 16, registers: 16 },
];

/** `macros` are those that the compiler predefines. Caches are known only under `-march=native`. */
export function targetFor(macros: ReadonlyMap<string, string>, flags: readonly string[], mostBytes = Infinity): Source {
  const { bytes, registers } =
    VECTOR_UNITS.find(({ macro }) => macros.has(macro)) ?? VECTOR_UNITS[VECTOR_UNITS.length - 1];
  const fuses = macros.has("__FMA__") || macros.has("__aarch64__");
  const own = Object.entries({
    vector_bytes: Math.min(bytes, mostBytes),
    vector_registers: registers,
    fused_multiply_add: Number(fuses),
  });
  const isNative = flags.some((flag) => /^-m(arch|cpu|tune)=native$/.test(flag));
  const host = isNative ? hostLines().filter((line) => !own.some(([name]) => line.includes(name))) : [];
  return {
    name: "<compiler's target>",
    text: [...host, ...own.map(([name, value]) => `parameter("${name}", ${value}).`)].join("\n"),
  };
}

function hostLines(): string[] {
  try {
    return hostTarget().text.split("\n");
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}
