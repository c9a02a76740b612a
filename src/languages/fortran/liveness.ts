/** Who else may use a variable that a region changes. */
import type { Span } from "../../ir/ir.js";
import type { Entity, Scope } from "./scope.js";
import { possibleStatementFunctions } from "./statement-functions.js";
import {
  type StatementOf,
  bodiesOf,
  holds,
  isLoop,
  nameOf,
  within,
  wordsIn,
  type Statement,
  type Unit,
} from "./syntax.js";

const words = new WeakMap<Statement, Set<string>>();

export function mentions(statement: Statement, name: string): boolean {
  const own = words.get(statement) ?? wordsIn(statement.text);
  words.set(statement, own);
  return own.has(name);
}

const LASTING = [
  "dummy",
  "result",
  "save",
  "common",
  "equivalence",
  "target",
  "pointer",
  "associate",
  "bind",
  "parameter",
];

/** Only the statements of this procedure's body can name it, and it ends with each call. */
export function isLocal(entity: Entity, owner: Scope): boolean {
  const { scope, attributes, init } = entity;
  const name = entity.name.toLowerCase();
  const { body, contained = [] } = owner.unit as Unit;
  if (
    scope.owner !== owner ||
    scope.savesAll ||
    init ||
    scope.exposed.has(name) ||
    LASTING.some((each) => attributes.has(each))
  )
    return false;
  const isInFunction = (statement: StatementOf<"assign">): boolean =>
    mentions(statement, name) && !statement.target.parts[0].args?.some(({ value }) => nameOf(value) === name);
  // An inner scope may use it in the bounds of an array, or give it another name.
  const isInDeclarations = ({ declarations }: { declarations: unknown }): boolean =>
    wordsIn(JSON.stringify(declarations)).has(name);
  const isInProcedure = (unit: Unit): boolean =>
    owner.scopeOf(unit).lookup(name)?.scope.owner !== owner.scopeOf(unit) &&
    (isInDeclarations(unit) || within(unit.body).some((each) => mentions(each, name)));
  const isInConstruct = (each: Statement): boolean =>
    "declarations" in each && scope.parent?.scopeOf(each) !== scope && isInDeclarations(each);
  return (
    !possibleStatementFunctions(owner).some(isInFunction) &&
    !contained.some(isInProcedure) &&
    !within(body).some(isInConstruct)
  );
}

/** Whether the procedure may read a local scalar after the region, before it assigns it. */
export function isLiveAfter(entity: Entity, region: Span, owner: Scope): boolean {
  const name = entity.name.toLowerCase();
  /** The labels, and the tops and ends of constructs, at which it is live. They only grow. */
  const [atLabel, atTop, atEnd] = [new Set<number>(), new Set<Statement>(), new Set<Statement>()];
  let found = false;

  function inTurn(body: readonly Statement[], after: boolean, scope: Scope, around: readonly Statement[]): boolean {
    return body.reduceRight((live, statement) => {
      if (
        statement.end === region.end &&
        holds(region, statement.start) &&
        !around.some(({ start }) => holds(region, start))
      )
        found ||= live;
      if (live) atEnd.add(statement);
      const before = liveBefore(statement, live, scope, around);
      if (before && statement.label) atLabel.add(statement.label);
      if ((live || atTop.has(statement)) && statement.endLabel) atLabel.add(statement.endLabel);
      return before;
    }, after);
  }

  function liveBefore(statement: Statement, after: boolean, scope: Scope, around: readonly Statement[]): boolean {
    const target =
      statement.kind === "assign" ? statement.target : statement.kind === "do" ? statement.variable : undefined;
    const isSet = nameOf(target) === name && scope.variable(name) === entity;
    const isRead = isSet
      ? wordsIn(statement.text.slice(statement.text.indexOf("="))).has(name)
      : mentions(statement, name);
    const inside = (end: boolean): boolean[] =>
      bodiesOf(statement).map((body) => inTurn(body, end, scope.scopeOf(statement), [...around, statement]));
    if (isLoop(statement)) {
      if (inside(after || atTop.has(statement))[0] || (isRead && statement.kind === "while")) atTop.add(statement);
      return isRead || (!isSet && (after || atTop.has(statement)));
    }
    if (statement.kind === "jump") {
      const left = around.findLast((each) =>
        statement.target ? each.name?.toLowerCase() === statement.target : isLoop(each),
      );
      if (statement.keyword === "goto" || statement.keyword === "return")
        return statement.labels?.some((label) => atLabel.has(label)) ?? false;
      return !left || atEnd.has(left) || (statement.keyword === "cycle" && atTop.has(left));
    }
    const jumps =
      statement.kind === "other" &&
      (statement.jumpsAnywhere ? atLabel.size > 0 : statement.labels?.some((label) => atLabel.has(label)));
    const isSure =
      "branches" in statement &&
      statement.kind !== "select" &&
      statement.kind !== "where" &&
      !statement.branches.at(-1)?.test;
    return inside(after).includes(true) || isRead || jumps === true || (after && !isSet && !isSure);
  }

  for (let known = -1; known < atLabel.size + atTop.size + atEnd.size && !found;) {
    known = atLabel.size + atTop.size + atEnd.size;
    inTurn(owner.unit?.body ?? [], false, owner, []);
  }
  return found;
}

/** Nothing outside the region uses the elements of this local array, and the region does not run again on them. */
export function isTemporary(entity: Entity, region: Span, owner: Scope): boolean {
  const name = entity.name.toLowerCase();
  const onlyAllocates = (statement: Statement): boolean =>
    (statement.kind === "allocate" || statement.kind === "deallocate") &&
    !/(source|mold)=/i.test(statement.text) &&
    statement.items.every(({ value }) => value.kind === "path" && !wordsIn(value.text.replace(/^\w+/, "")).has(name));
  return (
    isLocal(entity, owner) &&
    within(owner.unit?.body ?? []).every((statement) => {
      if (holds(region, statement.start)) return true;
      if (isLoop(statement)) return !holds(statement, region.start) && !mentions(statement, name);
      if (statement.kind === "directive" || (statement.start >= region.end && mayJumpBack(statement, region, owner)))
        return false;
      return !mentions(statement, name) || onlyAllocates(statement);
    })
  );
}

export function isNamedOutside({ name }: Entity, region: Span, owner: Scope): boolean {
  return within(owner.unit?.body ?? []).some(
    (each) => !holds(region, each.start) && mentions(each, name.toLowerCase()),
  );
}

/** Whether the allocatable is likely not to be allocated when the region starts, since nothing before it names it. */
export function isUnallocatedAt(entity: Entity, region: Span, owner: Scope): boolean {
  const isNew = isLocal(entity, owner) || entity.attributes.has("result") || entity.attributes.has("out");
  return (
    isNew &&
    !within(owner.unit?.body ?? []).some(
      (each) =>
        each.start < region.start &&
        ((isLoop(each) && holds(each, region.start)) || mentions(each, entity.name.toLowerCase())),
    )
  );
}

function mayJumpBack(statement: Statement, region: Span, owner: Scope): boolean {
  if (statement.kind === "other" && statement.jumpsAnywhere) return true;
  const { labels = [] } = statement;
  return (
    labels.length > 0 &&
    within(owner.unit?.body ?? []).some(
      ({ label = 0, endLabel = 0, start }) =>
        start < region.end && (labels.includes(label) || labels.includes(endLabel)),
    )
  );
}
