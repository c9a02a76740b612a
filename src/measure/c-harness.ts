/** The C that joins a function of the user's own file to the driver. It stands after that file, so it can name what is static. */
import type { Reading } from "../languages/c/read.js";
import type { Found } from "../languages/c/regions.js";
import { within, type CType, type Definition, type Entity } from "../languages/c/syntax.js";
import { cellOf, isArithmetic, limitsOf, type Arithmetic } from "../languages/c/types.js";
import { withoutHeaders } from "../languages/c/write/function.js";
import { constantOf, ZERO } from "../languages/kernel/forms.js";
import { UserError, type Position } from "../source.js";
import type { AskedSizes } from "./call.js";
import { INTERFACE } from "./driver.js";
import { MOST_ELEMENTS, refuseStraySizes, sizingFor, type Measurable, type SourceHarness } from "./sources.js";

const codeOf = ({ kind, bits, ...rest }: Arithmetic): number =>
  "isBool" in rest && rest.isBool ? 0 : (kind === "float" ? -bits : bits) / 8;

export function functionsOfC({ regions }: Reading): Measurable[] {
  return [...new Set(regions.map(({ owner }) => owner))].map((owner) => {
    const own = regions.filter((region) => region.owner === owner);
    const kernels = own.map(({ kernel }) => kernel);
    return {
      name: owner.entity.name,
      start: owner.start,
      kernels,
      harnessFor: (asked, position) => harnessFor(owner, own, asked, position),
    };
  });
}

function harnessFor(
  owner: Definition,
  regions: readonly Found[],
  asked: AskedSizes,
  position: Position,
): SourceHarness {
  const { size, side, given, reach } = sizingFor(
    regions.map(({ kernel }) => kernel),
    asked,
  );
  const [data, prepare, reset, see, outputs, sizes]: string[][] = [[], [], [], [], [], []];
  const refuse = (name: string): never => {
    throw new UserError(
      `cannot make a value for ${name}; measure makes numbers, arrays, rows of pointers and structs of those`,
      position,
    );
  };
  const filled = (name: string, address: string, count: bigint | string, type: Arithmetic): void => {
    reset.push(`lw_fill((void *)${address}, ${count}, ${codeOf(type)}, ${outputs.length + 1});`);
    see.push(`lw_see(${outputs.push(name) - 1}, ${address}, ${count}, ${codeOf(type)});`);
  };
  const mapped = (bytes: bigint | string): string => {
    const name = `lw_memory${data.length}`;
    data.push(`static char *${name};`);
    prepare.push(`${name} = lw_map(${bytes});`);
    return name;
  };

  function number(name: string, type: Arithmetic): string {
    const text =
      given(name) ?? (type.kind === "float" ? "1.5" : String(size < limitsOf(type)[1] ? size : limitsOf(type)[1]));
    if (!(type.kind === "float" ? /^-?[\d.]+(e[+-]?\d+)?$/i : /^-?\d+$/).test(text))
      throw new UserError(`${name} takes a ${type.kind === "float" ? "" : "whole "}number, not '${text}'`);
    sizes.push(`${name.replace("->", ".")}=${text}`);
    return text;
  }

  /** The function may also use a buffer outside its regions, so each has room for a square of the greatest size. */
  function valueFor(name: string, type: CType): string {
    if (isArithmetic(type)) return number(name, type);
    if (type.kind !== "pointer") return refuse(name);
    const [{ target }, cell] = [type, cellOf(type.target)];
    if (isArithmetic(cell)) {
      const row = (each: CType): bigint =>
        each.kind === "array" ? (constantOf(each.count ?? ZERO) || side) * row(each.element) : 1n;
      const square = side * (target.kind === "array" ? row(target) : side);
      const count = [reach(name), square < MOST_ELEMENTS ? square : 0n, side].reduce((a, b) => (a > b ? a : b));
      const memory = mapped(count * BigInt(cell.bits / 8));
      filled(name, memory, count, cell);
      return `(void *)${memory}`;
    }
    if (target.kind === "pointer" && isArithmetic(target.target)) {
      const [length, bytes] = [side + 8n, BigInt(target.target.bits / 8)];
      const [table, memory] = [mapped(`${length} * sizeof(void *)`), mapped(length * length * bytes)];
      prepare.push(
        `for (long lw_row = 0; lw_row < ${length}; lw_row++) ((void **)${table})[lw_row] = ${memory} + lw_row * ${length * bytes};`,
      );
      filled(name, memory, length * length, target.target);
      return `(void *)${table}`;
    }
    if (target.kind !== "record" || !target.record.spelling || name.includes("->")) return refuse(name);
    const variable = `lw_struct${data.length}`;
    data.push(`static ${target.record.spelling} ${variable};`);
    for (const member of target.record.members ?? [])
      if (member.name && (isArithmetic(member.type) || member.type.kind === "pointer"))
        reset.push(`${variable}.${member.name} = ${valueFor(`${name}->${member.name}`, member.type)};`);
    return `&${variable}`;
  }

  const args = owner.parameters.map(({ name, type }) => valueFor(name, type));
  for (const { name, type, init } of globalsOf(owner)) {
    const cell = cellOf(type);
    if (type.kind === "array" && isArithmetic(cell)) filled(name, name, `sizeof ${name} / ${cell.bits / 8}`, cell);
    else if (type.kind === "pointer" ? !init : isArithmetic(type) && (!init || given(name)))
      reset.push(`${name} = ${valueFor(name, type)};`);
  }
  refuseStraySizes(asked, sizes, owner.entity.name, position);

  const { result, entity } = owner;
  const call = `lw_entry(${args.join(", ")})`;
  if (isArithmetic(result)) data.push(`static ${result.kind === "float" ? "double" : "long long"} lw_result;`);
  const callbacks = {
    prepare,
    reset,
    // Through a volatile pointer, the compiler cannot fit the function to these arguments.
    call: [
      `__typeof__(${entity.name}) *volatile lw_entry = ${entity.name};`,
      isArithmetic(result) ? `lw_result = ${call};` : `${call};`,
    ],
    see_memory: see,
    see_results: isArithmetic(result)
      ? [`lw_see(${outputs.push("the result") - 1}, &lw_result, 1, ${result.kind === "float" ? -8 : 8});`]
      : [],
  };
  const functions = Object.entries(callbacks).map(
    ([name, lines]) => `void lw_${name}(void) {\n  ${lines.join("\n  ")}\n}`,
  );
  const text = [withoutHeaders(INTERFACE), ...data, ...functions, THREADS].join("\n");
  return {
    sizes,
    programFor: (file) => ({
      text: `#define main lw_main\n#line 1\n${file.replace(/^\xEF\xBB\xBF/, "")}\n${text}`,
      outputs,
    }),
  };
}

const THREADS = `int lw_threads(void) {
  int lw_count = 0;
#pragma omp parallel reduction(+ : lw_count)
  lw_count++;
  return lw_count;
}
`;

function globalsOf({ body, locals }: Definition): Entity[] {
  const named = within(body).flatMap((node) =>
    node.kind === "name" && node.entity?.kind === "variable" ? node.entity : [],
  );
  return [...new Set(named)].filter((entity) => !locals.includes(entity) && !cellOf(entity.type).isConst);
}
