/** Runs statements. What follows an `if` that may `cycle` or `return` becomes a part of both its branches. */
import { runInTurn } from "../../kernel/statements.js";
import { unfit, Unfit } from "../../kernel/unfit.js";
import {
  bodiesOf,
  isLoop,
  nameOf,
  pathsIn,
  type Branch,
  type Path,
  type Statement,
  type StatementOf,
} from "../syntax.js";
import { assignment } from "./assignments.js";
import { branch } from "./branches.js";
import { forall, overIndices } from "./forall.js";
import { addLoop, rangeOf } from "./loops.js";
import { fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import { assign } from "./scalars.js";
import { variableOf } from "./variables.js";
import { where } from "./where.js";

function mayJump(statement: Statement): boolean {
  return statement.kind === "jump" || (!isLoop(statement) && bodiesOf(statement).flat().some(mayJump));
}

export function run(reader: Reader, statements: readonly Statement[]): void {
  runInTurn(reader, statements, mayJump, (statement, rest) => execute(reader, statement, rest));
}

/** Also runs the `rest`, unless the statement jumps. */
function execute(reader: Reader, statement: Statement, rest: readonly Statement[]): void {
  switch (statement.kind) {
    case "nothing":
      return;
    case "assign":
      return assignment(reader, statement);
    case "if":
      return conditional(reader, statement.branches, rest);
    case "where":
      return where(reader, statement);
    case "forall":
      return forall(reader, statement);
    case "do":
      return counted(reader, statement);
    case "concurrent":
      return concurrent(reader, statement);
    case "block": {
      const scope = reader.scope.scopeOf(statement);
      if (scope.doubt || mayJump(statement)) unfit(scope.doubt?.why ?? "it jumps out of a block");
      if (scope !== reader.scope) reader.ownScopes.add(scope);
      return reader.using({ scope }, () => run(reader, statement.branches[0].body));
    }
    case "jump":
      return jump(reader, statement);
    case "while":
      return unfit(statement.why);
    case "directive":
      return unfit("it holds a directive");
    case "other":
      return unfit(
        `it holds ${statement.what}`,
        statement.what.startsWith("a call") ? "move the call out of the loops" : undefined,
      );
    default:
      return unfit(
        `it holds ${/^a/.test(statement.kind) ? "an" : "a"} ${statement.kind} statement`,
        statement.kind === "select" ? "write it with if" : "move that out of the loops",
      );
  }
}

function conditional(reader: Reader, [first, ...others]: readonly Branch[], rest: readonly Statement[]): void {
  if (!first?.test) return run(reader, [...(first?.body ?? []), ...rest]);
  const test = reader.elementsOf(first.test);
  if (test.shape.length > 0) unfit("a condition is an array");
  branch(
    reader,
    test.at([]),
    () => run(reader, [...first.body, ...rest]),
    () => conditional(reader, others, rest),
  );
}

function jump({ loop, calls }: Reader, { keyword, target, labels = [] }: StatementOf<"jump">): void {
  const last = loop && bodiesOf(loop)[0].at(-1);
  const goesOn =
    keyword === "cycle"
      ? loop && (!target || loop.name?.toLowerCase() === target)
      : keyword === "goto"
        ? loop && (labels[0] === loop.endLabel || (last?.kind === "nothing" && labels[0] === last.label))
        : keyword === "return" && calls.length > 0 && !loop;
  if (!goesOn)
    unfit(
      keyword === "goto" ? "it jumps, by go to" : `it may leave a loop early, by ${keyword}`,
      keyword === "goto" ? "write it with if" : "let the loops run to their end",
    );
}

/** The keys of the scalars that the body assigns, and of the integers among them that it adds to. */
function changesIn(reader: Reader, body: readonly Statement[]): { changed: string[]; stepped: string[] } {
  const [changed, stepped] = [new Set<string>(), new Set<string>()];
  const add = (target: Path, statement: Statement): void => {
    // What a block declares is gone at its end.
    const isInside = reader.scope.variable(target.parts[0].name).scope.isWithin(outer);
    if (target.parts[target.parts.length - 1].args || isInside) return;
    const { key, rank, type } = variableOf(reader, target);
    if (rank > 0) return;
    changed.add(key);
    if (
      type.base === "integer" &&
      statement.kind === "assign" &&
      pathsIn(statement.value).some((path) => nameOf(path) === nameOf(target))
    )
      stepped.add(key);
  };
  const outer = reader.scope;
  const visit = (statements: readonly Statement[]): void => {
    for (const statement of statements) {
      try {
        if (statement.kind === "assign" || statement.kind === "do")
          add(statement.kind === "do" ? statement.variable : statement.target, statement);
      } catch (error) {
        if (error instanceof Unfit && reader.calls.length === 0) error.offset ??= statement.start;
        throw error;
      }
      const scope = reader.scope.scopeOf(statement);
      reader.using({ scope }, () => visit(bodiesOf(statement).flat()));
    }
  };
  visit(body);
  return { changed: [...changed], stepped: [...stepped] };
}

function counted(reader: Reader, loop: StatementOf<"do">): void {
  const variable = variableOf(reader, loop.variable);
  const { type, base, rank } = variable;
  if (type.base !== "integer" || type.bytes < 4 || rank > 0)
    unfit(`${base.name} counts a loop, and is no integer of 4 or 8 bytes`);
  const range = rangeOf(reader, loop, base.name);
  const exit = addLoop(reader, {
    name: base.name,
    range,
    ...changesIn(reader, loop.body),
    body(value) {
      assign(reader, variable, fromForm(reader, value, range.needs, type));
      reader.using({ loop }, () => run(reader, loop.body));
    },
  });
  assign(reader, variable, fromForm(reader, exit, range.needs, type));
}

function concurrent(reader: Reader, loop: StatementOf<"concurrent">): void {
  const { indices, test, body } = loop;
  if (indices.length === 0) unfit("its indices have a type of their own");
  const { changed } = changesIn(reader, body);
  const before = reader.builder.nodes.length;
  const statements = (): void => reader.using({ loop }, () => conditional(reader, [{ test, body }], []));
  overIndices(
    reader,
    indices,
    indices.map((index) => rangeOf(reader, index, index.name)),
    changed,
    statements,
  );
  if (indices.length > 1)
    reader.unordered.push(
      ...reader.builder.nodes.slice(before).flatMap((node) => (node.kind === "loop" ? node.counter : [])),
    );
}
