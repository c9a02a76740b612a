/** Reads from rules/enable/placement.dl how the body of a loop would be laid out as one perfect nest. */
import type { Tuple, Value } from "../datalog/values.js";
import { embeddingAt, type Embedding, type Place } from "../region/embedding.js";
import type { Loop, LoopPosition } from "../region/nest.js";
import { loopAt, loopId, positionsIn, type Entities } from "./entities.js";

/** Nothing, if the rules give the loop's statements no placement. */
export function embeddingOf({ nest, concluded }: Entities, { statement, depth }: LoopPosition): Embedding | undefined {
  const loopOf = (id: Value): Loop => nest.statements[loopAt(id).statement].loops[loopAt(id).depth];
  const own = loopOf(loopId(statement, depth));
  const about = (relation: string): Tuple[] =>
    concluded(relation).flatMap(([id, ...rest]) => (loopOf(id) === own ? [rest] : []));
  if (about("has_placement").length === 0) return undefined;
  const hosts = about("merge_host").sort(([a], [b]) => Number(b) - Number(a));
  const ranked = about("merged_rank").sort(
    ([s, a], [t, b]) => Number(a) - Number(b) || positionsIn(s)[0] - positionsIn(t)[0],
  );
  const rows = about("merged_place");
  const placesOf = (member: Value): Place[] =>
    hosts.flatMap(([height]) => {
      const row = rows.find(([id, level]) => id === member && level === height);
      return row ? { how: row[2] === "along" || row[2] === "after" ? row[2] : "before", loop: loopOf(row[3]) } : [];
    });
  const places = new Map(ranked.map(([id]) => [nest.statements[positionsIn(id)[0]], placesOf(id)]));
  if ([...places.values()].some(({ length }) => length < hosts.length)) return undefined;
  return embeddingAt(
    nest,
    hosts.map(([, id]) => loopOf(id)),
    places,
  );
}
