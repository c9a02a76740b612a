/** The names by which rules know the parts of a nest. They count positions, so that equal nests have equal facts. */
import { interned, type Tuple } from "../datalog/values.js";
import type { Value } from "../ir/ir.js";
import type { Access } from "../region/accesses.js";
import type { LoopPosition, Nest } from "../region/nest.js";

export interface Entities {
  readonly nest: Nest;
  readonly accesses: readonly Access[];
  readonly buffers: readonly Value[];
  /** The rows that the rules derive from the nest's facts, for arithmetic that rests on them. No choice is made yet. */
  readonly concluded: (relation: string) => readonly Tuple[];
  /** Is set once a rule has read a fact that equal nests elsewhere do not share, such as a name or a line. */
  readonly place: { isRead: boolean };
}

export function entitiesOf(nest: Nest, accesses: readonly Access[], concluded: Entities["concluded"]): Entities {
  return {
    nest,
    accesses,
    buffers: [...new Set(accesses.flatMap(({ buffer }) => buffer ?? []))],
    concluded,
    place: { isRead: false },
  };
}

/** Facts that depend on where the nest stands. */
export function placed({ place }: Entities, facts: Record<string, () => Tuple[]>): Record<string, () => Tuple[]> {
  const marked: Record<string, () => Tuple[]> = {};
  for (const name in facts) marked[name] = () => ((place.isRead = true), facts[name]());
  return marked;
}

/** Rules compare ids all the time, so each is made once. */
function numbered(prefix: string): (position: number) => string {
  const ids: string[] = [];
  return (position) => (ids[position] ??= interned(`${prefix}${position}`));
}

const loopIds: ((depth: number) => string)[] = [];

export const statementId = numbered("S");
export const loopId = (statement: number, depth: number): string =>
  (loopIds[statement] ??= numbered(`S${statement}.L`))(depth);
export const accessId = numbered("A");
export const bufferId = numbered("M");
export const opId = numbered("O");
export const valueId = numbered("V");

const positions = new Map<unknown, readonly number[]>();

/** The numbers that an id was made from. */
export function positionsIn(id: unknown): readonly number[] {
  let known = positions.get(id);
  if (!known) positions.set(id, (known = String(id).slice(1).split(".L").map(Number)));
  return known;
}

export function loopAt(id: unknown): LoopPosition {
  const [statement, depth] = positionsIn(id);
  return { statement, depth };
}
