/** The loops of a function as the cheap facts at the top of rules/fuse/schema.dl. No nest is extracted for them. */
import type { Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import type { Op, Value } from "../ir/ir.js";
import {
  accessedBy,
  addDefinitions,
  bodyOf,
  effectName,
  mapOf,
  mayBeBuffer,
  memrefOf,
  textOf,
  walk,
} from "../ir/ops.js";
import type { Definitions } from "../ir/ops.js";
import { isLoop } from "../region/extract.js";
import type { Source } from "../source.js";
import { lineOfOp } from "./nest.js";
import { FactTable } from "./table.js";

export interface Survey {
  /** By their numbers. */
  readonly loops: readonly Op[];
  readonly layer: Layer;
}

interface Loose {
  readonly loop: number;
  readonly place: "after" | "inside";
  readonly op: Op;
}

export function surveyOf(root: Op, source: Source): Survey {
  const facts = new FactTable();
  const loops: Op[] = [];
  const loose: Loose[] = [];
  const [outer, siblings] = [new Set<number>(), new Set<number>()];

  function visit(op: Op, number?: number): void {
    for (const { ops } of op.regions.flatMap(({ blocks }) => blocks)) {
      let previous: number | undefined;
      let between: Op[] = [];
      for (const inner of ops) {
        if (!isLoop(inner)) {
          if (previous !== undefined) between.push(inner);
          if (inner.regions.length > 0) visit(inner);
          continue;
        }
        const own = loops.push(inner) - 1;
        const variables = inner.name === "affine.for" ? 1 : bodyOf(inner).args.length;
        facts.add("surveyed", own, inner.name, variables, inner.results.length);
        if (number !== undefined) facts.add("holds_loop", number, own);
        if (previous !== undefined) {
          facts.add("next_loop", previous, own);
          siblings.add(previous).add(own);
          for (const each of between) loose.push({ loop: previous, place: "after", op: each });
        }
        [previous, between] = [own, []];
        visit(inner, own);
      }
      if (number === undefined || previous === undefined) continue;
      outer.add(number);
      for (const each of ops) if (!isLoop(each)) loose.push({ loop: number, place: "inside", op: each });
    }
  }
  visit(root);

  const dialects = new Map<string, string>();
  const nameOf = (op: Op): string => {
    const name = effectName(op);
    if (!dialects.has(name)) dialects.set(name, op.isAmbiguous ? "" : op.name.split(".", 1)[0]);
    return name;
  };
  for (const { loop, place, op } of loose) facts.add("loose_op", loop, place, nameOf(op), op.regions.length);
  const originOf = originsIn(root);
  loops.forEach((loop, number) => {
    const users = bufferUsers(loop);
    facts.add("memref_ops", number, users.filter(({ operands }) => operands.some(memrefOf)).length);
    if (outer.has(number) && !runsOnce(loop)) {
      const again = users.filter((op) => !hasSubscript(op, bodyOf(loop).args[0]));
      for (const name of new Set(again.map(nameOf))) facts.add("touches_again", number, name);
    }
    if (!siblings.has(number)) return;
    const origins = users.flatMap(({ operands }) => operands.filter(mayBeBuffer).map(originOf));
    for (const origin of new Set(origins)) facts.add("uses_origin", number, origin);
  });

  const lines = {
    surveyed_line: (): Tuple[] => loops.map((loop, number) => [number, lineOfOp(source, firstWritten(loop))]),
    loose_op_line: (): Tuple[] => {
      const rows = loose
        .filter(({ op }) => op.span)
        .map(({ loop, place, op }) => [loop, place, effectName(op), lineOfOp(source, op)]);
      return [...new Map(rows.reverse().map((row) => [row.slice(0, -1).join(), row])).values()];
    },
  };
  return { loops, layer: { facts: { ...facts.rows, surveyed_dialect: [...dialects], ...lines } } };
}

/** The loop or, if an earlier step has made it, the first op inside that the source has. */
function firstWritten(loop: Op): Op {
  let first: Op | undefined;
  walk(loop, (op) => (first ??= op.span && op));
  return first ?? loop;
}

function runsOnce(loop: Op): boolean {
  if (loop.name !== "affine.for") return false;
  const [[first], [end]] = [mapOf(loop, "lowerBoundMap").results, mapOf(loop, "upperBoundMap").results];
  return first.kind === "constant" && end.kind === "constant" && end.value - first.value <= 1n;
}

function bufferUsers(loop: Op): Op[] {
  const users: Op[] = [];
  walk(loop, (op) => op.operands.some(mayBeBuffer) && users.push(op));
  return users;
}

function hasSubscript(op: Op, variable: Value): boolean {
  if (!accessedBy(op)) return false;
  const indices = op.operands.slice(op.results.length > 0 ? 1 : 2);
  if (op.name.startsWith("memref.")) return indices.includes(variable);
  return mapOf(op, "map").results.some((expr) => expr.kind === "dim" && indices[expr.position] === variable);
}

/** Numbers buffers, so that each has the number of the one that it is made from. */
function originsIn(root: Op): (buffer: Value) => number {
  const numbers = new Map<Value | string, number>();
  let definitions: Definitions | undefined;
  return (buffer) => {
    let number = numbers.get(buffer);
    if (number !== undefined) return number;
    const origin = originOf(buffer, (definitions ??= addDefinitions(new Map(), root)));
    number = numbers.get(origin) ?? numbers.size;
    numbers.set(origin, number).set(buffer, number);
    return number;
  };
}

/** Looks through every op that makes one buffer of another, and so through each view that an access is traced through. */
function originOf(buffer: Value, definitions: Definitions): Value | string {
  const seen = new Set<Value>();
  for (let value = buffer; ;) {
    seen.add(value);
    const op = definitions.get(value);
    if (op?.name === "memref.get_global") return textOf(op, "name") ?? value;
    const source = op?.operands.at(0);
    if (!source || !mayBeBuffer(source) || seen.has(source)) return value;
    value = source;
  }
}
