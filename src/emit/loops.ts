/** Loops. The outermost one whose iterations are to run at once gets an OpenMP pragma. */
import { reductionsOf } from "../ir/dialects/kinds.js";
import { typeOf } from "../ir/dialects/definition.js";
import type { Op, Type, Value } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { initialValues } from "../region/extract.js";
import { bodyOf, integerOf, integersOf, mapOf } from "../ir/ops.js";
import type { Body, Writers } from "./body.js";
import type { Fork } from "./forks.js";
import { applied, extreme, mixed } from "./indices.js";
import { bitsOf, scalarName } from "./prelude.js";
import { signed, stepOf, unsigned, wrapped } from "./scalars.js";
import { literal } from "./text.js";
import { writeThreaded } from "./threaded.js";

interface Range {
  readonly variable: Value;
  readonly lower: string;
  readonly upper: string;
  readonly step: string;
  readonly isUnsigned?: boolean;
  /** The step past the last iteration stays within the counter's type. */
  readonly fits?: boolean;
}

function headerOf({ variable, lower, upper, step, isUnsigned, fits }: Range, out: Body): string {
  const [{ type, name }] = out.name(variable);
  const counter = typeOf(variable);
  if ((counter.kind === "index" || fits) && !isUnsigned) {
    return `for (${type} ${name} = ${lower}; ${name} < ${upper}; ${step === "1" ? `${name}++` : `${name} += ${step}`})`;
  }
  const test = [name, upper].map((side) => (isUnsigned ? unsigned : signed)(side, counter)).join(" < ");
  const next = wrapped(`${unsigned(name, counter)} + ${unsigned(step, counter)}`, counter);
  return `for (${type} ${name} = ${lower}; ${test}; ${name} = ${next})`;
}

/** The product is one of doubles, which cannot overflow. */
function pragmaOf({ loops, least }: Fork, out: Body): string {
  const lengths = loops.map((op) => {
    const { lower, upper, step } = affineRange(op, out);
    return `(double)${lower === "0" ? `(${upper})` : `(${upper} - (${lower}))`}${step === "1" ? "" : ` / ${step}`}`;
  });
  return `#pragma omp parallel for${loops.length > 0 ? ` if (${lengths.join(" * ")} >= ${least})` : ""}`;
}

function nested([range, ...inner]: readonly Range[], out: Body, write: () => void): void {
  if (!range) return write();
  const fork = out.threaded ? undefined : out.file.forks.get(range.variable);
  const writeBody = (): void => nested(inner, out, write);
  const hint = out.file.hints.get(range.variable);
  // OpenMP's pragma must stand directly before its loop.
  if (fork) out.line(pragmaOf(fork, out));
  else if (hint) {
    out.prelude.need(hint.definition);
    out.line(hint.macro);
  }
  out.braces(() => headerOf(range, out), fork ? () => writeThreaded(out, writeBody) : writeBody);
}

function sequential(op: Op, range: Omit<Range, "variable">, out: Body): void {
  const [variable, ...carried] = bodyOf(op).args;
  const variables = out.declare(carried, out.flat(initialValues(op)));
  nested([{ ...range, variable }], out, () => out.assign(variables, out.block(bodyOf(op)).operands));
  out.alias(op.results, carried);
}

function affineBounds(op: Op, names: readonly string[], out: Body): string[][] {
  const [lower, upper] = names.map((name) => mapOf(op, name));
  return [applied(lower, op.operands, out), applied(upper, op.operands.slice(lower.dims + lower.symbols), out)];
}

function affineRange(op: Op, out: Body): Omit<Range, "variable"> {
  const [lower, upper] = affineBounds(op, ["lowerBoundMap", "upperBoundMap"], out);
  const step = literal(integerOf(op, "step") ?? 1n);
  return { lower: extreme("max", lower, out), upper: extreme("min", upper, out), step };
}

/** What a reduction over no iterations gives. */
function identityOf(kind: string, type: Type): string {
  const half = 1n << BigInt(bitsOf(type) - 1);
  if (kind.startsWith("mul")) return "1";
  if (kind === "andi" || kind === "minu") return wrapped("-1", type);
  if (kind === "mins" || kind === "maxs") return literal(kind === "mins" ? half - 1n : -half);
  if (kind.endsWith("numf")) return '__builtin_nan("")';
  return kind.endsWith("imumf") ? `${kind === "maximumf" ? "-" : ""}__builtin_inf()` : "0";
}

function affineParallel(op: Op, out: Body): void {
  const [lower, upper] = affineBounds(op, ["lowerBoundsMap", "upperBoundsMap"], out);
  const ranges = bodyOf(op).args.map((variable, at) => ({
    variable,
    lower: extreme("max", lower.splice(0, Number(integersOf(op, "lowerBoundsGroups")[at])), out),
    upper: extreme("min", upper.splice(0, Number(integersOf(op, "upperBoundsGroups")[at])), out),
    step: literal(integersOf(op, "steps")[at]),
  }));
  const kinds = reductionsOf(op);
  const types = op.results.map(typeOf);
  types.forEach(scalarName);
  const identities = kinds.map((kind, at) => identityOf(kind, types[at]));
  const totals = out.declare(op.results, identities);
  nested(ranges, out, () =>
    out.block(bodyOf(op)).operands.forEach((value, at) => {
      const [{ name }, type] = [totals[at], types[at]];
      const step = stepOf(kinds[at], type);
      out.line(`${name} = ${step({ args: [name, out.of(value)], from: type, to: type, prelude: out.prelude, op })};`);
    }),
  );
}

function rangesOf(op: Op, [lower, upper, steps]: readonly string[][]): Range[] {
  return bodyOf(op).args.map((variable, at) => ({ variable, lower: lower[at], upper: upper[at], step: steps[at] }));
}

function scfParallel(op: Op, out: Body): void {
  const rank = bodyOf(op).args.length;
  const bounds = [0, 1, 2].map((part) => op.operands.slice(part * rank, (part + 1) * rank).map(out.of));
  const totals = op.results.map((result, at) => out.declare([result], out.slots(initialValues(op)[at])));
  nested(rangesOf(op, bounds), out, () => {
    const reduce = out.block(bodyOf(op));
    reduce.operands.forEach((value, at) => {
      out.alias(bodyOf(reduce, at).args, [op.results[at], value]);
      out.assign(totals[at], out.block(bodyOf(reduce, at)).operands);
    });
  });
}

function scfWhile(op: Op, out: Body): void {
  const [before, after] = [bodyOf(op, 0), bodyOf(op, 1)];
  const carried = out.declare(before.args, out.flat(op.operands));
  const results = out.declare(op.results);
  out.alias(after.args, op.results);
  out.braces(
    () => "for (;;)",
    () => {
      const [condition, ...passed] = out.block(before).operands;
      out.assign(results, passed);
      out.line(`if (!${out.of(condition)}) break;`);
      out.assign(carried, out.block(after).operands);
    },
  );
}

/** Elsewhere the counter wraps, as it does through LLVM. */
function counterFits({ operands: [, upper, step] }: Op, out: Body): boolean {
  const greatest = (1n << BigInt(bitsOf(typeOf(upper)) - 1)) - 1n;
  const [end = greatest, stride = 0n] = [upper, step].map(out.file.integers.constant);
  return stride > 0n && end - 1n + stride <= greatest;
}

export const LOOPS: Writers = {
  "affine.for": (op, out) => sequential(op, affineRange(op, out), out),
  "affine.parallel": affineParallel,
  "scf.for": (op, out) => {
    const [lower, upper, step] = op.operands.map(out.of);
    sequential(
      op,
      { lower, upper, step, isUnsigned: op.attributes.has("unsignedCmp"), fits: counterFits(op, out) },
      out,
    );
  },
  "scf.parallel": scfParallel,
  "scf.forall": (op, out) => {
    if (op.results.length > 0) reject("it has shared outputs");
    const bounds = mixed(op, ["staticLowerBound", "staticUpperBound", "staticStep"], op.operands, out);
    nested(rangesOf(op, bounds), out, () => out.block(bodyOf(op)));
  },
  "scf.while": scfWhile,
};
