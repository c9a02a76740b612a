/** The memory of a region, and the conditions under which its IR means what the source does. */
import type { Type } from "../../ir/ir.js";
import type { Atom } from "./atoms.js";
import type { Cases, Form } from "./forms.js";
import type { Given } from "./given.js";

/** Memory, by the address that offsets count from. */
export interface Base {
  readonly address: Given;
  readonly name: string;
  /** See `region_memory` in rules/assume/schema.dl. */
  readonly kind: "variable" | "object" | "restrict" | "parameter" | "pointer" | "scratch" | "zeros";
  /** The variable or the pointer that it is a part of. Parts that have different `field`s never meet. */
  readonly whole: string;
  readonly field?: string;
  readonly table?: Table;
  /** The reader has made it, so it has no layout to test. Its accesses all have `subscripts`. */
  readonly isMade?: boolean;
}

/** The array of pointers that some rows stand behind. */
export interface Table {
  readonly base: Base;
  /** Its first pointer, and the bytes of each. */
  readonly object: Given;
  readonly bytes: bigint;
  /** The distance of one row from the next, in elements of `unit` bytes. */
  readonly pitch: Atom;
  readonly unit: bigint;
}

/** The iterations in which something runs. */
export interface Domain {
  readonly parent?: Domain;
  /** A loop fills in its own once it knows its bounds. */
  cases: Cases;
  /** It also takes a test on data. */
  readonly isGuarded: boolean;
  readonly counter?: Atom;
}

export type Need =
  /** The form is at least zero throughout the domain. */
  | { readonly kind: "holds"; readonly form: Form; readonly domain: Domain; readonly claim: string }
  /** The source makes this load. */
  | { readonly kind: "load"; readonly key: string; readonly domain: Domain; readonly description: string }
  /** The region takes this memory to be touched only in the way that it knows of. */
  | {
      readonly kind: "watch";
      readonly base: Base;
      readonly offset: Form;
      readonly bytes: bigint;
      readonly isWritten: boolean;
    }
  /** The source loads this row's pointer. */
  | { readonly kind: "row"; readonly base: Base; readonly index: Form; readonly domain: Domain }
  /** A test in the source's language. */
  | { readonly kind: "fact"; readonly test: Given }
  | { readonly kind: "all"; readonly needs: Need[] };

export interface Access {
  readonly base: Base;
  readonly element: Type;
  /** In elements. */
  readonly offset: Form;
  /** The strides that the source's types have for rows, planes and so on. */
  readonly declared: readonly Form[];
  /** Where the source has one for each of `declared`, which then ends with 1. They count from zero. */
  readonly subscripts?: readonly Form[];
  /** The lower bounds that the source counts them from. */
  readonly lower?: readonly Form[];
  readonly domain: Domain;
  readonly needs: readonly Need[];
}

export function needsIn(given: readonly Need[], found = new Set<Need>()): Set<Need> {
  for (const need of given) {
    if (found.has(need)) continue;
    found.add(need);
    if (need.kind === "all") needsIn(need.needs, found);
  }
  return found;
}

/** Lists that are joined again and again stay short. */
export function joined(...lists: (readonly Need[])[]): readonly Need[] {
  const needs = [...new Set(lists.flat())];
  return needs.length > 4 ? [{ kind: "all", needs }] : needs;
}

export function chainOf(domain: Domain | undefined): Domain[] {
  return domain ? [...chainOf(domain.parent), domain] : [];
}
