/**
 * Assignments, `where` and `forall`, in their plain meaning: evaluate everything, then store. Where the values do not
 * read the array that gets them, they need no temporary. All other temporaries are left for the passes to remove.
 */
import { constantOf, difference, idsIn, ONE, shifted, type Form } from "../../kernel/forms.js";
import type { Access } from "../../kernel/needs.js";
import { allNodes, type Node } from "../../kernel/nodes.js";
import { unfit } from "../../kernel/unfit.js";
import { isNamedOutside } from "../liveness.js";
import type { Branch, Index, Path, Statement, StatementOf } from "../syntax.js";
import { intrinsicTypeOf, LOGICAL } from "../types.js";
import { evaluated, sectionOf, store, temporary, type Section } from "./arrays.js";
import { boundsOf, conform } from "./bounds.js";
import { branch, connected } from "./branches.js";
import { addLoop, eachPoint, rangeOf, type Range } from "./loops.js";
import { fromForm, unary } from "./numbers.js";
import type { Reader } from "./reader.js";
import { isSameElement } from "./speculation.js";
import type { Elements, Scalar } from "./values.js";
import { assign, variableOf } from "./variables.js";

/** Runs the body for each element that is to be stored. Its point is among the elements of a temporary. */
type Sweep = (body: (point: readonly Form[]) => void) => void;

const argsOf = ({ parts }: Path): Path["parts"][number]["args"] => parts[parts.length - 1].args;
const atPoint = ({ at, shape }: Elements, point: readonly Form[]): Scalar => at(shape.length > 0 ? point : []);
const accessesIn = (nodes: readonly Node[], kind: string): Access[] =>
  allNodes(nodes).flatMap((node) => ("access" in node && node.kind === kind ? node.access : []));

/** Whether an array that the nodes store is also touched at another element. */
function overlaps(nodes: readonly Node[]): boolean {
  const [loads, stores] = [accessesIn(nodes, "load"), accessesIn(nodes, "store")];
  return [...loads, ...stores].some((access) =>
    stores.some((other) => other.base === access.base && !isSameElement(access, other)),
  );
}

/** Keeps what `read` adds if `isSound` says so of its nodes. */
function tried(reader: Reader, read: () => void, isSound: (nodes: readonly Node[]) => boolean): boolean {
  const { builder } = reader;
  const { nodes } = builder.aside(builder.domain, () => reader.apart(read));
  if (!isSound(nodes)) return false;
  for (const node of nodes) builder.add(node);
  return true;
}

/** A load of the array that is stored, with the store of its own iteration. */
interface Reread {
  readonly load: Access;
  readonly store: Access;
}

/** The dimensions along which the stores had best run backward, so that the passes find each element read before it is stored. */
function backwardDimensions(rereads: readonly Reread[], point: readonly Form[]): Set<number> {
  const signs = new Map<number, Set<boolean>>();
  for (const { load, store } of rereads) {
    const gaps = (store.subscripts ?? []).map((form, dim) => {
      const at = point.findIndex((counter) => idsIn(counter).some((id) => form.has(id)));
      const gap = constantOf(difference(load.subscripts?.[dim] as Form, form)) ?? 0n;
      return { at, ahead: at < 0 ? 0n : gap * (form.get(idsIn(point[at])[0]) ?? 0n) };
    });
    const first = gaps.find(({ ahead }) => ahead !== 0n);
    if (first) signs.set(first.at, (signs.get(first.at) ?? new Set<boolean>()).add(first.ahead > 0n));
  }
  const isMixed = [...signs.values()].some(({ size }) => size > 1);
  return new Set([...signs].flatMap(([at, own]) => (own.has(true) || isMixed ? [] : at)));
}

/** `parts` gives the target, the point in it and the value, for a point of the sweep. `box` is the shape that it covers, if it is one. */
function storeAll(
  reader: Reader,
  sweep: Sweep,
  parts: (point: readonly Form[]) => [Section, readonly Form[], () => Scalar],
  box?: readonly Form[],
): void {
  const { builder } = reader;
  const visits: { target: Section; point: readonly Form[]; store: Access; rereads: Reread[] }[] = [];
  const directly = (): void =>
    sweep((point) => {
      const first = builder.nodes.length;
      const [target, own, value] = parts(point);
      const [computed, access] = [value(), target.accessAt(own)];
      const loads = accessesIn(builder.nodes.slice(first), "load").filter(({ base }) => base === target.base);
      visits.push({ target, point, store: access, rereads: loads.map((load) => ({ load, store: access })) });
      store(reader, target, own, computed);
    });
  const isInStep = (): boolean =>
    visits.every(({ rereads }) => rereads.every(({ load, store }) => isSameElement(load, store)));
  // The passes inline only a perfect nest over a box. Any other that reads just the element that it stores is left with no temporary.
  const isPerfect = (nodes: readonly Node[]): boolean =>
    box !== undefined &&
    allNodes(nodes).filter(({ kind }) => kind === "loop" || kind === "if").length === box.length &&
    visits.every(({ store }) =>
      store.subscripts?.every((form) => [...form].every(([id, factor]) => !id || factor * factor === 1n)),
    );
  const isSound = (nodes: readonly Node[]): boolean => {
    const loads = accessesIn(nodes, "load").filter(({ base }) => base === visits[0]?.target.base);
    const isSeen = (load: Access): boolean =>
      visits.some(({ rereads }) => rereads.some((each) => each.load.subscripts === load.subscripts));
    return loads.length === 0 || (loads.every(isSeen) && isInStep() && !isPerfect(nodes));
  };
  if (tried(reader, directly, isSound)) return;

  const [{ target, point, rereads }] = visits;
  const backward = box && visits.length === 1 ? backwardDimensions(rereads, point) : new Set<number>();
  if (!isInStep()) reader.costly.add("overlap");
  const values = temporary(reader, `new_${target.base.name}`, target.type, []);
  sweep((each) => store(reader, values, each, parts(each)[2]()));
  sweep((counters) => {
    const each = counters.map((form, dim) =>
      backward.has(dim) ? shifted(difference(box?.[dim] as Form, form), 1n) : form,
    );
    const [section, own] = parts(each);
    store(reader, section, own, values.at(each));
  });
}

function targetOf(reader: Reader, target: Path, value: Elements): Section {
  const variable = variableOf(reader, target);
  const { key, base, entity, rank } = variable;
  // A temporary that is not allocated yet takes the shape of its first value.
  const isShaped =
    base.kind === "scratch" &&
    entity.attributes.has("allocatable") &&
    !argsOf(target) &&
    !reader.bounds.has(key) &&
    !isNamedOutside(entity, reader.span, reader.setting.site.owner);
  if (
    isShaped &&
    value.shape.length === rank &&
    !("base" in value) &&
    !value.shape.some((form) => reader.builder.atoms.varies(form))
  )
    reader.bounds.set(key, { lower: value.shape.map(() => ONE), extents: value.shape });
  boundsOf(reader, variable);
  const section = sectionOf(reader, variable, argsOf(target));
  if (value.shape.length > 0 && section.shape.length === 0) unfit("it assigns an array to an element");
  conform(reader, section.shape, value.shape);
  return section;
}

export function assignment(reader: Reader, { target, value }: StatementOf<"assign">, mask?: Elements): void {
  const elements = reader.elementsOf(value);
  const variable = variableOf(reader, target);
  if (variable.rank === 0) {
    if (argsOf(target) || elements.shape.length > 0) unfit(`${variable.text} is no array`);
    return assign(reader, variable, elements.at([]));
  }
  const section = targetOf(reader, target, elements);
  if (section.shape.length === 0) return store(reader, section, [], elements.at([]));
  conform(reader, section.shape, mask?.shape ?? []);
  const sweep: Sweep = (body) =>
    eachPoint(reader, section.shape, (point) =>
      mask
        ? branch(
            reader,
            mask.at(point),
            () => body(point),
            () => undefined,
          )
        : body(point),
    );
  storeAll(
    reader,
    sweep,
    (point) => [section, point, () => atPoint(elements, point)],
    mask ? undefined : section.shape,
  );
}

function inMasked(reader: Reader, statement: Statement, read: (own: StatementOf<"assign" | "where">) => void): void {
  const outer = reader.builder.span;
  reader.builder.span = { start: statement.start, end: statement.end };
  if (statement.kind !== "assign" && statement.kind !== "where")
    unfit("a where holds more than assignments", undefined, statement.start);
  read(statement);
  reader.builder.span = outer;
}

/** Each mask is evaluated once, and each statement is done for all elements before the next. */
function masked(reader: Reader, [first, ...rest]: readonly Branch[], outer?: Elements): void {
  const test = first.test && reader.elementsOf(first.test);
  if (test && (test.type.base !== "logical" || test.shape.length === 0)) unfit("a mask is no array of logicals");
  const within = (inner: Elements, isNegated: boolean): Elements => {
    const own = (point: readonly Form[]): Scalar =>
      isNegated ? unary(reader, ".not.", inner.at(point)) : inner.at(point);
    return {
      type: LOGICAL,
      shape: conform(reader, inner.shape, outer?.shape ?? []),
      at: (point) => (outer ? connected(reader, true, outer.at(point), () => own(point), false) : own(point)),
    };
  };
  const mask = test ? evaluated(reader, "mask", within(test, false)) : outer;
  for (const statement of first.body)
    inMasked(reader, statement, (own) =>
      own.kind === "assign" ? assignment(reader, own, mask) : masked(reader, own.branches, mask),
    );
  if (rest.length > 0 && mask) masked(reader, rest, within(mask, true));
}

export function where(reader: Reader, { branches }: StatementOf<"where">): void {
  const shapes: (readonly Form[])[] = [];
  /** The same for one element, with `if`. */
  function stepOf([first, ...rest]: readonly Branch[]): (point: readonly Form[]) => void {
    if (!first) return () => undefined;
    const test = first.test && reader.elementsOf(first.test);
    if (test) shapes.push(test.shape);
    const steps: ((point: readonly Form[]) => void)[] = [];
    for (const statement of first.body)
      inMasked(reader, statement, (own) => {
        if (own.kind !== "assign") return void steps.push(stepOf(own.branches));
        const value = reader.elementsOf(own.value);
        const target = targetOf(reader, own.target, value);
        shapes.push(target.shape);
        steps.push((point) => inMasked(reader, own, () => store(reader, target, point, atPoint(value, point))));
      });
    const [all, otherwise] = [(point: readonly Form[]): void => steps.forEach((step) => step(point)), stepOf(rest)];
    return (point) =>
      test
        ? branch(
            reader,
            test.at(point),
            () => all(point),
            () => otherwise(point),
            true,
          )
        : all(point);
  }
  /** What reductions read, before the nest. */
  const ahead: Access[] = [];
  const isSound = (nodes: readonly Node[]): boolean =>
    !overlaps(nodes) && !accessesIn(nodes, "store").some(({ base }) => ahead.some((load) => load.base === base));
  const inOneNest = (): void => {
    const step = stepOf(branches);
    ahead.push(...accessesIn(reader.builder.nodes, "load"));
    if (shapes.some((shape) => shape.length === 0)) unfit("a mask is no array of logicals");
    eachPoint(
      reader,
      shapes.reduce((a, b) => conform(reader, a, b)),
      step,
    );
  };
  reader.costly.add("where");
  // A mask that each element needs only for itself is an `if`.
  if (!tried(reader, inOneNest, isSound)) masked(reader, branches);
}

/** Loops over the indices of a `forall` or a `do concurrent`, with the first innermost. They hide the variables of their names. */
export function overIndices(
  reader: Reader,
  indices: readonly Index[],
  ranges: readonly Range[],
  changed: readonly string[],
  body: (point: readonly Form[]) => void,
  point: readonly Form[] = [],
): void {
  const index = indices.at(-1);
  if (!index) return body(point);
  const entity = reader.scope.variable(index.name);
  const [range, type] = [ranges[indices.length - 1], intrinsicTypeOf(entity)];
  if (type.base !== "integer" || entity.dimensions || entity.attributes.has("parameter"))
    unfit(`the index ${index.name} hides what is no integer variable`);
  addLoop(reader, {
    name: index.name,
    range,
    changed,
    body(value, iteration) {
      reader.hide(entity, fromForm(reader, value, range.needs, type));
      overIndices(reader, indices.slice(0, -1), ranges, changed, body, [shifted(iteration, 1n), ...point]);
    },
  });
}

export function forall(reader: Reader, { indices, test, body }: StatementOf<"forall">): void {
  const ranges = indices.map((index) => rangeOf(reader, index, index.name));
  const all: Sweep = (visit) => overIndices(reader, indices, ranges, [], visit);
  const mask = test && temporary(reader, "mask", LOGICAL, []);
  if (mask) all((point) => store(reader, mask, point, reader.elementsOf(test).at([])));
  reader.costly.add("forall");
  for (const statement of body) {
    if (statement.kind !== "assign") unfit("a forall holds more than assignments", undefined, statement.start);
    reader.builder.span = { start: statement.start, end: statement.end };
    const sweep: Sweep = (visit) =>
      all((point) => {
        const inner = (): void => eachPoint(reader, partsOf()[0].shape, (own) => visit([...own, ...point]));
        return mask ? branch(reader, mask.at(point), inner, () => undefined) : inner();
      });
    const partsOf = (): [Section, Elements] => {
      const value = reader.elementsOf(statement.value);
      return [targetOf(reader, statement.target, value), value];
    };
    storeAll(reader, sweep, (point) => {
      const [[target, value], own] = [partsOf(), point.slice(0, -indices.length)];
      return [target, own, () => atPoint(value, own)];
    });
  }
}
