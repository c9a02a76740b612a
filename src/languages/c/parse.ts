/** Reads the declarations and functions of preprocessed C. What the grammar does not take is passed over. */
import { parse, SyntaxError as ParseFailure } from "#grammar/c";
import type { Dialect } from "./dialect.js";
import type { Piece } from "./outline.js";
import { Scope } from "./scope.js";
import type { Definition, Entity } from "./syntax.js";

export interface Unit {
  readonly definitions: readonly Definition[];
  /** Where each name and tag of the file's scope is defined. */
  readonly declared: ReadonlyMap<string, number>;
  /** What each of those names stands for. */
  readonly globals: ReadonlyMap<string, Entity>;
  /** The functions that were not understood, each with where the grammar stopped. */
  readonly unread: readonly { readonly piece: Piece; readonly offset: number }[];
}

export function parseUnit(text: string, pieces: readonly Piece[], dialect: Dialect): Unit {
  const scope = new Scope(dialect);
  const definitions: Definition[] = [];
  const unread: Unit["unread"][number][] = [];
  for (const piece of pieces) {
    const own = text.slice(piece.start, piece.end);
    scope.piece = { text: own, start: piece.start };
    try {
      const definition = parse(own, { scope }) as Definition | undefined;
      if (definition) definitions.push(definition);
    } catch (error) {
      if (!(error instanceof ParseFailure || error instanceof RangeError)) throw error;
      scope.recover();
      scope.touch(own, 0);
      const offset = piece.start + (error instanceof ParseFailure ? error.location.start.offset : 0);
      if (piece.body !== undefined) unread.push({ piece, offset });
    }
  }
  return { definitions, unread, declared: scope.declared, globals: scope.globals };
}
