// What every generated parser exports. The module that calls a parser states the type of its result.

export declare function parse(text: string, options?: Readonly<Record<string, unknown>>): unknown;

export type Expectation =
  | { readonly type: "literal"; readonly text: string }
  | { readonly type: "other"; readonly description: string }
  | { readonly type: "class" | "any" | "end" };

export declare class SyntaxError extends Error {
  readonly expected: readonly Expectation[] | null;
  readonly found: string | null;
  readonly location: { readonly start: { readonly offset: number } };
}
