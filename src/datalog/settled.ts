/** Finds the part of a grounding that the top layer of a database has no say in. */
import type { Database } from "./database.js";
import type { Relation } from "./program.js";

/** Of all that `wanted` relations read, those that depend on choices and on nothing in the top layer. */
export function settledBelow({ program, affected }: Database, wanted: readonly string[]): Relation[] {
  const verdicts = new Map<Relation, boolean>();
  const settled: Relation[] = [];

  // `affected` is not enough: it leaves out the `.choice` rules, which only grounding runs.
  function isSettled(relation: Relation): boolean {
    if (!relation.dependsOnChoices) return !affected[relation.id];
    let verdict = verdicts.get(relation);
    if (verdict !== undefined) return verdict;
    verdict = !affected[relation.id] && relation.calls.size === 0;
    for (const source of relation.sources) if (!isSettled(source)) verdict = false;
    if (verdict) settled.push(relation);
    verdicts.set(relation, verdict);
    return verdict;
  }

  for (const name of wanted) {
    const relation = program.relations.get(name);
    if (relation) isSettled(relation);
  }
  return settled;
}
