/** Turns a body into conjunctions whose conditions can run from first to last, or says which variable is unbound. */
import { UserError, type Source } from "../source.js";
import { didYouMean } from "./nearest.js";
import type { Aggregation, Condition, Conjunction } from "./program.js";
import { isVariable, termsOf, variablesIn } from "./syntax.js";
import type { Aggregate, Atom, Literal, SimpleLiteral, Term, Variable } from "./syntax.js";

const MOST_ALTERNATIVES = 1024;

export interface Context {
  readonly source: Source;
  /** Checks a literal's name and arity, and gives it the unique name of what it refers to. */
  readonly resolve: (literal: SimpleLiteral) => SimpleLiteral;
}

/** Each conjunction binds every variable of `outputs`, given those of `given`. */
export function orderBody(
  body: readonly Literal[],
  outputs: readonly Term[],
  context: Context,
  given: readonly string[] = [],
): Conjunction[] {
  return multiplyOut(body, context).map((literals) => {
    const conditions = literals.map((literal) =>
      literal.kind === "aggregate" ? orderAggregate(literal, visibleIn(literals, outputs, given), context) : literal,
    );
    return orderConjunction(conditions, outputs, new Set(given), context.source);
  });
}

function multiplyOut(body: readonly Literal[], context: Context): SimpleLiteral[][] {
  let products: SimpleLiteral[][] = [[]];
  for (const literal of body) {
    if (literal.kind !== "disjunction") {
      const resolved = context.resolve(literal);
      for (const product of products) product.push(resolved);
      continue;
    }
    const branches = literal.branches.flatMap((branch) => multiplyOut(branch, context));
    if (products.length * branches.length > MOST_ALTERNATIVES) {
      const message = `this rule has over ${MOST_ALTERNATIVES} alternatives; move a disjunction to a relation of its own`;
      throw new UserError(message, { source: context.source, offset: literal.at });
    }
    products = products.flatMap((product) => branches.map((branch) => [...product, ...branch]));
  }
  return products;
}

function visibleIn(
  literals: readonly SimpleLiteral[],
  outputs: readonly Term[],
  given: readonly string[],
): Set<string> {
  return new Set([...given, ...variablesIn([...outputs, ...literals.flatMap(termsOf)]).map(({ name }) => name)]);
}

function orderAggregate(aggregate: Aggregate, visible: ReadonlySet<string>, context: Context): Aggregation {
  const inside = new Set(variablesInside(aggregate).map(({ name }) => name));
  const shared = [...inside].filter((name) => visible.has(name));
  const alternatives = orderBody(aggregate.body, aggregate.value ? [aggregate.value] : [], context, shared);
  return { ...aggregate, shared, alternatives };
}

function variablesInside({ value, body }: Aggregate): Variable[] {
  const inLiteral = (literal: Literal): Variable[] => {
    if (literal.kind === "disjunction") return literal.branches.flat().flatMap(inLiteral);
    return variablesIn(termsOf(literal), literal.kind === "aggregate" ? variablesInside(literal) : []);
  };
  return variablesIn(value ? [value] : [], body.flatMap(inLiteral));
}

/** Comparisons and negated atoms are cheap and run as soon as they can. The rest keep their written order. */
function orderConjunction(
  waiting: Condition[],
  outputs: readonly Term[],
  bound: Set<string>,
  source: Source,
): Conjunction {
  const ordered: Condition[] = [];
  const ready = (condition: Condition): boolean => missingFrom(condition, bound) === undefined;
  const readyAndCheap = (condition: Condition): boolean =>
    (condition.kind === "comparison" || (condition.kind === "atom" && condition.negated)) && ready(condition);
  while (waiting.length > 0) {
    let index = waiting.findIndex(readyAndCheap);
    if (index < 0) index = waiting.findIndex(ready);
    if (index < 0) break;
    const condition = waiting.splice(index, 1)[0];
    ordered.push(condition);
    for (const term of bindingTerms(condition)) if (isVariable(term)) bound.add(term.name);
  }
  const unbound = waiting.length > 0 ? firstCause(waiting, bound) : firstUnbound(outputs, bound);
  if (unbound) throw new UserError(unboundMessage(unbound, bound), { source, offset: unbound.at });
  return ordered;
}

/**
 * The same conjunction, starting at one of its atoms. A round of a recursion then takes time for its new rows alone,
 * however many the other atoms have. The order stays if an earlier condition could not be reached by a lookup.
 */
export function startingAt(conjunction: Conjunction, first: Atom): Conjunction {
  const position = conjunction.indexOf(first);
  if (first.terms.some(({ kind }) => kind === "operation")) return conjunction;
  const waiting = conjunction.slice(0, position);
  const ordered: Condition[] = [first];
  const bound = new Set(variablesIn(first.terms).map(({ name }) => name));
  const isLookup = (condition: Condition): boolean =>
    missingFrom(condition, bound) === undefined &&
    (condition.kind === "comparison" ||
      (condition.kind === "atom" && condition.terms.some((term) => isVariable(term) && bound.has(term.name))));
  while (waiting.length > 0) {
    const index = waiting.findIndex(isLookup);
    if (index < 0) return conjunction;
    const [condition] = waiting.splice(index, 1);
    ordered.push(condition);
    for (const term of bindingTerms(condition)) if (isVariable(term)) bound.add(term.name);
  }
  return [...ordered, ...conjunction.slice(position + 1)];
}

/** The terms that a condition gives values to, where they are plain variables. */
export function bindingTerms(condition: Condition): readonly Term[] {
  switch (condition.kind) {
    case "atom":
      return condition.negated ? [] : condition.terms;
    case "call":
      return condition.results;
    case "comparison":
      return condition.operator === "=" ? [condition.left, condition.right] : [];
    case "range":
    case "aggregate":
      return [condition.result];
  }
}

/** A variable that must be bound before the condition can run. */
function missingFrom(condition: Condition, bound: ReadonlySet<string>): Variable | undefined {
  switch (condition.kind) {
    case "atom":
      if (!condition.negated) return missingToMatch(condition.terms, bound);
      return firstUnbound(
        condition.terms.filter((term) => term.kind !== "wildcard"),
        bound,
      );
    case "call":
      return firstUnbound(condition.terms, bound) ?? missingToMatch(condition.results, bound);
    case "comparison": {
      const left = firstUnbound([condition.left], bound);
      const right = firstUnbound([condition.right], bound);
      if (condition.operator !== "=") return left ?? right;
      if (condition.left.kind === "variable") return condition.right.kind === "variable" && !left ? undefined : right;
      return condition.right.kind === "variable" ? left : (left ?? right);
    }
    case "range":
      return firstUnbound([condition.low, condition.high], bound) ?? missingToMatch([condition.result], bound);
    case "aggregate": {
      const name = condition.shared.find((shared) => !bound.has(shared));
      if (name === undefined) return missingToMatch([condition.result], bound);
      return variablesInside(condition).find((variable) => variable.name === name);
    }
  }
}

/** Matching a row binds the plain variables, and the expressions beside them may use those. */
function missingToMatch(terms: readonly Term[], bound: ReadonlySet<string>): Variable | undefined {
  if (!terms.some((term) => term.kind === "operation")) return undefined;
  return firstUnbound(terms, new Set([...bound, ...terms.filter(isVariable).map(({ name }) => name)]));
}

function firstUnbound(terms: readonly Term[], bound: ReadonlySet<string>): Variable | undefined {
  for (let i = 0; i < terms.length; i++) {
    const term = terms[i];
    if (term.kind === "operation") {
      const found = firstUnbound(term.operands, bound);
      if (found) return found;
    } else if (term.kind !== "constant" && !bound.has(term.name)) return term;
  }
  return undefined;
}

/** Of the variables that hold conditions up, prefers one that no waiting condition would go on to bind. */
function firstCause(waiting: Conjunction, bound: ReadonlySet<string>): Variable | undefined {
  const missing = waiting.flatMap((condition) => missingFrom(condition, bound) ?? []);
  const later = new Set(
    waiting
      .flatMap(bindingTerms)
      .filter(isVariable)
      .map(({ name }) => name),
  );
  return missing.find(({ name }) => !later.has(name)) ?? missing[0];
}

function unboundMessage({ kind, name }: Variable, bound: ReadonlySet<string>): string {
  if (kind === "wildcard") return "'_' has no value here; it can only stand for a column of an atom in the body";
  const known = [...bound].filter((other) => name.length > 2 && other.length > 2 && !other.startsWith("_"));
  return `variable '${name}' is not bound by a positive atom or by '='${didYouMean(name, known)}`;
}
