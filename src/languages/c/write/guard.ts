/** The C that stands around a region's own loops: the test, the call of the optimized ones, and their results. */
import type { Prelude } from "../../../emit/prelude.js";
import type { Atom } from "../../kernel/atoms.js";
import { constantOf, spellForm, type Form } from "../../kernel/forms.js";
import type { Base, Table } from "../../kernel/needs.js";
import type { Argument, Kernel } from "../../kernel/kernel.js";
import type { Step, Stretch } from "../../kernel/test.js";
import type { Entity } from "../syntax.js";
import { withoutHeaders, type Helper } from "./function.js";

const APART = `/* Whether two stretches of memory, each from a first element to before an end, have no byte in common. */
static inline int lw_apart(uint64_t lw_a, int64_t lw_a_first, int64_t lw_a_end, unsigned lw_a_unit,
                           uint64_t lw_b, int64_t lw_b_first, int64_t lw_b_end, unsigned lw_b_unit) {
  const uint64_t lw_a_count = (uint64_t)lw_a_end - (uint64_t)lw_a_first, lw_b_count = (uint64_t)lw_b_end - (uint64_t)lw_b_first;
  const uint64_t lw_gap = lw_b + (uint64_t)lw_b_first * lw_b_unit - lw_a - (uint64_t)lw_a_first * lw_a_unit;
  return lw_a_end <= lw_a_first || lw_b_end <= lw_b_first ||
         ((lw_a_count | lw_b_count) >> 56 == 0 && lw_gap >= lw_a_count * lw_a_unit && -lw_gap >= lw_b_count * lw_b_unit);
}`;

const ADDRESS = "(__UINTPTR_TYPE__)";
const LONGEST_PITCH = 2n ** 29n;

/** The lines of a block that sets `lw_done`, and that `break` leaves. `conditions` are tested first. */
export function guardFor(
  kernel: Kernel<Entity>,
  callee: string,
  helper: Helper,
  prelude: Prelude,
  conditions: readonly string[],
): string[] {
  const taken = new Set(["done", "min", "max", "floordiv", "apart", "text", "row", callee.slice(3)]);
  const names = new Map<unknown, string>();
  const nameOf = (key: unknown, hint: string): string => {
    if (!names.has(key)) {
      const stem = hint.replace(/\W/g, "_");
      let name = stem;
      for (let count = 2; taken.has(name); count++) name = `${stem}_${count}`;
      taken.add(name);
      names.set(key, `lw_${name}`);
    }
    return names.get(key) as string;
  };
  const ofAtom = (atom: Atom): string => nameOf(atom, atom.name);
  const form = (each: Form): string => spellForm(each, (id) => ofAtom(kernel.atoms.get(id)));
  const grouped = (each: Form): string => (/^\w+$/.test(form(each)) ? form(each) : `(${form(each)})`);
  const address = (base: Base): string =>
    base.table ? nameOf(base.address.key, `${base.name}_rows`) : `${ADDRESS}${base.address.spell(form)}`;
  const fails = (condition: string): string => `if (${condition}) break;`;

  function definition(atom: Atom, operands: readonly Form[]): string[] {
    const { meaning } = atom;
    const name = ofAtom(atom);
    if (meaning.kind === "given") {
      const line = `const long long ${name} = (long long)(${meaning.given.spell(form)});`.replace(
        /= \(long long\)\((\w+)\)/,
        meaning.isBounded ? "= $1" : "= (long long)$1",
      );
      return meaning.isBounded ? [line] : [line, fails(`${name} < ${meaning.low} || ${name} > ${meaning.high}`)];
    }
    const operator = meaning.kind === "computed" ? meaning.operator : "value";
    if (operator === "choice")
      return [`const long long ${name} = ${form(operands[0])} >= 0 ? ${form(operands[1])} : ${form(operands[2])};`];
    const value =
      operator === "quotient" || operator === "remainder"
        ? operands.map(grouped).join(operator === "quotient" ? " / " : " % ")
        : operands
            .map(form)
            .reduce((a, b) =>
              prelude.call(operator === "floor" ? "floordiv" : operator === "min" ? "min" : "max", a, b),
            );
    return [`const long long ${name} = ${value};`];
  }

  function rows(base: Base, first: Form, last: Form): string[] {
    const { object, pitch, unit } = base.table as Table;
    const row = (index: string): string =>
      `${ADDRESS}(&${object.spell(form)})[${index}]`.replace(/\(&\(\*(\w+)\)\)/, "$1");
    const [step, start, next] = [ofAtom(pitch), address(base), nameOf(base.table, `${base.name}_row`)];
    const offset = (index: string): string => `${ADDRESS}${index} * ${ADDRESS}${step} * ${unit}`;
    return [
      `const long long ${step} = ${form(last)} > ${form(first)} ? (long long)((${row(`${form(first)} + 1`)} - ${row(form(first))}) / ${unit}) : ${LONGEST_PITCH};`,
      fails(`${step} > ${LONGEST_PITCH}`),
      `const __UINTPTR_TYPE__ ${start} = ${row(form(first))} - ${offset(grouped(first))};`,
      `long long ${next} = ${form(first)};`,
      `while (${next} <= ${form(last)} && ${row(next)} == ${start} + ${offset(next)}) ${next}++;`,
      fails(`${next} <= ${form(last)}`),
    ];
  }

  function linesOf(step: Step): string[] {
    switch (step.kind) {
      case "let":
        return definition(step.atom, step.operands);
      case "small":
        return [fails(`${ofAtom(step.atom)} < -${step.limit} || ${ofAtom(step.atom)} > ${step.limit}`)];
      case "any":
        return [fails(step.forms.map((each) => `${form(each)} < 0`).join(" && "))];
      case "cases": {
        const short = step.cases.map((forms) => [...new Set(forms.map((each) => `${form(each)} < 0`))].join(" || "));
        return [fails([...new Set(short)].map((each, _, all) => (all.length > 1 ? `(${each})` : each)).join(" && "))];
      }
      case "fact":
        return [fails(`!(${step.test.spell(form)})`)];
      case "work":
        return [
          fails(
            step.products
              .map((factors) => `(double)${factors.map(grouped).join(" * (double)")} < ${step.least}`)
              .join(" && "),
          ),
        ];
      case "rows":
        return rows(step.base, step.first, step.last);
      case "apart": {
        prelude.need(APART);
        const stretch = ({ base, first, end, unit }: Stretch): string =>
          `${address(base)}, ${form(first)}, ${form(end)}, ${unit}`;
        return [fails(`!lw_apart(${stretch(step.a)}, ${stretch(step.b)})`)];
      }
    }
  }

  function passed(argument: Argument, suffix: string): string {
    if (argument.kind === "index") return form(argument.form);
    if (argument.kind === "input") return earlier.get(argument.given.key) ?? argument.given.spell(form);
    const { buffer, origin, sizes, strides } = argument;
    const [, part, dim] = /^_(size|stride)(\d+)$/.exec(suffix) ?? [];
    if (part) return form((part === "size" ? sizes : strides)[Number(dim)]);
    const unit = "bits" in buffer.element ? buffer.element.bits / 8 : 8;
    if (constantOf(origin) === 0n)
      return `(void *)${buffer.base.table ? address(buffer.base) : buffer.base.address.spell(form)}`;
    return `(void *)(${address(buffer.base)} + ${ADDRESS}${grouped(origin)} * ${unit})`;
  }

  /** The constants that keep what shared variables held before the region, by the variable's name. */
  const earlier = new Map<string, string>();
  const tests = [...conditions.map(fails), ...kernel.steps.flatMap(linesOf)];
  const types = [...helper.resultTypes];
  const results = kernel.results.map((result) => {
    const { target, isShared } = result;
    const name = nameOf(result, `${target.name}_after`);
    const store = `${target.name} = ${"from" in result && result.from ? `(void *)${name}` : name};`;
    if ("value" in result) {
      const type = withoutHeaders(types.shift() ?? "");
      const own = { lines: [`${type} ${name} = 0;`], assignment: store, argument: [`&${name}`] };
      if (!isShared || !kernel.args.some((each) => each.kind === "input" && each.given.key === target.name)) return own;
      const before = nameOf(target, `${target.name}_before`);
      earlier.set(target.name, before);
      return {
        ...own,
        lines: [`const ${type} ${before} = ${target.name};`, ...own.lines],
        assignment: `if (__builtin_memcmp(&${name}, &${before}, sizeof ${name})) ${store}`,
      };
    }
    const before = [...kernel.atoms.within([result.form])].find(
      ({ meaning }) => isShared && meaning.kind === "given" && meaning.given.key === target.name,
    );
    const value = result.from
      ? `${ADDRESS}${result.from.spell(form)} + ${ADDRESS}${grouped(result.form)}`
      : form(result.form);
    return {
      lines: [`const ${result.from ? "__UINTPTR_TYPE__" : "long long"} ${name} = ${value};`],
      assignment: before ? `if (${name} != ${ofAtom(before)}) ${store}` : store,
      argument: [],
    };
  });
  const args = [
    ...helper.parameters.map(({ position, suffix }) => passed(kernel.args[position], suffix)),
    ...results.flatMap(({ argument }) => argument),
  ];
  const lines = [
    ...tests,
    ...results.flatMap((result) => result.lines),
    fails(`!${callee}(${args.join(", ")})`),
    ...results.map(({ assignment }) => assignment),
    "lw_done = 1;",
  ];
  return lines.reduceRight<string[]>((later, line) => {
    const [, name] = /^const [\w ]+ (lw_\w+) =/.exec(line) ?? [];
    return name && !later.some((each) => new RegExp(`\\b${name}\\b`).test(each)) ? later : [line, ...later];
  }, []);
}
