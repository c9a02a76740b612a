/** The functions of the C library and the compiler's own that a region may call. */
import { comparison } from "../../kernel/conditions.js";
import { difference, exactQuotient, scaled, shifted, sum, term, type Form } from "../../kernel/forms.js";
import { joined, type Domain } from "../../kernel/needs.js";
import { unfit } from "../../kernel/unfit.js";
import { cellOf, DOUBLE, FLOAT, INT, integerType, irType, isArithmetic, isSameType } from "../types.js";
import { binary, unary } from "./arithmetic.js";
import { load, store } from "./memory.js";
import { asNumber, constant, converted, exact, fromTruth, integerOf, knownValue } from "./numbers.js";
import type { Reader } from "./reader.js";
import { VOID, type Datum, type Integer, type Pointer } from "./values.js";

const named = (names: string, arity: number): [string, readonly [string, number]][] =>
  names.split(" ").map((name) => [name, [`math.${name}`, arity]]);

/** These may set `errno`. */
const FALLIBLE = new Map([
  ...named("acos acosh asin asinh atan atanh cbrt cos cosh erf erfc exp exp2 log log10 log2 sin sinh sqrt tan tanh", 1),
  ...named("atan2", 2),
  ["pow", ["math.powf", 2]],
  ["fmod", ["arith.remf", 2]],
]);
const INFALLIBLE = new Map([
  ...named("ceil floor round trunc", 1),
  ...named("copysign", 2),
  ...named("fma", 3),
  ["fabs", ["math.absf", 1]],
  ["fmin", ["arith.minnumf", 2]],
  ["fmax", ["arith.maxnumf", 2]],
]);

/** Nothing, if the function is not known. */
export function libraryValue(reader: Reader, full: string, evaluated: () => Datum[]): Datum | undefined {
  const { builder, setting } = reader;
  const name = full.replace(/^__builtin_/, "");
  if (name === full && !setting.dialect.hasLibrary) return undefined;
  const stem = [name, name.replace(/f$/, "")].find(
    (each) => FALLIBLE.has(each) || INFALLIBLE.has(each) || (name !== full && /^(inf|huge_val)$/.test(each)),
  );
  if (stem) {
    const type = stem === name ? DOUBLE : FLOAT;
    const [op, arity] = FALLIBLE.get(stem) ?? INFALLIBLE.get(stem) ?? [];
    if (op === undefined) return { kind: "float", type, data: builder.constant(Infinity, irType(type)) };
    if (FALLIBLE.has(stem) && setting.readsErrno)
      unfit(`it calls ${name}, which may set errno, and the file reads errno`, "compile with -fno-math-errno");
    const args = evaluated().map((arg) => converted(reader, asNumber(arg), type).data);
    // Of two zeros, the C library's fmin and fmax give the second.
    return args.length === arity
      ? { kind: "float", type, data: builder.op(op, op.endsWith("numf") ? args.reverse() : args, irType(type)) }
      : undefined;
  }
  if (/^l{0,2}abs$/.test(name)) {
    const type = integerType([32, setting.dialect.longBits, 64][name.length - 3], true);
    const value = converted(reader, asNumber(evaluated()[0] ?? VOID), type);
    const isNegative = comparison(reader.builder, "<", type, value.data, constant(reader, 0n, type).data);
    const data = { type: irType(type) };
    builder.select(isNegative, unary(reader, "-", value).data, value.data, data);
    return integerOf(type, data, undefined, false, [], "is computed with abs");
  }
  if (full === "__builtin_expect")
    return converted(reader, asNumber(evaluated()[0] ?? VOID), integerType(setting.dialect.longBits, true));
  if (full === "__builtin_isnan") {
    const value = asNumber(evaluated()[0] ?? VOID);
    return fromTruth(
      reader,
      (binary(reader, "!=", value, value) as Integer).truth ?? unfit("it asks whether an integer is NaN"),
      INT,
    );
  }
  return name === "memset" || name === "memcpy" ? bulk(reader, name, evaluated()) : undefined;
}

/** `memset` to zero, and `memcpy` between arrays of one type, as loops over their elements. */
function bulk(reader: Reader, name: string, [to, from, length]: readonly (Datum | undefined)[]): Datum {
  const { builder } = reader;
  const type = to?.kind === "pointer" ? cellOf(to.target) : undefined;
  const isAlike =
    from?.kind === "pointer"
      ? name === "memcpy" && type && isSameType(type, cellOf(from.target))
      : from?.kind === "integer" && knownValue(from) === 0n;
  const { form, needs = [] } = length?.kind === "integer" ? exact(reader, length) : {};
  const bytes = type && isArithmetic(type) ? BigInt(type.bits / 8) : 0n;
  const count = form && bytes > 0n ? exactQuotient(form, bytes) : undefined;
  const counter = builder.atoms.add(`${name}_at`, { kind: "counter" });
  const upper = count && builder.atoms.conjuncts(shifted(difference(count, term(counter.id)), -1n));
  if (to?.kind !== "pointer" || !type || !isAlike || !upper)
    return unfit(`it calls ${name}, and not for whole numbers of one type`);
  const bounds: Form[] = [term(counter.id), ...upper];
  const domain: Domain = { parent: builder.domain, cases: [bounds], isGuarded: builder.domain.isGuarded, counter };
  const at = (pointer: Pointer): Pointer => ({
    ...pointer,
    target: cellOf(pointer.target),
    offset: sum(pointer.offset, scaled(term(counter.id), bytes)),
  });
  const { nodes } = builder.aside(domain, () =>
    store(reader, at(to), from?.kind === "pointer" ? load(reader, at(from)) : constant(reader, 0n, INT)),
  );
  builder.add({
    kind: "loop",
    counter,
    bounds,
    domain,
    needs: joined(needs),
    carried: [],
    body: nodes,
    span: builder.span,
  });
  return to;
}
