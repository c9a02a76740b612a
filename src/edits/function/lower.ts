/** Writes a `memref.copy` as loops. One from a constant global whose elements are all alike stores that number. */
import { integer, number } from "../../ir/attributes.js";
import { affineFor, affineLoad, affineStore, madeFrom, makeOp, region, type Applied } from "../../ir/build.js";
import type { Extent, Op, Value } from "../../ir/ir.js";
import { memrefOf, textOf } from "../../ir/ops.js";
import { INDEX } from "../../ir/types.js";
import type { Site, Sites } from "../../region/function/sites.js";
import { Patch } from "./patch.js";

/** `globals` are the module's, by name. */
export function lower(sites: Sites, copies: readonly Site[], globals: ReadonlyMap<string, Op>): Op {
  const patch = new Patch(sites);
  for (const site of copies)
    patch.replace(site, (op) => loopsFor(op, sites, globals).map((made) => madeFrom(op, made)));
  return patch.apply();
}

function loopsFor(copy: Op, { definitions }: Sites, globals: ReadonlyMap<string, Op>): Op[] {
  const [from, to] = copy.operands;
  const shape = (memrefOf(from)?.shape ?? []).map((size, dim) => size ?? memrefOf(to)?.shape[dim]);
  const variables = shape.map((_, dim): Value => ({ name: `d${dim}`, type: INDEX }));
  const results = variables.map((_, position) => ({ kind: "dim", position }) as const);
  const element: Applied = { map: { dims: shape.length, symbols: 0, results }, operands: variables };

  const source = definitions.get(from);
  const splat =
    source?.name === "memref.get_global" ? splatOf(globals.get(textOf(source, "name") ?? ""), from) : undefined;
  const read = splat ?? affineLoad(from, element);
  const before: Op[] = [];
  // An allocation's sizes can be told from its operands.
  const sized = [to, from].find((each) => definitions.get(each)?.name === "memref.alloc") ?? from;

  function bound(size: Extent, dim: number): Applied {
    if (size !== undefined)
      return { map: { dims: 0, symbols: 0, results: [{ kind: "constant", value: size }] }, operands: [] };
    const index = makeOp("arith.constant", [], [INDEX], { value: integer(BigInt(dim), INDEX) });
    const length = makeOp("memref.dim", [sized, index.results[0]], [INDEX]);
    before.push(index, length);
    return { map: { dims: 0, symbols: 1, results: [{ kind: "symbol", position: 0 }] }, operands: length.results };
  }

  const loops = shape.reduceRight(
    (body, size, dim) => {
      const range = { lower: bound(0n, dim), upper: bound(size, dim), step: 1n };
      return [
        affineFor(
          range,
          region(
            [variables[dim]],
            body.map((op) => madeFrom(copy, op)),
          ),
        ),
      ];
    },
    [read, affineStore(read.results[0], to, element)],
  );
  return [...before, ...loops];
}

const SPLAT = /^dense<(-?\d+(?:\.\d*(?:[eE][-+]?\d+)?)?|0x[\da-fA-F]+)>$/;

function splatOf(global: Op | undefined, buffer: Value): Op | undefined {
  const initial = global?.attributes.has("constant") ? global.attributes.get("initial_value") : undefined;
  const [literal, type] = [
    initial?.kind === "other" ? SPLAT.exec(initial.text)?.[1] : undefined,
    memrefOf(buffer)?.element,
  ];
  const isSignless = type?.kind === "float" || (type?.kind === "integer" && type.name.startsWith("i"));
  return literal && isSignless ? makeOp("arith.constant", [], [type], { value: number(literal, type) }) : undefined;
}
