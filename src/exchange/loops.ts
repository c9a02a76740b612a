/** The loops of a scop as C, around its bodies. A body is not touched: its iterators are declared before it. */
import type { Op, Value } from "../ir/ir.js";
import { addDefinitions, bodyOf, mapOf, walk } from "../ir/ops.js";
import { statementBody, parameterNames } from "../languages/openscop/extensions.js";
import { abs } from "../presburger/integers.js";
import { offset, scale, type Constraint, type Linear } from "../presburger/linear.js";
import { constraintsOf, isGuard, isLoop, loopsOf } from "../region/extract.js";
import type { Loop } from "../region/nest.js";
import { Space } from "../region/space.js";
import { formText } from "./c-text.js";
import type { Lowered } from "./lower.js";
import { Identifiers } from "./names.js";
import { nameOf } from "./relations.js";

const GREATEST_INT = 2n ** 31n - 1n;

const MACROS = {
  floord: "(n, d) ((n) < 0 ? -((-(n) + (d) - 1) / (d)) : (n) / (d))",
  min: "(a, b) ((a) < (b) ? (a) : (b))",
  max: "(a, b) ((a) > (b) ? (a) : (b))",
};

const wordsIn = (text: string): string[] => text.match(/[A-Za-z_]\w*/g) ?? [];
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);

/** `func` is the scop's function, as the passes leave it. */
export function loopsAsC({ scop, parametersIn, endless }: Lowered, func: Op): string {
  const rows = scop.statements.flatMap(({ relations }) =>
    relations.flatMap(({ parts }) => parts.flatMap((part) => part.rows)),
  );
  const type = rows.some((row) => row.some((number) => abs(number) >= GREATEST_INT)) ? "long long" : "int";
  const space = new Space(addDefinitions(new Map(), func), new Set(), () => true);
  const bodies = scop.statements.map((statement, at) => statementBody(statement, at + 1));
  const parameters = parameterNames(scop);
  const names = new Map(parametersIn(space).map((form, at) => [nameOf(form), parameters[at]]));
  const words = bodies.flatMap(({ iterators, text }) => [...iterators, ...wordsIn(text)]);
  const needed = new Set<string>();
  const endlessName = endless && nameOf(space.formOf(endless));

  function text(form: Linear): string {
    const made = formText(form, space, (name) => {
      const meaning = space.get(name);
      const op = "value" in meaning ? space.definitions.get(meaning.value) : undefined;
      return (
        names.get(name) ??
        (op ? extreme(op.name === "affine.min" ? "min" : "max", space.formsOf(mapOf(op, "map"), op.operands)) : name)
      );
    });
    if (made.includes("floord(")) needed.add("floord");
    return made;
  }

  function extreme(macro: "min" | "max", forms: readonly Linear[]): string {
    if (forms.length > 1) needed.add(macro);
    return forms.map(text).reduce((all, next) => `${macro}(${all}, ${next})`);
  }

  /** 1 or -1 if the form grows or falls without bound, and else 0. */
  function drift({ terms }: Linear): number {
    const drifts = [...terms].map(([name, factor]) => {
      const meaning = space.get(name);
      return Number(factor) * (meaning.kind === "division" ? drift(meaning.numerator) : Number(name === endlessName));
    });
    return Math.sign(drifts.reduce((a, b) => a + b, 0));
  }

  function testText({ expr, equality }: Constraint): string {
    const side = (form: Linear): string =>
      text({
        constant: form.constant > 0n ? form.constant : 0n,
        terms: new Map([...form.terms].filter(([, factor]) => factor > 0n)),
      });
    return `${side(expr)} ${equality ? "==" : ">="} ${side(scale(expr, -1n))}`;
  }

  /** A loop has the name of an iterator if that hides nothing from any statement in it. */
  function nameFor({ value, op }: Loop, outer: readonly string[]): string {
    const { name = "c" } = value;
    let isFree = /^[A-Za-z_]\w*$/.test(name) && new Identifiers([...parameters, ...outer]).fresh(name) === name;
    walk(op, ({ instance }) => {
      if (!instance) return;
      const { iterators, text } = bodies[instance.statement];
      const own: Value | undefined = instance.iterators[iterators.lastIndexOf(name)];
      isFree &&= own === value || !wordsIn(text).includes(name);
    });
    return isFree ? name : new Identifiers([...parameters, ...outer, ...words]).fresh(`c${outer.length + 1}`);
  }

  function loopLines(op: Op, outer: readonly string[]): string[] {
    const loops = loopsOf(op, space);
    const own = loops.reduce((all, loop) => [...all, nameFor(loop, all)], outer);
    loops.forEach((loop, at) => names.set(loop.variable, own[outer.length + at]));
    if (
      loops.some(({ lower, upper }) => lower.some((form) => drift(form) > 0) || upper.some((form) => drift(form) < 0))
    )
      return [];
    return loops.reduceRight(
      (inner, { variable, lower, upper, step, parallel }) => {
        const [name, ends] = [
          names.get(variable),
          upper.filter((form) => drift(form) === 0).map((form) => offset(form, -1n)),
        ];
        const test = ends.length > 0 ? ` ${name} <= ${extreme("min", ends)}` : "";
        const start = extreme(
          "max",
          lower.filter((form) => drift(form) === 0),
        );
        const head = `for (${type} ${name} = ${start};${test}; ${name}${step === 1n ? "++" : ` += ${step}`}) {`;
        return [...(parallel ? ["#pragma omp parallel for"] : []), head, ...indented(inner), "}"];
      },
      linesOf(bodyOf(op).ops, own),
    );
  }

  function guardLines(op: Op, outer: readonly string[]): string[] {
    const tests = constraintsOf(op, space).filter(({ expr }) => drift(expr) <= 0);
    const [then, otherwise] = op.regions.map(({ blocks }) => linesOf(blocks.at(0)?.ops ?? [], outer));
    if (tests.some(({ expr }) => drift(expr) < 0)) return otherwise;
    if (tests.length === 0) return then;
    return [
      `if (${tests.map(testText).join(" && ")}) {`,
      ...indented(then),
      ...(otherwise.length > 0 ? ["} else {", ...indented(otherwise)] : []),
      "}",
    ];
  }

  function statementLines({ statement, iterators }: NonNullable<Op["instance"]>): string[] {
    const body = bodies[statement];
    const values = new Map(body.iterators.map((name, at) => [name, text(space.formOf(iterators[at]))]));
    const declared = [...values].filter(([name, value]) => value !== name && wordsIn(body.text).includes(name));
    const lines = body.text.split("\n");
    return declared.length === 0
      ? lines
      : ["{", ...indented([...declared.map(([name, value]) => `const ${type} ${name} = ${value};`), ...lines]), "}"];
  }

  function linesOf(ops: readonly Op[], outer: readonly string[]): string[] {
    return ops.flatMap((op) =>
      isLoop(op)
        ? loopLines(op, outer)
        : isGuard(op)
          ? guardLines(op, outer)
          : op.instance
            ? statementLines(op.instance)
            : [],
    );
  }

  const lines = linesOf(bodyOf(func).ops, []);
  const macros = Object.entries(MACROS).flatMap(([name, rest]) =>
    needed.has(name) ? [`#ifndef ${name}`, `#define ${name}${rest}`, "#endif"] : [],
  );
  return [...macros, ...lines].map((line) => `${line}\n`).join("");
}
