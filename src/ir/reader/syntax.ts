/** What the grammar produces: ops in the generic model, whose values are still only names. */
import type { Attribute, Span, Type } from "../ir.js";

/** `%name` or `%name#index`, at offset `at`. */
export interface Use {
  readonly name: string;
  readonly index?: number;
  readonly at: number;
  /** The type that the op's syntax gives it. Foreign syntax gives none. */
  type?: Type;
}

/** `%name` or `%name:count` before an op's `=`. */
export interface ResultName {
  readonly name: string;
  readonly count: number;
  readonly at: number;
}

export interface Argument extends Use {
  readonly location?: string;
}

export interface Label {
  readonly label: string;
  readonly at: number;
}

export interface BlockSyntax {
  readonly label?: string;
  readonly at: number;
  readonly args: readonly Argument[];
  readonly ops: readonly OpSyntax[];
}

export interface RegionSyntax {
  readonly blocks: readonly BlockSyntax[];
  /** The offset of the closing brace. Absent for a region that the custom form leaves out, such as an `else`. */
  readonly end?: number;
}

export type ForeignItem =
  | { readonly kind: "text"; readonly text: string }
  /** `binds` says that `=` follows, as in `iter_args(%sum = %zero)`. */
  | { readonly kind: "mention"; readonly use: Use; readonly text: string; readonly binds: boolean }
  | { readonly kind: "region"; readonly index: number };

/** What follows an op's name. */
export interface OpBody {
  readonly operands?: readonly Use[];
  readonly resultTypes?: readonly Type[];
  readonly attributes?: Map<string, Attribute>;
  readonly properties?: Attribute;
  readonly regions?: readonly RegionSyntax[];
  readonly successors?: readonly Label[];
  readonly foreign?: readonly ForeignItem[];
  readonly isAmbiguous?: boolean;
  readonly isGeneric?: boolean;
  /** The versioned attributes that the custom form has outside its dictionary. */
  readonly keywords?: readonly string[];
}

export interface OpSyntax {
  readonly name: string;
  readonly results: readonly ResultName[];
  readonly body: OpBody;
  readonly location?: string;
  readonly span: Span;
}
