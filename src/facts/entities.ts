/** The names by which rules know the parts of a nest. They count positions, so that equal nests have equal facts. */
import type { Value } from "../ir/ir.js";
import type { Access } from "../schedule/accesses.js";
import type { LoopPosition, Nest } from "../schedule/nest.js";

export interface Entities {
  readonly nest: Nest;
  readonly accesses: readonly Access[];
  readonly buffers: readonly Value[];
}

export function entitiesOf(nest: Nest, accesses: readonly Access[]): Entities {
  return { nest, accesses, buffers: [...new Set(accesses.flatMap(({ buffer }) => buffer ?? []))] };
}

export const statementId = (statement: number): string => `S${statement}`;
export const loopId = (statement: number, depth: number): string => `S${statement}.L${depth}`;
export const accessId = (access: number): string => `A${access}`;
export const bufferId = (buffer: number): string => `M${buffer}`;

/** The numbers that an id was made from. */
export function positionsIn(id: unknown): number[] {
  return String(id).slice(1).split(".L").map(Number);
}

export function loopAt(id: unknown): LoopPosition {
  const [statement, depth] = positionsIn(id);
  return { statement, depth };
}
