/** What an expression of Fortran stands for while a region is read. */
import type { Value } from "../../../ir/ir.js";
import type { Cases, Form } from "../../kernel/forms.js";
import type { Base, Need } from "../../kernel/needs.js";
import type { Entity } from "../scope.js";
import type { Intrinsic } from "../types.js";

/**
 * `data` is computed as the source does. Where the needs are met, an integer also has the value of its `form`, and a
 * logical is true in its `cases`. So only what uses those, as a subscript does, makes the region assume anything.
 */
export interface Scalar {
  readonly type: Intrinsic;
  readonly data: Value;
  readonly form?: Form;
  readonly cases?: Cases;
  readonly needs: readonly Need[];
  /** Why an integer has no form, for a message. */
  readonly why?: string;
  /** It is no value of the variable under whose key it is kept, and is seen only inside so many calls. */
  readonly hidesAt?: number;
}

/** An expression of any rank. Nothing is computed until an element is asked for. Points count from 1. */
export interface Elements {
  readonly type: Intrinsic;
  readonly shape: readonly Form[];
  readonly at: (point: readonly Form[]) => Scalar;
  /** Each element takes a loop. */
  readonly isCostly?: boolean;
}

/** A variable, or a component of one, of an intrinsic type. */
export interface Variable {
  /** The same for all spellings of it. */
  readonly key: string;
  /** As the source has it: `tiles(t)%u`. */
  readonly text: string;
  readonly root: Entity;
  /** That of its last part. */
  readonly entity: Entity;
  readonly type: Intrinsic;
  readonly rank: number;
  readonly base: Base;
  /** `c_loc` takes it. */
  readonly isAddressable: boolean;
  /** The region or a function that it looks through declares it. */
  readonly isOwn: boolean;
}

/** Of each dimension of an array. The last extent of an assumed size is not known. */
export interface Bounds {
  readonly lower: readonly Form[];
  readonly extents: readonly (Form | undefined)[];
}
