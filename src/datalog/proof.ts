/** What a proof is. A step's children are worked out when asked for, so a proof costs only as much as is read. */
import type { Position } from "../source.js";
import type { Aggregation, Condition, Rule } from "./program.js";
import type { Answer } from "./query.js";
import type { Bindings, Pattern, Tuple, Value } from "./values.js";

export type Proof = Claim & {
  /** The claim in the rule language, with values in place of variables. */
  readonly text: string;
  /** In the rule files: the rule that was used, or the condition that failed. */
  readonly position?: Position;
  /** Ends everywhere, except below `absent`, where the reasons of recursive rules may go round in circles. */
  readonly children: () => readonly Proof[];
};

type Claim =
  /** A row that a layer supplies. */
  | { readonly kind: "input" | "choice"; readonly relation: string; readonly tuple: Tuple }
  /** One child for each condition. */
  | ({ readonly kind: "derived"; readonly relation: string; readonly tuple: Tuple; readonly rule: Rule } & Answer)
  /** No row matches. The children are `failed` or `replaced`, for the rules whose heads fit. */
  | { readonly kind: "absent"; readonly relation: string; readonly pattern: Pattern }
  /** A functor's row or test, a comparison, or a range. */
  | { readonly kind: "call" | "arithmetic"; readonly condition: Condition; readonly bindings: Bindings }
  /** The children are its members or, if it has none, the conditions that failed. */
  | { readonly kind: "aggregate"; readonly condition: Aggregation; readonly bindings: Bindings }
  /** One binding of an aggregate's braces, and what it contributes. One child for each condition. */
  | ({ readonly kind: "member"; readonly value: Value } & Answer)
  /**
   * The first condition that cannot be met: `bindings` meet those before it, and none that do so meet it too. The
   * child, if any, is the opposite claim. `rule` is absent in a goal or an aggregate.
   */
  | { readonly kind: "failed"; readonly rule?: Rule; readonly condition: Condition; readonly bindings: Bindings }
  /** The rule gives this row, but the child, from a later file, has the same key. */
  | { readonly kind: "replaced"; readonly relation: string; readonly tuple: Tuple; readonly rule: Rule };
