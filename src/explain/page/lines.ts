/** The cache lines that some iterations touch, laid out by the rules' `pitch`, with each buffer starting a line. */
import { accessId, bufferId } from "../../facts/entities.js";
import type { NestModel } from "../../passes/analysis.js";
import { floorDiv } from "../../presburger/integers.js";
import type { Access } from "../../region/accesses.js";
import type { Loop } from "../../region/nest.js";
import { rowsOf, type Domain, type Point } from "./domain.js";

const ITERATIONS = 64;

/** A vector with more lanes, or of a length that only the machine knows, is not followed. */
const MOST_LANES = 256n;

/** Nor is an element that covers more lines. */
const MOST_LINES = 64n;

interface Element {
  readonly subscripts: readonly bigint[];
  /** In bytes from the buffer's start. */
  readonly address: bigint;
}

export interface Line {
  /** Counted from the buffer's start. */
  readonly index: bigint;
  /** The bytes used, as ranges that neither meet nor overlap. Each end is one past the last. */
  readonly used: readonly (readonly [bigint, bigint])[];
}

export interface Footprint {
  readonly buffer: number;
  /** By address. Absent if the addresses depend on data. */
  readonly lines?: readonly Line[];
}

/** The elements that an access touches at a point. Nothing, if they cannot be told. */
export function elementsOf(model: NestModel, domain: Domain, access: Access, point: Point): Element[] | undefined {
  const { buffer, subscripts } = access;
  if (!buffer || !subscripts || subscripts.reduce((lanes, { width }) => lanes * width, 1n) > MOST_LANES)
    return undefined;
  let elements: Element[] = [{ subscripts: [], address: 0n }];
  for (const [dim, { form, width }] of subscripts.entries()) {
    const first = domain.evaluate(form, point);
    const pitch = rowsOf(model.database, "pitch", [bufferId(model.buffers.indexOf(buffer)), dim, undefined]).at(0)?.[2];
    if (first === undefined || pitch === undefined) return undefined;
    const indices = Array.from({ length: Number(width) }, (_, lane) => first + BigInt(lane));
    elements = elements.flatMap((outer) =>
      indices.map((index) => ({
        subscripts: [...outer.subscripts, index],
        address: outer.address + index * BigInt(pitch),
      })),
    );
  }
  return elements;
}

/** Equally long runs of consecutive iterations, one for each order. They start in the middle, if there is room. */
export function runsOf(domain: Domain, orders: readonly (readonly Loop[])[]): Point[][] {
  const from = (start: Point | undefined): Point[][] => orders.map((order) => domain.walk(order, ITERATIONS, start));
  const middle = from(domain.pointAt("middle", domain.statement.loops));
  const runs = middle.every((run) => run.length === ITERATIONS) ? middle : from(undefined);
  return runs.map((run) => run.slice(0, Math.min(...runs.map(({ length }) => length))));
}

/** One for each buffer that the domain's statement reads or writes. */
export function footprintsOf(model: NestModel, domain: Domain, run: readonly Point[], lineBytes: bigint): Footprint[] {
  const { nest, database, buffers } = model;
  const accesses = model.accesses.filter(
    ({ statement }, position) =>
      nest.statements[statement] === domain.statement &&
      ["reads", "writes"].some((relation) => rowsOf(database, relation, [accessId(position)]).length > 0),
  );
  return buffers.flatMap((value, buffer): Footprint[] => {
    const own = accesses.filter((access) => access.buffer === value);
    if (own.length === 0) return [];
    const touched = own.flatMap((access) => run.map((point) => elementsOf(model, domain, access, point)));
    const bytes = rowsOf(database, "shape", [bufferId(buffer), undefined, undefined]).at(0)?.[2];
    if (bytes === undefined || BigInt(bytes) > MOST_LINES * lineBytes || touched.includes(undefined))
      return [{ buffer }];
    const addresses = touched.flatMap((elements = []) => elements.map(({ address }) => address));
    return [{ buffer, lines: linesAt(addresses, BigInt(bytes), lineBytes) }];
  });
}

function linesAt(addresses: readonly bigint[], bytes: bigint, lineBytes: bigint): Line[] {
  const lines = new Map<bigint, [bigint, bigint][]>();
  for (const address of [...new Set(addresses)].sort((a, b) => Number(a - b))) {
    for (let index = floorDiv(address, lineBytes); index * lineBytes < address + bytes; index++) {
      const offset = address - index * lineBytes;
      const [start, end] = [offset > 0n ? offset : 0n, offset + bytes < lineBytes ? offset + bytes : lineBytes];
      const used = lines.get(index) ?? [];
      const last = used.at(-1);
      if (last && last[1] >= start) last[1] = end;
      else used.push([start, end]);
      lines.set(index, used);
    }
  }
  return [...lines].map(([index, used]) => ({ index, used }));
}
