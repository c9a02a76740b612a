/** Reads OpenScop, and checks that the sizes of its matrices fit each other. */
import { parse, SyntaxError } from "#grammar/openscop";
import { UserError, type Source } from "../../source.js";
import { iteratorCount, parameterCount, type Part, type Relation, type Scop, type ScopStatement } from "./syntax.js";

interface ParsedPart extends Omit<Part, "rows"> {
  readonly start: number;
  readonly columns: number;
  readonly rows: readonly { readonly start: number; readonly numbers: readonly bigint[] }[];
}

type ParsedRelation = Omit<Relation, "parts"> & { readonly parts: readonly ParsedPart[] };

interface ParsedScop extends Omit<Scop, "context" | "statements"> {
  readonly context: ParsedRelation;
  readonly statements: readonly (Omit<ScopStatement, "relations"> & {
    readonly relations: readonly ParsedRelation[];
  })[];
}

const MOST_COLUMNS = 1000;

export function readScops(source: Source): Scop[] {
  const refuse = (message: string, offset = 0): never => {
    throw new UserError(message, { source, offset });
  };

  function checkedPart({ start, columns, rows, ...sizes }: ParsedPart): Part {
    const { outputs, inputs, locals, parameters } = sizes;
    const needed = outputs + inputs + locals + parameters + 2;
    if (columns !== needed) refuse(`these dimensions take ${needed} columns, not ${columns}`, start);
    if (columns > MOST_COLUMNS) refuse(`a relation may have at most ${MOST_COLUMNS} columns`, start);
    for (const { start, numbers } of rows) {
      if (numbers.length !== columns) refuse(`this row has ${numbers.length} numbers, not ${columns}`, start);
      if (numbers[0] !== 0n && numbers[0] !== 1n) refuse("a row starts with 0 for '= 0', or with 1 for '>= 0'", start);
    }
    return { ...sizes, rows: rows.map(({ numbers }) => numbers) };
  }

  const checked = (relation: ParsedRelation): Relation => ({
    ...relation,
    parts: relation.parts.map(checkedPart),
  });

  function checkStatement(statement: ScopStatement, parameters: number): void {
    const iterators = iteratorCount(statement);
    statement.relations.forEach(({ type, parts, span }, at, all) => {
      const isSingle = type === "DOMAIN" || type === "SCATTERING";
      if (type === "CONTEXT" || (isSingle && all.slice(0, at).some((other) => other.type === type)))
        refuse(`a statement has one domain, one scattering, and accesses; this ${type} is too many`, span?.start);
      for (const part of type === "UNDEFINED" ? [] : parts) {
        const own = type === "DOMAIN" ? part.outputs + part.inputs : part.inputs;
        if (own !== iterators) refuse(`this has ${own} iterators, and its statement ${iterators}`, span?.start);
        if (part.parameters !== parameters)
          refuse(`this has ${part.parameters} parameters, and the context ${parameters}`, span?.start);
        if (!isSingle && part.outputs === 0) refuse("this access names no array", span?.start);
      }
    });
  }

  return parsed(source).map((given) => {
    const statements = given.statements.map((each) => ({ ...each, relations: each.relations.map(checked) }));
    const scop = { ...given, context: checked(given.context), statements };
    const { type, parts, span } = scop.context;
    const parameters = parameterCount(scop);
    if (type !== "CONTEXT" || parts.some((part) => part.outputs + part.inputs > 0 || part.parameters !== parameters))
      refuse("expected a CONTEXT, which has only parameters", span?.start);
    if (scop.parameters && scop.parameters.length !== parameters)
      refuse(`the context has ${parameters} parameters, and ${scop.parameters.length} are named`, span?.start);
    for (const statement of statements) checkStatement(statement, parameters);
    return scop;
  });
}

function parsed(source: Source): ParsedScop[] {
  if (source.text.includes("\0"))
    throw new UserError(`'${source.name}' is not text, or is saved as UTF-16; save it as UTF-8`);
  try {
    return parse(source.text) as ParsedScop[];
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const message = error.message.replace(/^E/, "e").replace(/\.$/, "");
    throw new UserError(`cannot read this as OpenScop: ${message}`, { source, offset: error.location.start.offset });
  }
}
