/** A name where an id belongs, as in `innermost("k")`. It is valid, and matches nothing. */
import { named, type Program } from "../../datalog/program.js";
import { renderValue } from "../../datalog/render.js";
import type { Atom } from "../../datalog/syntax.js";
import { bufferId, loopId, positionsIn } from "../../facts/entities.js";
import { diagnostic, type Diagnostic, type Source } from "../../source.js";

const TYPES = new Map([
  ["Loop", { noun: "loop", variable: "L", idOf: loopId }],
  ["Buffer", { noun: "buffer", variable: "M", idOf: bufferId }],
]);

export function idWarnings({ declarations }: Program, atoms: readonly Atom[], source: Source): Diagnostic[] {
  return atoms.flatMap(({ relation, terms }) => {
    const { columns, rank } = named(declarations, relation);
    if (rank > 0) return [];
    return terms.flatMap((term, column) => {
      const type = TYPES.get(columns[column].type);
      if (!type || term.kind !== "constant") return [];
      const [first, second] = positionsIn(term.value);
      if (type.idOf(first, second) === term.value) return [];
      const { noun, variable } = type;
      const name = renderValue(term.value);
      const advice = `put a variable here, and add ${noun}_name(${variable}, ${name})`;
      return diagnostic("warning", `${name} is not the id of a ${noun}; ${advice}`, { source, offset: term.at });
    });
  });
}
