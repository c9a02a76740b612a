/** The functors that ask more of a pair of accesses than its directions. */
import type { Layer } from "../datalog/database.js";
import type { Value } from "../datalog/values.js";
import { range } from "../presburger/bounds.js";
import { add, scale, subtract, variable, type Linear, type System } from "../presburger/linear.js";
import { maySolve } from "../presburger/omega.js";
import type { Access } from "../region/accesses.js";
import type { Embedding } from "../region/embedding.js";
import type { Loop, Nest } from "../region/nest.js";
import { loopAt, positionsIn, type Entities } from "./entities.js";
import { carriedAt, Meetings } from "./meeting.js";
import { embeddingOf } from "./placement.js";

/** The iteration of `loop` in which `moving` passes the element that `fixed` stays at. */
export function passingPoint({ space }: Nest, moving: Access, fixed: Access, loop: Loop): Linear | undefined {
  const points = (moving.subscripts ?? []).flatMap(({ form }, dim) => {
    const [factor, other] = [form.terms.get(loop.variable) ?? 0n, fixed.subscripts?.[dim]?.form];
    if (!other || factor * factor !== 1n) return [];
    return [scale(subtract(other, add(form, variable(loop.variable), -factor)), factor)];
  });
  const isOuter = (name: string): boolean => space.get(name).kind === "loop" || space.symbols.has(name);
  return points.find(
    (point) => !space.mayFail(point) && !point.terms.has(loop.variable) && [...point.terms.keys()].every(isOuter),
  );
}

export function distanceFunctors(entities: Entities): Layer["functors"] {
  const { nest, accesses } = entities;
  const meetings = new Meetings(entities);
  const accessAt = (id: Value): Access => accesses[positionsIn(id)[0]];
  const embeddings = new Map<Value, Embedding | undefined>();
  const embedding = (loop: Value): Embedding | undefined => {
    if (!embeddings.has(loop)) embeddings.set(loop, embeddingOf(entities, loopAt(loop)));
    return embeddings.get(loop);
  };
  return {
    least_distance: (a, b, compared, level, depth) => {
      const { system, distances } = meetings.of(accessAt(a), accessAt(b), String(compared));
      const values = range([...system, ...carriedAt(distances, Number(level))], distances[Number(depth)]);
      return values === "empty" ? [[0]] : values.min === undefined ? [] : [[values.min]];
    },
    passes_once: (moving, fixed, loop) => {
      const { statement, depth } = loopAt(loop);
      return (
        passingPoint(nest, accessAt(moving), accessAt(fixed), nest.statements[statement].loops[depth]) !== undefined
      );
    },
    merge_reverses: (loop, from, to, compared) => {
      const [a, b] = [accessAt(from), accessAt(to)];
      const members = [...(embedding(loop)?.members ?? [])];
      const [first, later] = [a, b].map(({ statement }) =>
        members.findIndex(([each]) => each === nest.statements[statement]),
      );
      if (first < 0 || later < 0) return true;
      const { system, distances } = meetings.of(a, b, String(compared));
      const outer = loopAt(loop).depth + 1;
      const [mine, theirs] = [members[first][1], members[later][1]].map((places) => places.map(({ form }) => form));
      const backward = mine.map((form, at) => subtract(form, meetings.formInSecond(theirs[at])));
      const ordered = (steps: readonly Linear[], from: number, inText: boolean): System[] => [
        ...[...steps.keys()].slice(from).map((level) => carriedAt(steps, level)),
        ...(inText ? [steps.map((expr) => ({ expr, equality: true }))] : []),
      ];
      return ordered(distances, outer, a.statement < b.statement).some((before) =>
        ordered(backward, 0, later < first).some((after) => maySolve([...system, ...before, ...after])),
      );
    },
  };
}
