/**
 * Pluto gives a tiled statement more iterators, which count its tiles and come first. The statement runs the same
 * iterations if they are taken as locals, of its domain and of its scattering.
 */
import { iteratorCount, relationOf, type Part, type Scop, type ScopStatement } from "../languages/openscop/syntax.js";

const zeros = (length: number): bigint[] => Array<bigint>(length).fill(0n);

/** The factors of so many columns from `first` on become the first locals. */
function withLocals(part: Part, first: number, count: number): Part["rows"] {
  const end = 1 + part.outputs + part.inputs;
  return part.rows.map((row) => [
    ...row.slice(0, first),
    ...row.slice(first + count, end),
    ...row.slice(first, first + count),
    ...row.slice(end),
  ]);
}

function withoutTiles(statement: ScopStatement, count: number): ScopStatement {
  const domain = (relationOf(statement, "DOMAIN")?.parts ?? []).map((part) => ({
    ...part,
    outputs: part.outputs - count,
    locals: part.locals + count,
    rows: withLocals(part, 1, count),
  }));
  const hidden = (part: Part): Part => ({
    ...part,
    inputs: part.inputs - count,
    locals: part.locals + count,
    rows: withLocals(part, 1 + part.outputs, count),
  });
  // The domain says which tile an iteration is in, so the scattering gets its rows. The two share their first locals.
  const within = (part: Part, bounds: Part): Part => {
    const [own, other] = [part.locals - count, bounds.locals - count];
    const rows = [
      ...part.rows.map((row) => row.toSpliced(1 + part.outputs + part.inputs + part.locals, 0, ...zeros(other))),
      ...bounds.rows.map((row) =>
        row.toSpliced(1 + bounds.outputs + count, 0, ...zeros(own)).toSpliced(1, 0, ...zeros(part.outputs)),
      ),
    ];
    return { ...part, locals: part.locals + other, rows };
  };
  const relations = statement.relations.map((relation) => {
    const parts = relation.type === "DOMAIN" ? domain : relation.parts.map(hidden);
    return {
      ...relation,
      parts:
        relation.type === "SCATTERING" ? parts.flatMap((part) => domain.map((bounds) => within(part, bounds))) : parts,
    };
  });
  return { ...statement, relations };
}

/** Each statement of theirs, with no more iterators than ours has. */
export function withIteratorsOf(ours: Scop, theirs: Scop): Scop {
  const statements = theirs.statements.map((statement, at) => {
    const count = iteratorCount(statement) - iteratorCount(ours.statements.at(at) ?? statement);
    return count > 0 && relationOf(statement, "DOMAIN") ? withoutTiles(statement, count) : statement;
  });
  return { ...theirs, statements };
}
