/** Which conditions read certain relations, directly or through rules. */
import { named, type Conjunction, type Program, type Relation } from "./program.js";

/**
 * The relations with these names, and all that read one of them, but through none of `except`. A choice does not read
 * what offers it.
 */
export function readersOf(
  { relations }: Program,
  names: readonly string[],
  except: readonly string[] = [],
): ReadonlySet<Relation> {
  const reached = new Set(names.flatMap((name) => relations.get(name) ?? []));
  for (const { readers } of reached)
    for (const reader of readers) if (!except.includes(reader.declaration.name)) reached.add(reader);
  return reached;
}

export function readsAny(program: Program, alternatives: readonly Conjunction[], some: ReadonlySet<Relation>): boolean {
  return alternatives.some((conditions) =>
    conditions.some((condition) => {
      if (condition.kind === "aggregate") return readsAny(program, condition.alternatives, some);
      return condition.kind === "atom" && some.has(named(program.relations, condition.relation));
    }),
  );
}
