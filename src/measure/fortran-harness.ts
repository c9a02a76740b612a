/** The Fortran that joins a procedure of the user's own file to the driver. */
import { extname } from "node:path";
import type { Reading } from "../languages/fortran/read.js";
import type { Entity, Scope } from "../languages/fortran/scope.js";
import { nameOf, type Expression, type Unit } from "../languages/fortran/syntax.js";
import {
  folded,
  integerConstant,
  intrinsicTypeOf,
  specificationOf,
  type Intrinsic,
} from "../languages/fortran/types.js";
import { orUnfit, Unfit } from "../languages/kernel/unfit.js";
import { locate, UserError, type Position, type Source } from "../source.js";
import type { AskedSizes } from "./call.js";
import { refuseStraySizes, sizingFor, type Measurable, type SourceHarness } from "./sources.js";

/** They take the address of an array's first element, and so need no `c_loc`. */
const INTERFACE = `interface
subroutine lw_fill(data, count, type, seed) bind(c)
import
type(*) :: data(*)
integer(c_int64_t), value :: count, seed
integer(c_int), value :: type
end subroutine
subroutine lw_see(output, data, count, type) bind(c)
import
type(*) :: data(*)
integer(c_int64_t), value :: count
integer(c_int), value :: output, type
end subroutine
end interface`;

const THREADS = `integer(c_int) function lw_threads() bind(c)
integer :: count
count = 0
!$omp parallel reduction(+:count)
count = count + 1
!$omp end parallel
lw_threads = count
end function`;

const codeOf = ({ base, bytes }: Intrinsic): number =>
  base === "real" ? -bytes : base === "logical" && bytes === 1 ? 0 : bytes;

/** An internal procedure cannot be called from outside, nor can a main program. */
export function proceduresOfFortran({ regions, scopes }: Reading, source: Source): Measurable[] {
  const program = scopes.find(({ unit }) => unit?.kind === "program")?.unit;
  return scopes.flatMap((scope) => {
    const { name, kind, start } = scope.unit as Unit;
    const kernels = regions.flatMap(({ site, kernel }) => (site.owner === scope ? kernel : []));
    if (kernels.length === 0 || kind === "program" || (scope.parent && scope.parent.unit?.kind !== "module")) return [];
    const own = { name: name.toLowerCase(), start, kernels };
    return { ...own, harnessFor: (asked, position) => harnessFor(scope, own, asked, position, source, program) };
  });
}

/** The driver has a main program of its own. */
function withoutProgram(file: string, source: Source, program: Unit | undefined): string {
  if (!program) return file;
  const first = locate({ source, offset: program.start }).sourceLine;
  const isNamed = /^\s*program\b/i.test(first);
  if (!isNamed)
    throw new UserError("give the main program a program statement, so that measure can set it aside", {
      source,
      offset: program.start,
    });
  return file
    .replace(/^([ \t]*)program\b.*/im, "$1subroutine lw_main")
    .replace(/^([ \t]*)end\s*program\b.*/im, "$1end subroutine");
}

function harnessFor(
  scope: Scope,
  { name, kernels }: Omit<Measurable, "harnessFor">,
  given: AskedSizes,
  position: Position,
  source: Source,
  program?: Unit,
): SourceHarness {
  const unit = scope.unit as Unit;
  const asked = { ...given, named: new Map([...given.named].map(([key, value]) => [key.toLowerCase(), value])) };
  const sizing = sizingFor(kernels, {
    ...asked,
    named: new Map([...asked.named, ...[...asked.named].map(([key, value]) => [key.toUpperCase(), value] as const)]),
  });
  const [data, prepare, reset, see, outputs, sizes]: string[][] = [[], [], [], [], [], []];
  const refuse = (what: string): never => {
    throw new UserError(
      `cannot make a value for ${what}; measure makes numbers, logicals, letters that --size gives, and arrays of numbers`,
      position,
    );
  };

  function boundOf(expression: Expression | undefined): bigint | undefined {
    const known = integerConstant(expression, scope);
    const dummy = scope.lookup(nameOf(expression) ?? "");
    if (known !== undefined || dummy?.attributes.has("dummy"))
      return known ?? sizing.values(nameOf(expression) as string);
    if (expression?.kind === "binary")
      return folded(expression.operator, boundOf(expression.left), boundOf(expression.right));
    if (expression?.kind === "unary") return folded(expression.operator, 0n, boundOf(expression.operand));
    return expression?.kind === "group" ? boundOf(expression.inner) : undefined;
  }

  /** Each is an array, so that the driver can be shown it. */
  function actualFor(entity: Entity, at: number): string {
    const { dimensions, attributes } = entity;
    const [own, variable] = [entity.name.toLowerCase(), `lw_${at}`];
    const [text, specification] = [sizing.given(own), specificationOf(entity)];
    if (
      specification.base === "other" &&
      specification.what === "characters" &&
      !dimensions &&
      /^\w+$/.test(text ?? "")
    )
      return (sizes.push(`${own}=${text}`), `'${text}'`);
    const type = orUnfit(() => intrinsicTypeOf(entity));
    if (type instanceof Unfit || attributes.has("external") || (dimensions && type.base === "logical"))
      return refuse(entity.name);
    const bounds = (dimensions ?? []).map(({ shape, low, high }) => {
      const first = low ? boundOf(low) : 1n;
      const last = shape === "explicit" ? boundOf(high) : (first ?? 0n) + sizing.side - 1n;
      return first === undefined || last === undefined ? refuse(`the bounds of ${entity.name}`) : `${first}:${last}`;
    });
    if (dimensions?.some(({ shape }) => shape === "open")) sizes.push(`${own}(${bounds.join()})`);
    data.push(
      `${type.base}(${type.bytes}), ${attributes.has("pointer") ? "pointer, contiguous" : "allocatable"} :: ${variable}(${bounds.map(() => ":").join() || ":"})`,
    );
    prepare.push(`allocate (${variable}(${bounds.join() || 1}))`);
    const all = `${variable}, size(${variable}, kind=8), ${codeOf(type)}`;
    if (dimensions || !attributes.has("in")) see.push(`call lw_see(${outputs.push(entity.name) - 1}, ${all})`);
    if (dimensions) return (reset.push(`call lw_fill(${all}, ${at + 1}_8)`), variable);
    const value = text ?? { integer: String(sizing.size), real: "1.5", logical: "0" }[type.base];
    if (!{ integer: /^-?\d+$/, real: /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i, logical: /^[01]$/ }[type.base].test(value))
      throw new UserError(
        `${own} takes ${{ integer: "a whole number", real: "a number", logical: "0 or 1" }[type.base]}, not '${value}'`,
      );
    if (!attributes.has("result")) sizes.push(`${own}=${value}`);
    reset.push(
      `${variable} = ${type.base === "logical" ? `${value} == 1` : type.base === "real" && /[.e]/i.test(value) ? `${value}_8` : value}`,
    );
    return `${variable}(1)`;
  }

  const args = (unit.dummies ?? []).map((dummy, at) => actualFor(scope.variable(dummy), at)).join(", &\n");
  const result = unit.kind === "function" ? scope.variable(unit.result ?? unit.name) : undefined;
  const call = result
    ? `${actualFor(result, unit.dummies?.length ?? 0)} = lw_entry(${args})`
    : `call ${scope.parent ? "lw_entry" : name}(${args})`;
  refuseStraySizes(asked, sizes, name, position);
  const isOpen = (unit.dummies ?? []).some((dummy) => scope.variable(dummy).dimensions?.[0].shape === "open");
  if (!scope.parent && (result || isOpen))
    throw new UserError(`measure cannot call ${name} without its interface; put it in a module`, position);
  const callbacks = { prepare, reset, call: [call], see_memory: see, see_results: [] };
  const harness = [
    "module lw_harness",
    "use, intrinsic :: iso_c_binding",
    ...(scope.parent ? [`use ${scope.parent.unit?.name}, only: lw_entry => ${name}`] : []),
    "implicit none",
    INTERFACE,
    ...data,
    "contains",
    ...Object.entries(callbacks).flatMap(([own, lines]) => [
      `subroutine lw_${own}() bind(c)`,
      ...lines,
      "end subroutine",
    ]),
    THREADS,
    "end module\n",
  ].join("\n");
  const fortran = { extension: /^\.f/i.test(extname(source.name)) ? extname(source.name) : ".f90", harness };
  return { sizes, programFor: (file) => ({ text: withoutProgram(file, source, program), outputs, fortran }) };
}
