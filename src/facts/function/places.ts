/** The facts of rules/function/schema.dl, and those of its functors that need no arithmetic. */
import type { Layer, Tuple } from "../../datalog/database.js";
import { isAnnotated } from "../../ir/dialects/annotations.js";
import type { Op } from "../../ir/ir.js";
import { effectName, isScalar, mayBeBuffer, memrefOf, walk } from "../../ir/ops.js";
import { inline } from "../../ir/spell.js";
import { isAffineAccess } from "../../region/accesses.js";
import { isLoop } from "../../region/extract.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { tripsOf } from "../../region/function/spans.js";
import { bytesOf } from "../../region/layout.js";
import type { Source } from "../../source.js";
import { lineOfOp } from "../nest.js";
import { FactTable, lazily } from "../table.js";
import type { BufferIds } from "./ids.js";

export function isAllocation({ name, results, isAmbiguous }: Op): boolean {
  const type = (name === "memref.alloc" || name === "memref.alloca") && !isAmbiguous && memrefOf(results[0]);
  return Boolean(type && type.layout.kind === "identity" && !type.space && isScalar({ type: type.element }));
}

export function nameAt(sites: Sites, place: number): string {
  const { op } = sites.at(place);
  return (isLoop(op) ? sites.counterAt(place).value : op.results.at(0))?.name ?? "";
}

export function placeFacts(sites: Sites, ids: BufferIds, source: Source): Layer {
  const blockOf = ({ block }: Site): number => sites.blocks.get(block)?.[0].number ?? 0;
  const facts = new FactTable();
  for (const site of sites.all) {
    const { number, end, op } = site;
    const name = effectName(op);
    const isPure = sites.isPure(op);
    for (let index = 0; index < op.operands.length; index++) {
      if (!mayBeBuffer(op.operands[index])) continue;
      const buffer = ids.of(op.operands[index]);
      facts.add("used_at", number, buffer, name, index);
      if (isPure)
        for (const view of op.results.filter(mayBeBuffer)) facts.add("view_at", number, ids.of(view), buffer, name);
    }
    if (op.regions.length > 0 && !isLoop(op)) facts.add("region_at", number, end, name);
    if (!isPure && !isAffineAccess(op)) facts.add("effect_at", number, name);
    if (isAllocation(op)) facts.add("allocated_at", ids.of(op.results[0]), number, name, blockOf(site));
  }

  function stateTasks(table: FactTable): void {
    for (const own of sites.blocks.values()) {
      const [{ number: block, parent }] = own;
      if (parent && !own.some(({ op }) => op.regions.length > 0 || !isAffineAccess(op))) continue;
      if (parent) table.add("block_in", block, parent.number);
      for (const { number, end, op } of own)
        if (op.regions.length > 0 || !(sites.isPure(op) || isAllocation(op))) table.add("task_at", number, end, block);
    }
  }

  function stateLoops(table: FactTable): void {
    for (const site of sites.all) {
      const { number, parent, block, end, op } = site;
      if (!isLoop(op)) continue;
      for (let loop = number; sites.at(loop) === site; loop++) {
        table.add("loop_at", loop, end, op.name);
        if (loop > number) table.add("loop_in", loop, loop - 1, 1);
      }
      if (!parent || !isLoop(parent.op)) continue;
      const own = sites.blocks.get(block) ?? [];
      const isAlone = own.every((each) => each === site || (each.op.regions.length === 0 && sites.isPure(each.op)));
      table.add("loop_in", number, own[0].number - 1, Number(isAlone));
    }
  }

  function stateTrips(table: FactTable): void {
    for (let loop = 0; sites.at(loop); loop++) {
      const trips = isLoop(sites.at(loop).op) && tripsOf(sites, loop);
      if (trips) table.add("trips_at", loop, trips.most, Number(trips.isExact));
    }
  }

  const opAt = (place: unknown): Op => sites.at(place).op;
  const typeOf = (id: unknown): ReturnType<typeof memrefOf> => memrefOf(ids.valueOf(id));
  return {
    facts: {
      used_at: [],
      view_at: [],
      region_at: [],
      effect_at: [],
      allocated_at: [],
      ...facts.rows,
      branching: sites.func.regions[0].blocks.length > 1 ? [[sites.all.at(-1)?.end ?? 0]] : [],
      copied_value: ids.copied,
      added_value: ids.added,
      ...lazily(["task_at", "block_in"], stateTasks),
      ...lazily(["loop_at", "loop_in"], stateLoops),
      ...lazily(["trips_at"], stateTrips),
    },
    functors: {
      buffer_size(id): Tuple[] {
        const { shape, element } = typeOf(id) ?? {};
        const known = shape?.filter((size) => size !== undefined) ?? [];
        return shape && element
          ? [[shape.length, bytesOf(element), known.reduce((a, b) => a * b, 1n), shape.length - known.length]]
          : [];
      },
      size_of: (id, dim) => [typeOf(id)?.shape[Number(dim)] ?? []].flat().map((size) => [size]),
      is_plain_array(id) {
        const type = typeOf(id);
        return Boolean(type && !type.space && isScalar({ type: type.element }) && !type.shape.includes(undefined));
      },
      has_default_layout: (id) => typeOf(id)?.layout.kind === "identity",
      defines(place, id) {
        const buffer = ids.valueOf(id);
        const isGivenBy = ({ results, regions }: Op): boolean =>
          results.includes(buffer) || regions.some(({ blocks }) => blocks.some(({ args }) => args.includes(buffer)));
        return sites.within(sites.at(place)).some(({ op }) => isGivenBy(op));
      },
      allocation_text(place) {
        const { results, attributes } = opAt(place);
        const own = [...attributes].map(([name, value]) => `${name}=${inline.attribute(value)}`);
        return [[[...results.flatMap(({ type }) => (type ? inline.type(type) : [])), ...own.sort()].join()]];
      },
      line_at: (place) => [[lineOfOp(source, opAt(place))]],
      name_at: (place) => [[nameAt(sites, Number(place)).replace(/^\d/, "%$&")]],
      ops_at: (place) => [...countsIn(opAt(place))],
      annotated_at(place) {
        let found = false;
        walk(opAt(place), (op) => (found ||= op.foreign !== undefined || op.isAmbiguous === true || isAnnotated(op)));
        return found;
      },
      gives_value: (place) => opAt(place).results.length > 0,
      block_at: (place) => [[blockOf(sites.at(place))]],
    },
  };
}

function countsIn(root: Op): Map<string, number> {
  const counts = new Map<string, number>();
  walk(root, (op) => {
    if (!isLoop(op) && op.name !== "affine.yield") counts.set(effectName(op), (counts.get(effectName(op)) ?? 0) + 1);
  });
  return counts;
}
