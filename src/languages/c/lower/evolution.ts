/**
 * How variables change from one iteration of a loop to the next. The body is first rehearsed, with an unknown in the
 * place of each. One that ends as its unknown plus something steady is a counter, whatever it is called.
 */
import type { Atom } from "../../kernel/atoms.js";
import type { Truth } from "../../kernel/conditions.js";
import { difference, term, type Form } from "../../kernel/forms.js";
import { joined, type Need } from "../../kernel/needs.js";
import {
  definitionCalled,
  holds,
  variableOf,
  within,
  type Definition,
  type Entity,
  type Loop,
  type Syntax,
} from "../syntax.js";
import { fromForm } from "./numbers.js";
import type { Reader } from "./reader.js";
import type { Datum, Integer, Pointer } from "./values.js";
import { placeOf, valueOf } from "./variables.js";

export interface Induction {
  readonly entity: Entity;
  readonly entry: Integer | Pointer;
  readonly unknown: Atom;
  readonly start: Form;
  readonly step: Form;
  readonly isExact: boolean;
}

export interface Evolution {
  /** The numbers and pointers that the loop may assign, and that are declared outside it. */
  readonly changed: readonly Entity[];
  readonly inductions: readonly Induction[];
  /** In terms of the unknowns. */
  readonly test: Truth;
  /** The variables whose unknowns a form depends on. */
  readonly readBy: (form: Form) => Entity[];
}

export function formIn(value: Datum | undefined): Form | undefined {
  return value?.kind === "pointer" ? value.offset : value?.kind === "integer" ? value.form : undefined;
}

/** A value like `like`, at another place. */
export function withForm(
  reader: Reader,
  like: Integer | Pointer,
  form: Form,
  isExact: boolean,
  more: readonly Need[],
): Integer | Pointer {
  const needs = joined(like.needs, more);
  return like.kind === "pointer" ? { ...like, offset: form, needs } : fromForm(reader, like.type, form, isExact, needs);
}

export function evolutionOf(reader: Reader, loop: Loop, iterate: () => Truth): Evolution {
  const { atoms } = reader.builder;
  const changed = changedIn(reader, loop);
  const tracked = changed.flatMap((entity) => {
    const entry = valueOf(reader, entity);
    const start = formIn(entry);
    const isTracked = start && (entry.kind === "pointer" || entry.kind === "integer");
    return isTracked ? { entity, entry, start, unknown: atoms.add(entity.name, { kind: "unknown" }) } : [];
  });
  const { test, ends } = reader.dryly(() => {
    for (const entity of changed) reader.variables.set(entity, varying(entity, valueOf(reader, entity)));
    for (const { entity, entry, unknown } of tracked)
      reader.variables.set(entity, withForm(reader, entry, term(unknown.id), true, []));
    return { test: iterate(), ends: reader.variables };
  });
  const readBy = (form: Form): Entity[] => {
    const read = atoms.within([form]);
    return tracked.filter(({ unknown }) => read.has(unknown)).map(({ entity }) => entity);
  };
  const inductions = tracked.flatMap((each): Induction[] => {
    const { entity, entry, unknown } = each;
    const end = ends.get(entity);
    const step = formIn(end) && difference(formIn(end) as Form, term(unknown.id));
    const isElsewhere =
      end?.kind === "pointer" &&
      entry.kind === "pointer" &&
      end.origin.base.address.key !== entry.origin.base.address.key;
    if (!step || isElsewhere || readBy(step).length > 0) return [];
    return [{ ...each, step, isExact: [entry, end].every((value) => value?.kind !== "integer" || value.isExact) }];
  });
  return { changed, inductions, test, readBy };
}

/** What a variable that is no counter holds at the top of an iteration. */
export function varying({ name }: Entity, entry: Datum): Datum {
  if (entry.kind === "float") return { ...entry, data: { name, type: entry.data.type } };
  if (entry.kind !== "integer")
    return {
      kind: "lost",
      why: `the pointer ${name} does not move by the same amount in each iteration`,
      advice:
        "if buffers take turns, write out both turns in each iteration, and swap no pointers; an odd last turn goes after the loop",
    };
  const why = `depends on ${name}, which does not change by the same amount in each iteration`;
  return { kind: "integer", type: entry.type, data: { name, type: entry.data.type }, isExact: false, needs: [], why };
}

function changedIn(reader: Reader, { test, step, body }: Loop): Entity[] {
  const found = new Set<Entity>();
  const seen = new Set<Definition>();
  const visit = (root: Syntax): void => {
    for (const node of within(root)) {
      const isAddress = node.kind === "unary" && node.operator === "&";
      const target = node.kind === "assign" ? node.left : node.kind === "step" || isAddress ? node.operand : undefined;
      const entity = target?.kind === "name" ? variableOf(target) : undefined;
      if (entity) found.add(entity);
      const definition = definitionCalled(node);
      if (definition && !seen.has(definition) && seen.add(definition)) visit(definition.body);
    }
  };
  for (const part of [test, step, body]) if (part) visit(part);
  for (const value of reader.variables.values()) if (value.kind === "reference") found.add(value.entity);
  const isInside = (entity: Entity): boolean =>
    holds(body, entity.start) || [...seen].some(({ locals }) => locals.includes(entity));
  return [...found].filter(
    (entity) => !isInside(entity) && !entity.type.isConst && placeOf(reader, entity).kind === "reference",
  );
}
