/**
 * Copies a buffer ahead of a nest, with one dimension moved to the end, and has some loads read the copy.
 *
 *     for i, j, k { ... B[j, k] }      T = alloc; for k, j { T[k, j] = B[j, k] }; for i, j, k { ... T[k, j] }
 */
import {
  affineFor,
  affineLoad,
  affineStore,
  aligned,
  allocation,
  deallocation,
  madeFrom,
  region,
} from "../../ir/build.js";
import type { Applied } from "../../ir/build.js";
import type { Op, Value } from "../../ir/ir.js";
import { memrefOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { withForms } from "./instance.js";
import { Patch } from "./patch.js";

export interface Transposition {
  readonly nest: Site;
  /** All of one buffer, whose type states its sizes. */
  readonly loads: readonly Site[];
  readonly dim: number;
  /** The copy's last size, with any padding. */
  readonly row: bigint;
  readonly alignment: bigint;
}

export function transpose(sites: Sites, transpositions: readonly Transposition[]): Op {
  const patch = new Patch(sites);
  for (const { nest, loads, dim, row, alignment } of transpositions) {
    const moved = <T>(list: readonly T[]): T[] => [...list.toSpliced(dim, 1), list[dim]];
    const [{ op: first }] = loads;
    const [buffer] = first.operands;
    const type = memrefOf(buffer);
    if (!type) throw new Error(`%${buffer.name} is no memref`);
    const made = aligned(allocation("transposed", type.element, moved(type.shape).with(-1, row)), alignment);
    const [copy] = made.results;

    const loops = type.shape.map((size = 0n, at) => ({ size, variable: { name: `d${at}`, type: INDEX } }));
    const variables = loops.map(({ variable }) => variable);
    const read = affineLoad(buffer, element(variables));
    const body = [read, affineStore(read.results[0], copy, element(moved(variables)))].map((op) => madeFrom(first, op));
    const copying = moved(loops).reduceRight((inner, { size, variable }) => {
      const range = { lower: bound(0n), upper: bound(size), step: 1n };
      return [madeFrom(first, affineFor(range, region([variable], inner)))];
    }, body);

    patch.before(nest, [madeFrom(first, made), ...copying]);
    patch.after(nest, [madeFrom(first, deallocation(copy))]);
    for (const load of loads) {
      patch.replace(load, (op) => [withForms(sites.space, op, moved(sites.subscriptsOf(load)))]);
      patch.redirect(load, buffer, copy);
    }
  }
  return patch.apply();
}

function element(operands: readonly Value[]): Applied {
  const results = operands.map((_, position) => ({ kind: "dim", position }) as const);
  return { map: { dims: operands.length, symbols: 0, results }, operands };
}

function bound(value: bigint): Applied {
  return { map: { dims: 0, symbols: 0, results: [{ kind: "constant", value }] }, operands: [] };
}
