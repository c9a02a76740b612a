/** The Fortran that stands before a region's own statements: the test, the call of the optimized loops, and their results. */
import type { Atom } from "../../kernel/atoms.js";
import { constantOf, type Form } from "../../kernel/forms.js";
import type { Step, Stretch } from "../../kernel/test.js";
import { unfit } from "../../kernel/unfit.js";
import type { Variable } from "../lower/values.js";
import type { Found } from "../regions.js";
import type { Habits } from "./habits.js";
import { declarationsOf, type Procedure } from "./procedure.js";
import { floorDivision, formText, intrinsicsIn, Names } from "./text.js";

/** A block that leaves the one named `outer` once the work is done. */
export function guardFor(
  { kernel, surface, site }: Found,
  steps: readonly Step[],
  procedure: Procedure,
  outer: string,
  habits: Habits,
): string[] {
  const own = `${outer}_test`;
  const taken = new Names();
  for (const name of [outer, own, procedure.name, "lw_done", "lw_address", ...surface.names]) taken.fresh(name);
  const variables = new Map<unknown, { type: string; text: string }>([["done", { type: "logical", text: "lw_done" }]]);
  const nameOf = (key: unknown, hint: string, type = "integer(8)"): string => {
    if (!variables.has(key)) variables.set(key, { type, text: taken.fresh(`lw_${hint}`) });
    return variables.get(key)?.text as string;
  };
  const ofAtom = (atom: Atom): string => nameOf(atom, atom.name);
  const form = (each: Form, isWide = false): string => formText(each, (id) => ofAtom(kernel.atoms.get(id)), isWide);
  const wide = (each: Form): string => form(each, true);
  const grouped = (each: Form): string => (/^\w+$/.test(wide(each)) ? wide(each) : `(${wide(each)})`);
  const fails = (condition: string): string => `if (${condition}) exit ${own}`;

  function definition(atom: Atom, operands: readonly Form[]): string[] {
    const { meaning } = atom;
    const name = ofAtom(atom);
    if (meaning.kind === "given") {
      const line = `${name} = ${meaning.given.spell(form)}`;
      return meaning.isBounded ? [line] : [line, fails(`abs(${name}) > ${meaning.high}`)];
    }
    const [[a, b, c], list] = [operands, operands.map(wide).join(", ")];
    const values = {
      choice: () => `merge(${wide(b)}, ${wide(c)}, ${form(a)} >= 0)`,
      quotient: () => `${grouped(a)} / ${grouped(b)}`,
      remainder: () => `mod(${list})`,
      floor: () => floorDivision(wide(a), constantOf(b) as bigint),
      min: () => `min(${list})`,
      max: () => `max(${list})`,
      value: () => form(a),
    };
    return [`${name} = ${values[meaning.kind === "computed" ? meaning.operator : "value"]()}`];
  }

  /** Reals hold any address exactly, and cannot overflow. */
  function edge({ base, unit }: Stretch, offset: Form): string {
    const { isAddressable, text } = surface.variables.get(base.address.key) as Variable;
    if (!isAddressable) unfit(`${text} may share memory with another name in the loops, and that cannot be tested`);
    return `dble(transfer(lw_address(${text}), 0_8))${offset.size > 0 ? ` + ${unit} * dble(${form(offset)})` : ""}`;
  }

  function linesOf(step: Step): string[] {
    switch (step.kind) {
      case "let":
        return definition(step.atom, step.operands);
      case "small":
        return [fails(`abs(${ofAtom(step.atom)}) > ${step.limit}_8`)];
      case "any":
        return [fails(step.forms.map((each) => `${form(each)} < 0`).join(" .and. "))];
      case "cases":
        return [
          fails(
            [
              ...new Set(
                step.cases.map((forms) => `(${[...new Set(forms.map((each) => `${form(each)} < 0`))].join(" .or. ")})`),
              ),
            ].join(" .and. "),
          ),
        ];
      case "fact":
        return [fails(`.not. (${step.test.spell(form)})`)];
      case "work":
        return [
          fails(
            step.products
              .map((factors) => `${factors.map((each) => `dble(${form(each)})`).join(" * ")} < ${step.least}d0`)
              .join(" .and. "),
          ),
        ];
      case "apart":
        return [
          fails(
            `${edge(step.a, step.a.first)} < ${edge(step.b, step.b.end)} .and. ${edge(step.b, step.b.first)} < ${edge(step.a, step.a.end)}`,
          ),
        ];
      case "rows":
        return unfit("Fortran has no rows behind pointers");
    }
  }

  const types = [...procedure.resultTypes];
  const tests = [...surface.conditions.map((condition) => fails(`.not. (${condition})`)), ...steps.flatMap(linesOf)];
  const results = kernel.results.map((result) => {
    const { text, type, base } = result.target;
    const name =
      "value" in result
        ? nameOf(result, `${base.name}_after`, types.shift())
        : `int(${wide(result.form)}, ${type.bytes})`;
    const value = type.base === "logical" && type.bytes !== 4 ? `logical(${name}, ${type.bytes})` : name;
    const isGiven = (key: string): boolean => key === text.toLowerCase() || key === `logical(${text.toLowerCase()})`;
    const mayStay =
      "form" in result
        ? [...kernel.atoms.within([result.form])].some(
            ({ meaning }) => meaning.kind === "given" && isGiven(meaning.given.key),
          )
        : kernel.args.some((each) => each.kind === "input" && isGiven(each.given.key));
    const bits = (each: string): string => (type.base === "real" ? `transfer(${each}, 0_${type.bytes})` : each);
    // The source may not have assigned it, and its caller may have passed a constant.
    const test =
      result.isShared && mayStay
        ? `if (${bits(text)} ${type.base === "logical" ? ".neqv." : "/="} ${bits(value)}) `
        : "";
    return { actual: "value" in result ? [name] : [], assignment: `${test}${text} = ${value}` };
  });
  const actuals = procedure.actuals.map((actual) => ("form" in actual ? wide(actual.form) : actual.given.spell(form)));
  const call = `call ${procedure.name}(${[...actuals, ...results.flatMap(({ actual }) => actual), "lw_done"].join(", ")})`;
  const all = [
    ...new Set(tests),
    call,
    ...(habits.inlinesSingleCalls
      ? ["! With a second call, the compiler keeps the procedure out of line.", `if (.not. lw_done) ${call}`]
      : []),
    fails(".not. lw_done"),
    ...results.map(({ assignment }) => assignment),
    `exit ${outer}`,
  ];
  const words = new Set<string>();
  const lines = all.reduceRight<string[]>((later, line) => {
    const [, name] = /^(lw_\w+) =/.exec(line) ?? [];
    if (name && !words.has(name) && !surface.names.has(name)) return later;
    for (const word of line.match(/\w+/g) ?? []) words.add(word);
    return [line, ...later];
  }, []);
  const hidden = intrinsicsIn(lines).filter((name) => site.lookup(name) ?? site.isMentioned(name));
  const clash = hidden.find((name) => surface.names.has(name));
  if (clash) unfit(`its variable ${clash} hides a function that the test needs`, "rename the variable");
  const declarations = [
    ...(words.has("lw_address") ? ["use, intrinsic :: iso_c_binding, only: lw_address => c_loc"] : []),
    ...(hidden.length > 0 ? [`intrinsic :: ${hidden.join(", ")}`] : []),
    ...declarationsOf([...variables.values()].filter(({ text }) => words.has(text))),
  ];
  return [`${own}: block`, ...[...declarations, ...lines].map((line) => `  ${line}`), `end block ${own}`];
}
