/** `f(x) = ...` before the first executable statement defines a function, unless `f` is an array. */
import type { Scope } from "./scope.js";
import { nameOf, type StatementOf } from "./syntax.js";

/** With those whose names may be arrays of a module that is not known. */
export function possibleStatementFunctions({ owner }: Scope): StatementOf<"assign">[] {
  const found: StatementOf<"assign">[] = [];
  for (const statement of owner.unit?.body ?? []) {
    if (statement.kind === "directive" || (statement.kind === "other" && /declaration|format/.test(statement.what)))
      continue;
    if (statement.kind !== "assign") break;
    const [{ name, args }, other] = statement.target.parts;
    if (other || !args?.every(({ value }) => nameOf(value)) || owner.lookup(name)?.dimensions) break;
    found.push(statement);
  }
  return found;
}

export function statementFunctionOf(name: string, scope: Scope): StatementOf<"assign"> | undefined {
  return scope.owner.lookup(name)?.unknown
    ? undefined
    : possibleStatementFunctions(scope).find(({ target }) => target.parts[0].name.toLowerCase() === name.toLowerCase());
}
