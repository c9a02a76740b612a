/** What an expression of C stands for while a region is read. */
import type { Value } from "../../../ir/ir.js";
import type { Truth } from "../../kernel/conditions.js";
import type { Form } from "../../kernel/forms.js";
import type { Given } from "../../kernel/given.js";
import type { Base, Need } from "../../kernel/needs.js";
import type { CType, Entity, FloatType, IntegerType } from "../syntax.js";

/**
 * `data` is computed as C does, and needs nothing. Where the needs are met, `form` has the same low bits, and with
 * `isExact` the same value. So only what uses the form, as a subscript does, makes the region assume anything.
 */
export interface Integer {
  readonly kind: "integer";
  readonly type: IntegerType;
  readonly data: Value;
  readonly form?: Form;
  readonly isExact: boolean;
  readonly needs: readonly Need[];
  readonly truth?: Truth;
  /** Why it has no form, for a message. */
  readonly why?: string;
}

export interface Real {
  readonly kind: "float";
  readonly type: FloatType;
  readonly data: Value;
}

/** A base, with the C for the object at its address, which is no array. */
export interface Origin {
  readonly base: Base;
  readonly cell: CType;
  readonly object: Given;
  /** Keys of loads that show the object to exist, besides its own. */
  readonly record?: string;
}

export interface Pointer {
  readonly kind: "pointer";
  readonly target: CType;
  readonly origin: Origin;
  /** In bytes, as are the `declared` strides of the arrays that it has stepped over. */
  readonly offset: Form;
  readonly declared: readonly Form[];
  readonly needs: readonly Need[];
  /** It points into a struct that stands in for a copy of itself. */
  readonly isCopy?: boolean;
}

export type Datum =
  | Integer
  | Real
  | Pointer
  /** The address of a variable that is kept in a register. */
  | { readonly kind: "reference"; readonly entity: Entity }
  | { readonly kind: "record"; readonly pointer: Pointer }
  /** Any use of it ends the region. */
  | { readonly kind: "lost"; readonly why: string; readonly advice?: string };

/** What can be assigned, or have its address taken. */
export type Place = Pointer | Extract<Datum, { kind: "reference" }>;

export const VOID: Datum = { kind: "lost", why: "it uses a value of type void" };
