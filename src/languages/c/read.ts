/** From preprocessed C to its regions, and the reasons why other loops are in none. */
import type { Database } from "../../datalog/database.js";
import type { Span } from "../../ir/ir.js";
import { locate, type Source } from "../../source.js";
import { orUnfit, Unfit } from "../kernel/unfit.js";
import type { Left } from "../kernel/translation.js";
import type { Dialect } from "./dialect.js";
import { Knowledge } from "./knowledge.js";
import { type Outline } from "./outline.js";
import { parseUnit } from "./parse.js";
import { Pragmas } from "./pragmas.js";
import { regionsIn, type Found } from "./regions.js";
import { piecesFor, suspects } from "./suspects.js";
import { holds, within, type Definition, type Entity } from "./syntax.js";

export interface Reading {
  readonly regions: readonly Found[];
  readonly left: readonly Left[];
  readonly definitions: readonly Definition[];
  readonly declared: ReadonlyMap<string, number>;
  readonly globals: ReadonlyMap<string, Entity>;
}

const ENVIRONMENT = /\bfe(set|test|raise|get|hold|clear|update|enable)(round|except\w*|env)\s*\(/;

/** `isWanted` picks the functions to look at, by where they start. */
export function readC(
  outline: Outline,
  source: Source,
  dialect: Dialect,
  rules: () => Database,
  isWanted: (offset: number) => boolean,
): Reading {
  const { text, pieces } = outline;
  const own = suspects(outline).filter(({ start }) => isWanted(start));
  const wanted = new Set(own.map(({ start }) => start));
  const { definitions, unread, declared, globals } = parseUnit(text, piecesFor(own, outline), dialect);
  const pragmas = new Pragmas(outline, dialect);
  const bodies = pieces.flatMap(({ body, end, isSystem }) =>
    body === undefined || isSystem ? [] : text.slice(body, end),
  );
  const mentions = (pattern: RegExp): boolean => bodies.some((body) => pattern.test(body));
  const obstacle =
    dialect.obstacle ??
    (mentions(ENVIRONMENT)
      ? "the file uses the floating-point environment"
      : mentions(/\blw_done\b/)
        ? "Loopwright has written this file"
        : undefined);
  const shared = {
    dialect,
    knowledge: new Knowledge(definitions, dialect),
    quote: ({ start, end }: Span): string =>
      text
        .slice(start, Math.min(end, start + 400))
        .replace(/^#.*/gm, "")
        .replace(/\s+/g, " ")
        .replace(/(.{60}).+/, "$1..."),
    readsErrno: dialect.setsErrno && mentions(/errno|__error\b/),
    hasThreads: pragmas.hasDirectives,
    checkPragmas: (span: Span): void => pragmas.check(span),
  };
  const left: Left[] = unread
    .filter(({ piece }) => wanted.has(piece.start))
    .map(({ piece, offset }) => {
      const [, name = ""] = /(\w+)\s*\([^(]*$/.exec(text.slice(piece.start, piece.body)) ?? [];
      const loop = /\b(for|while|do)\b/.exec(text.slice(piece.body, piece.end));
      const why = new Unfit(
        `its function has syntax that is not understood, at '${locate({ source, offset }).sourceLine.trim().slice(0, 40)}'`,
        undefined,
        offset,
      );
      return {
        keyword: loop?.[1] ?? "for",
        owner: name,
        span: { start: (piece.body ?? 0) + (loop?.index ?? 0), end: piece.end },
        why,
      };
    });

  const regions = definitions
    .filter(({ start }) => wanted.has(start))
    .flatMap((owner) => {
      const leave = (loop: Span & { keyword: string }, why: Unfit): void =>
        void left.push({ keyword: loop.keyword, owner: owner.entity.name, span: loop, why });
      const reason = obstacle ?? obstacleIn(owner, pragmas);
      const found = reason
        ? new Unfit(reason)
        : orUnfit(() => regionsIn({ setting: { ...shared, owner }, pragmas, rules, leave }));
      if (!(found instanceof Unfit)) return found;
      const loops = orUnfit(() => within(owner.body).filter((node) => node.kind === "loop"));
      if (!(loops instanceof Unfit))
        for (const loop of loops)
          if (!loops.some((other) => other !== loop && holds(other, loop.start))) leave(loop, found);
      return [];
    });
  return { regions, left, definitions, declared, globals };
}

function obstacleIn({ entity, isInline, start }: Definition, pragmas: Pragmas): string | undefined {
  const pragma = pragmas.before(start);
  if (pragma) return `its function stands under '#pragma ${pragma.text}'`;
  if (/optimize|optnone|naked/.test(entity.attributes)) return "its function has options of its own for the compiler";
  // Such a function may not name a static one.
  return isInline && entity.storage !== "static" ? "its function is inline, and not static" : undefined;
}
