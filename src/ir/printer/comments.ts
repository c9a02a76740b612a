/** The comments and blank lines among ops that are written again. Each goes with the op that it stood by, once. */
import type { Op, Span } from "../ir.js";
import { indentationBefore } from "../reader/lexical.js";
import { isWritten } from "./changes.js";
import { allOps } from "./walk.js";

/** A string, to be passed over; a comment; or the line break before a blank line. */
const ASIDE = /"(?:[^"\\\r\n]|\\.)*"|\/\/[^\r\n]*|\n(?=[ \t]*\r?\n)/g;

interface Aside {
  /** Empty for a blank line. */
  readonly text: string;
  /** On a line before the op, at the end of its first line, at the end of its last, or below it at the end of a block. */
  readonly place: "before" | "first" | "last" | "after";
}

/** The generator gives several ops the span of one, so the name is part of what identifies an op. */
const keyOf = ({ name, span }: Op): string => `${name} ${span?.start}`;

export class Comments {
  private readonly unplaced = new Map<string, Aside[]>();

  constructor(text: string, { start, end }: Span, removed: readonly Op[]) {
    const marks = [...allOps(removed)]
      .filter(isWritten)
      .flatMap((op) => [
        { op, at: op.span?.start ?? 0, isStart: true },
        { op, at: op.span?.end ?? 0, isStart: false },
      ])
      .sort((a, b) => a.at - b.at);
    let [passed, following] = [0, 0];
    for (const { 0: found, index } of text.slice(start, end).matchAll(ASIDE)) {
      const at = start + index;
      while (passed < marks.length && marks[passed].at <= at) passed++;
      while (following < marks.length && (following < passed || !marks[following].isStart)) following++;
      if (found.startsWith('"')) continue;
      const alone = indentationBefore(text, at) !== undefined;
      if (found !== "\n" && alone && marks.at(passed)?.isStart === false && !marks[passed - 1].isStart) {
        this.add(marks[passed - 1].op, { text: found, place: "after" });
      } else if (found === "\n" || alone) {
        this.add(marks.at(following)?.op, { text: found.trim(), place: "before" });
      } else {
        const { op, isStart } = marks[passed - 1];
        this.add(op, { text: found, place: isStart ? "first" : "last" });
      }
    }
  }

  /** Puts the comments of `op` around its text. `newline` is a line break and the op's indentation. */
  attach(op: Op, text: string, newline: string): string {
    const asides = this.unplaced.get(keyOf(op)) ?? [];
    this.unplaced.delete(keyOf(op));
    const join = (wanted: Aside["place"], around: (comment: string) => string): string =>
      asides.map((aside) => (aside.place === wanted ? around(aside.text) : "")).join("");
    const [first, last] = [join("first", (comment) => ` ${comment}`), join("last", (comment) => ` ${comment}`)];
    const [before, after] = [
      join("before", (comment) => comment + newline),
      join("after", (comment) => newline + comment),
    ];
    return before + text.replace(/(?=[\r\n])|$/, () => first) + last + after;
  }

  /** The comments whose op is gone, or that no op follows. */
  rest(): string[] {
    return [...this.unplaced.values()].flatMap((asides) => asides.map(({ text }) => text)).filter(Boolean);
  }

  private add(op: Op | undefined, aside: Aside): void {
    const key = op ? keyOf(op) : "";
    const asides = this.unplaced.get(key) ?? [];
    this.unplaced.set(key, asides);
    asides.push(aside);
  }
}
