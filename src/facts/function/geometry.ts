/** The functors of rules/function/schema.dl that compute with bounds and subscripts. */
import type { Layer, Tuple } from "../../datalog/database.js";
import { accessedBy, bodyOf, integerOf, mapOf, mayBeBuffer } from "../../ir/ops.js";
import { add, offset, subtract, variable, type Linear } from "../../presburger/linear.js";
import { isAffineAccess } from "../../region/accesses.js";
import { isLoop } from "../../region/extract.js";
import { hasLoopForm } from "../../region/function/copies.js";
import { isCovered } from "../../region/function/coverage.js";
import { mayBeOverwritten } from "../../region/function/overwrites.js";
import { fillsWhole, pointwiseOf, type Pointwise } from "../../region/function/pointwise.js";
import { holds, isLoad, isStore, type Site, type Sites } from "../../region/function/sites.js";
import { spanOf, TermKeys } from "../../region/function/spans.js";
import { commonShapeOf } from "../../region/function/views.js";
import type { BufferIds } from "./ids.js";

export function geometryFunctors(sites: Sites, ids: BufferIds): Layer["functors"] {
  const keys = new TermKeys(sites);
  const textOf = (forms: readonly Linear[]): string => forms.map((form) => keys.whole(form)).join();
  const usesIn = (site: Site, id: unknown): Site[] =>
    sites.usersOf(ids.valueOf(id)).filter((user) => holds(site, user));
  const known = new Map<unknown, Pointwise | undefined>();
  const pointwiseAt = (task: unknown): Pointwise | undefined => {
    if (!known.has(task)) known.set(task, pointwiseOf(sites, sites.at(task)));
    return known.get(task);
  };

  function areCovered(reader: Site, writer: Site, id: unknown, scope: Site | undefined): boolean {
    const stores = usesIn(writer, id).filter(isStore);
    return usesIn(reader, id).every((use) => isStore(use) || (isLoad(use) && isCovered(sites, use, stores, scope)));
  }

  return {
    loops_around: (place) => sites.placesAround(sites.at(place)).map((number) => [number]),
    counting_at(place) {
      const { op } = sites.at(place);
      if (op.name === "affine.for") return [[integerOf(op, "step") ?? 1n, mapOf(op, "lowerBoundMap").results.length]];
      return [[sites.counterAt(place).step, sites.counterAt(place).lower.length]];
    },
    has_one_end: (place) => sites.counterAt(place).upper.length === 1,
    passes_buffer(place) {
      const { args, ops } = bodyOf(sites.at(place).op);
      if (args.length === 1) return [];
      const [carried, yielded] = [args.slice(1), ops[ops.length - 1].operands];
      return carried.flatMap((arg, at) => (mayBeBuffer(arg) ? [[at, carried.indexOf(yielded[at])]] : []));
    },
    range_text: (place) => [[`${textOf(sites.counterAt(place).lower)} to ${textOf(sites.counterAt(place).upper)}`]],
    subscript_rate(place) {
      const access = sites.at(place);
      if (!isAffineAccess(access.op)) return [];
      const plain = sites.plainSubscriptsOf(access);
      if (plain) return plain.map((loop, dim) => [loop, dim, 1]).filter(([loop]) => typeof loop === "number");
      const loops = sites.loopsTo(access);
      return sites.subscriptsOf(access).flatMap((form, dim) => {
        const moving = sites.space.variation([form]).loops;
        return loops.flatMap(({ number, variable: name }) =>
          moving.includes(name) ? [[number, dim, form.terms.get(name) ?? 0n]] : [],
        );
      });
    },
    subscript_period(place) {
      const { space } = sites;
      const access = sites.at(place);
      if (sites.plainSubscriptsOf(access)) return [];
      return sites.subscriptsOf(access).flatMap((form) =>
        [...form.terms.keys()].flatMap((name) => {
          const term = space.get(name);
          const loop = sites.loopsTo(access).find((each) => each.variable === term.loops[0]);
          if (term.kind !== "division" || !loop) return [];
          const start = add(loop.lower[0], variable(loop.variable), term.divisor);
          const { loops } = space.variation([space.substitute(form, new Map([[loop.variable, start]]))]);
          return loops.includes(loop.variable) ? [] : [[loop.number, term.divisor]];
        }),
      );
    },
    element_text(place) {
      const access = sites.at(place);
      const block = sites.blocks.get(access.block)?.[0].number;
      return [[`${block} ${ids.of(accessedBy(access.op) ?? {})}[${keys.ofSubscripts(access)}]`]];
    },
    in_ring: (place) => mapOf(sites.at(place).op, "map").results.some(({ kind }) => kind === "mod"),
    one_step_behind(place, other, number) {
      const { variable: name } = sites.counterAt(number);
      const [own, theirs] = [place, other].map((each) => sites.subscriptsOf(sites.at(each)));
      const before = theirs.map((form) => sites.space.substitute(form, new Map([[name, offset(variable(name), -1n)]])));
      const gaps = theirs.map((form, dim) => subtract(form, before[dim]));
      const isApart = gaps.some(({ terms, constant }) => terms.size === 0 && constant !== 0n);
      return isApart && own.every((form) => sites.space.isAffine(form)) && textOf(own) === textOf(before);
    },
    span(place, dim, number): Tuple[] {
      const loop = sites.counterAt(number);
      const span = spanOf(sites, sites.at(place), Number(dim), loop);
      const rate = span?.origin.terms.get(loop.variable) ?? 0n;
      return span ? [[rate, keys.of(add(span.origin, variable(loop.variable), -rate)), span.low, span.high]] : [];
    },
    span_beside(place, dim, number, like): Tuple[] {
      const [access, loop] = [sites.at(place), sites.counterAt(number)];
      const around = sites.loopsTo(loop.site.parent).at(-1);
      const [own, inside] = [
        spanOf(sites, access, Number(dim), around),
        spanOf(sites, sites.at(like), Number(dim), loop),
      ];
      const bounds = access.number < loop.number ? loop.lower : loop.upper.map((end) => offset(end, -1n));
      if (!own || !inside || bounds.length > 1 || (around && !holds(around.site, access))) return [];
      const origin = sites.space.substitute(inside.origin, new Map([[loop.variable, bounds[0]]]));
      return keys.of(origin) === keys.of(own.origin) ? [[own.low - origin.constant, own.high - origin.constant]] : [];
    },
    renews: (loop, id) => areCovered(sites.at(loop), sites.at(loop), id, sites.at(loop)),
    supplies: (first, second, id) => areCovered(sites.at(second), sites.at(first), id, sites.at(first).parent),
    pointwise(task) {
      const found = isLoop(sites.at(task).op) && pointwiseAt(task);
      return found ? [[ids.of(found.store.op.operands[1])]] : [];
    },
    fills_buffer(task) {
      const found = pointwiseAt(task);
      return found !== undefined && fillsWhole(sites, found, keys);
    },
    in_step(task, id) {
      const { store } = pointwiseAt(task) ?? {};
      const isInStep = (use: Site): boolean =>
        store !== undefined &&
        isAffineAccess(use.op) &&
        use.number <= store.number &&
        keys.ofSubscripts(use) === keys.ofSubscripts(store);
      return usesIn(sites.at(task), id).every(isInStep);
    },
    reads_ahead(first, second, id) {
      const [producer, consumer] = [first, second].map(pointwiseAt);
      if (!producer || !consumer) return false;
      const uses = sites.usersOf(producer.store.op.operands[1]).filter((use) => holds(sites.at(second), use));
      const isEarly = (input: Site, use: Site): boolean =>
        isLoad(input) &&
        isLoad(use) &&
        use.number < consumer.store.number &&
        !mayBeOverwritten(sites, producer, input, consumer, use);
      return usesIn(sites.at(first), id).every((input) => uses.every((use) => isEarly(input, use)));
    },
    has_loop_form: (place) => hasLoopForm(sites.at(place)),
    has_common_shape: (id) => commonShapeOf(sites, ids.valueOf(id)) !== undefined,
  };
}
