/** Finds the value that each name stands for, and checks that it is defined before it is used. */
import type { Source } from "../../source.js";
import type { Type, Value } from "../ir.js";
import { counted } from "../malformed.js";
import { inline } from "../spell.js";
import { sameType } from "../types.js";
import { fail } from "./lexical.js";
import type { Use } from "./syntax.js";

/** A value's type may be learned from a use. */
export interface OpenValue extends Value {
  type?: Type;
}

export interface Binding {
  readonly values: readonly OpenValue[];
  readonly scope: Scope;
  readonly block: number;
  /** Whether a known op defines it. */
  readonly isKnown: boolean;
  /** False until the op that defines it has been passed. */
  isDefined: boolean;
}

/** A use whose validity depends on how the region's blocks are joined. */
export interface Crossing {
  readonly use: Use;
  readonly from: number;
  readonly to: number;
  /** Whether it is a use by a known op, of a later one. Only such uses can close a cycle of known ops. */
  readonly mayCycle: boolean;
}

/** The names of one region. All are declared on entry, since a use may stand before its definition. */
export class Scope {
  /** The block that is being resolved. */
  block = 0;
  readonly crossings: Crossing[] = [];
  private readonly bindings = new Map<string, Binding>();

  /**
   * `kind` is "isolated" if the region sees nothing outside, and "unknown" if it belongs to an op that may be isolated.
   * In a graph, order does not matter.
   */
  constructor(
    private readonly source: Source,
    private readonly parent: Scope | undefined,
    private readonly kind: "nested" | "isolated" | "unknown",
    private readonly isGraph: boolean,
  ) {}

  declare(name: string, at: number, values: readonly OpenValue[], block: number, isKnown: boolean): Binding {
    if (this.bindings.has(name) || this.wouldShadow(name)) fail(this.source, at, `%${name} is defined twice`);
    const binding = { values, scope: this, block, isKnown, isDefined: false };
    this.bindings.set(name, binding);
    return binding;
  }

  declares(name: string): boolean {
    return this.bindings.has(name);
  }

  /** The definition that has been passed, or failing that the nearest one that is yet to come. */
  find(name: string): Binding | undefined {
    const own = this.bindings.get(name);
    if (own?.isDefined || this.kind === "isolated") return own;
    const outer = this.parent?.find(name);
    return own && !outer?.isDefined ? own : outer;
  }

  /** Whether a name could be used here, as far as can be told without the branches. */
  offers(name: string): boolean {
    const binding = this.find(name);
    return binding !== undefined && (binding.isDefined || binding.scope.allowsLater(binding));
  }

  resolve(use: Use, byKnownOp: boolean): Value {
    const { name, index = 0, at } = use;
    const binding = this.find(name) ?? fail(this.source, at, `%${name} is not defined`);
    const { scope, values, isDefined } = binding;
    const mayCycle = !isDefined && byKnownOp && binding.isKnown;
    if (scope.block !== binding.block) scope.crossings.push({ use, from: binding.block, to: scope.block, mayCycle });
    else if (!isDefined && (mayCycle || !scope.isGraph)) fail(this.source, at, `%${name} is used before it is defined`);

    const value = values.at(index) ?? fail(this.source, at, `%${name} has only ${counted(values.length, "result")}`);
    if (use.type && value.type && !sameType(use.type, value.type)) {
      fail(this.source, at, `%${name} has type ${inline.type(value.type)}, but is used as ${inline.type(use.type)}`);
    }
    if (use.type) value.type ??= use.type;
    return value;
  }

  private allowsLater(binding: Binding): boolean {
    return this.isGraph || binding.block !== this.block;
  }

  private wouldShadow(name: string): boolean {
    const { parent } = this;
    if (this.kind !== "nested" || !parent) return false;
    return parent.bindings.get(name)?.isDefined === true || parent.wouldShadow(name);
  }
}
