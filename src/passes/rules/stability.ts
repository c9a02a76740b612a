/** Where a user's file leans on names that a later release may add or change. It still loads. */
import { named, spelling, type Program } from "../../datalog/program.js";
import { diagnostic, type Diagnostic } from "../../source.js";
import { atomsIn } from "./mistakes.js";

export function shadowWarnings({ declarations }: Program): Diagnostic[] {
  return [...declarations.values()].flatMap(({ name, position }) => {
    if (name === spelling(name) || !named(declarations, name.slice(0, -1)).public) return [];
    const message = `this hides the public relation '${spelling(name)}' from this file and later ones; to use that one, drop the declaration`;
    return diagnostic("warning", message, position);
  });
}

/** One warning for each relation, where it is first read. */
export function innerWarnings({ declarations, rules }: Program): Diagnostic[] {
  const warnings = new Map<string, Diagnostic>();
  for (const { alternatives, position } of rules.filter(({ rank }) => rank > 0)) {
    for (const { relation, at } of atomsIn(alternatives)) {
      const declaration = named(declarations, relation);
      if (declaration.public || declaration.rank > 0 || warnings.has(relation)) continue;
      const message = `'${relation}' is not public, so a later release may change or remove it`;
      warnings.set(relation, diagnostic("warning", message, { source: position.source, offset: at }));
    }
  }
  return [...warnings.values()];
}

/** The relations that the rules in users' files read. */
export function relationsReadByUsers({ rules }: Program): string[] {
  const atoms = rules.filter(({ rank }) => rank > 0).flatMap(({ alternatives }) => [...atomsIn(alternatives)]);
  return [...new Set(atoms.map(({ relation }) => relation))];
}
