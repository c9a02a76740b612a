/**
 * Finds the extent of custom syntax that the reader does not know. Nothing marks the end of an op in MLIR, so it ends
 * where all its brackets are closed and what follows looks like the start of something else.
 */
import type { Source } from "../../source.js";
import { DEFINITIONS } from "../dialects/index.js";
import { skipDialectBody } from "./encoding.js";
import {
  CLOSERS,
  fail,
  indentationBefore,
  matchEnd,
  skipBrackets,
  skipSpace,
  skipString,
  withoutComments,
} from "./lexical.js";
import type { ForeignItem, Label, OpBody, RegionSyntax } from "./syntax.js";

const sticky = (...parts: readonly string[]): RegExp => new RegExp(parts.join(""), "y");

const ID = String.raw`(?:\d+|[A-Za-z_$.-][\w$.-]*)`;
const RESULT = String.raw`%${ID}(?:\s*:\s*\d+)?`;
const RESULTS = String.raw`${RESULT}(?:\s*,\s*${RESULT}){0,4096}\s*=\s*`;
const QUALIFIED = String.raw`[A-Za-z_][\w$]*\.[A-Za-z_][\w$.]*`;
const QUOTED_OP = String.raw`"[^"\r\n]*"\s*\(`;
/** Those of `pdl.operation "arith.negf"(%x : !pdl.value)` are not. */
const GENERIC_OPERANDS = String.raw`\s*\([^():]*\)\s*[:<({[]`;
const UNQUALIFIED = String.raw`(?:return|module|call|call_indirect|constant)(?![\w$.])`;

const MENTION = sticky(`%(${ID})(?:#(\\d+))?`);
const SUCCESSOR = sticky(`\\^${ID}`);
const TOKEN = sticky(`[#!@]${ID}|[\\w$.]+|->|[<>]=|[^]`);
const DIALECT_NAME = sticky(`[#!]${ID}(?=<)`);
const BINDING = /\s*=(?!=)/y;
const LOCATION = /loc\(/y;
const RESOURCES = /\{-#/y;
const WORD = /(?!loc\()[A-Za-z_]/y;
const ALIAS_DEFINITION = sticky(String.raw`[#!]${ID}\s*=(?!=|\s*%)`);
const TYPE = /[(!]|\w+<|(?:[su]?i\d+|[bt]?f\d\w*|index|none)(?![\w$.])/y;
const OP_ON_NEW_LINE = sticky(`${RESULTS}["A-Za-z_]|${QUALIFIED}|${QUOTED_OP}|${UNQUALIFIED}`);
const OP_ON_SAME_LINE = sticky(`${RESULTS}(?:${QUALIFIED}|${QUOTED_OP}|${UNQUALIFIED})`);
const OP_WITHOUT_RESULTS = sticky(
  `${QUALIFIED}|${QUOTED_OP}|return(?![\\w$.])|(?:call|module)\\s*[@{]|call_indirect\\s*%`,
);
const OP_NAME = sticky(`(${QUALIFIED})|"(${QUALIFIED})"${GENERIC_OPERANDS}`);
const GENERIC_OP = sticky(`"[^"]*"${GENERIC_OPERANDS}`);
/** An op's name and keywords, which a string goes on from, as in `llvm.call_intrinsic "llvm.trap"()`. */
const WORDS_ALONE = /^[\w$. ]+$/;
/** A unit attribute, or a region of one op. */
const LONE_NAME = sticky(String.raw`\{\s+${QUALIFIED}\s*\}`);
/** A dictionary's first key, or the payload of `linalg.map { arith.addf }`. */
const NO_REGION = /[\w$.]+(?:\s*[=,]|[ \t]*\})|\w+\s*:|(?:arith|math)\.\w+\s*\{/y;
const OP_OF_DEFAULT_DIALECT = /[A-Za-z_]\w*[ \t]+[%@]/y;
const RESULTS_OF_DEFAULT_DIALECT = sticky(String.raw`${RESULTS}[A-Za-z_]\w*\s+[%@":]`);

// Most foreign text holds no value, label, region or line break, and cannot start an op. It is taken a run at a time.
const FILLER = String.raw`[^%^#!{}()[\]<>"/\r\n]*`;
const ATOMS = [String.raw`"[^"\\\r\n]*"`, String.raw`#[A-Za-z_]\w*(?![\w$.<-])`];
const run = (...parts: readonly string[]): string =>
  `${FILLER}(?:(?:${[...ATOMS, ...parts].join("|")})${FILLER}){0,64}`;
const bracketed = (inside: string): string => String.raw`\(${inside}\)|\[${inside}\]|<(?![= ])${inside}(?<!-)>`;
const GROUP = bracketed(run(bracketed(run())));
const INERT_IN_BRACKETS = sticky(run(GROUP));
const INERT = sticky(String.raw`(?: *(?:(?!loc\(|call\b|call_indirect\b)\w+(?![\w$.])|[,:=]|->|${GROUP})){0,64}`);

/** After these, the op must go on. */
const CONNECTIVES = new Set([",", "=", ":", "->"]);

export class ForeignOp {
  private readonly items: ForeignItem[] = [];
  private readonly regions: RegionSyntax[] = [];
  private readonly successors: Label[] = [];
  /** The offsets of the brackets that are open. */
  private readonly open: number[] = [];
  private readonly indentation: string | undefined;
  private previous = "";
  private pending: string;
  private isAmbiguous = false;
  /** Where the last scan stopped. */
  end = 0;
  /** Whether the last scan stopped at a region, and not at the op's end. */
  isAtRegion = false;

  /** The op begins at `start`, and its name is written as `word`. It stands in a region of `holder`, if of any op. */
  constructor(
    private readonly source: Source,
    start: number,
    word: string,
    private readonly holder: { readonly isForeign: boolean } | undefined,
  ) {
    this.indentation = indentationBefore(source.text, start);
    this.pending = word;
  }

  /** Reads on from `at`, and returns the offset of the next region or of the op's end. */
  scan(at: number): number {
    const { text } = this.source;
    for (this.isAtRegion = false; ;) {
      at = this.takeInert(at);
      const next = skipSpace(text, at);
      const gap = text.slice(at, next);
      if (this.open.length === 0 && this.endsBefore(next, gap)) {
        // Many dialects print a space at the end of some ops.
        if (gap.startsWith(" \n")) this.pending += " ";
        return (this.end = at);
      }
      if (this.open.length === 0) this.isAmbiguous ||= this.mayStartOp(next);
      if (gap) this.pending += gap === " " ? gap : this.tidy(gap);
      this.isAtRegion = text[next] === "{" && this.innermost !== "<" && this.startsRegion(next);
      if (this.isAtRegion) return next;
      at = this.take(next);
    }
  }

  takeRegion(region: RegionSyntax): void {
    this.add({ kind: "region", index: this.regions.push(region) - 1 });
    this.previous = "}";
  }

  finish(): OpBody {
    this.flush();
    return { foreign: this.items, regions: this.regions, successors: this.successors, isAmbiguous: this.isAmbiguous };
  }

  private get innermost(): string {
    return this.open.length > 0 ? this.source.text[this.open[this.open.length - 1]] : "";
  }

  private matches(pattern: RegExp, at: number): boolean {
    return matchEnd(pattern, this.source.text, at) >= 0;
  }

  private endsBefore(at: number, gap: string): boolean {
    const { text } = this.source;
    if (at >= text.length || text[at] === "}") return true;
    OP_NAME.lastIndex = at;
    const name = OP_NAME.exec(text);
    if (name && this.previous !== "=" && DEFINITIONS.has(name[1] ?? name[2])) return true;
    if (CONNECTIVES.has(this.previous)) return false;
    if (this.matches(LOCATION, at)) return this.isLastLocation(at);
    if (this.startsNoOp(at)) return true;
    if (gap !== " " && /[\r\n]/.test(gap)) return this.matches(OP_ON_NEW_LINE, at);
    if (this.matches(OP_ON_SAME_LINE, at)) return true;
    // An op that starts its line is taken to fill it. Where ops share lines, whatever looks like one starts one.
    if (this.indentation !== undefined) return false;
    if (this.holder?.isForeign && this.matches(RESULTS_OF_DEFAULT_DIALECT, at)) return true;
    if (!this.matches(OP_WITHOUT_RESULTS, at)) return false;
    if (text[at] !== '"') return true;
    return this.matches(GENERIC_OP, at) && (this.items.length > 0 || !WORDS_ALONE.test(this.pending));
  }

  /** Whether a block, an alias or the file's resources start here. */
  private startsNoOp(at: number): boolean {
    if (this.source.text[at] === "^") return this.startsBlock(at);
    return this.matches(RESOURCES, at) || (!this.holder && this.matches(ALIAS_DEFINITION, at));
  }

  /** The op's own location ends it. One that more of the op follows is an attribute. */
  private isLastLocation(at: number): boolean {
    const { text } = this.source;
    const end = skipBrackets(this.source, at + "loc".length);
    const next = skipSpace(text, end);
    if (next >= text.length || text[next] === "}" || this.startsNoOp(next)) return true;
    if (this.matches(OP_ON_NEW_LINE, next)) return true;
    // A bare word is an op of the holder's dialect, or a keyword of this op.
    const mayShareLine = this.indentation === undefined && this.holder?.isForeign === true;
    return this.matches(WORD, next) && (mayShareLine || /[\r\n]/.test(text.slice(end, next)));
  }

  /** Of text that is taken as more of this op. */
  private mayStartOp(at: number): boolean {
    return !CONNECTIVES.has(this.previous) && (this.matches(OP_WITHOUT_RESULTS, at) || this.matches(LONE_NAME, at));
  }

  /** `^bb1(%x: f32):` starts a block, where `^bb1(%x : f32)` and `^bb1 : f32` are successors. */
  private startsBlock(at: number): boolean {
    const { text } = this.source;
    const end = matchEnd(SUCCESSOR, text, at);
    if (end < 0) return false;
    const next = skipSpace(text, end);
    const colon = text[next] === "(" ? skipSpace(text, skipBrackets(this.source, next)) : next;
    return text[colon] === ":" && !this.matches(TYPE, skipSpace(text, colon + 1));
  }

  private startsRegion(brace: number): boolean {
    const at = skipSpace(this.source.text, brace + 1);
    if (this.source.text[at] === "^") return true;
    return (
      !this.matches(NO_REGION, at) && (this.matches(OP_ON_NEW_LINE, at) || this.matches(OP_OF_DEFAULT_DIALECT, at))
    );
  }

  /** Drops comments and blank lines, and makes indentation relative to the op's. */
  private tidy(gap: string): string {
    const lines = gap.split(/\r\n?|\n/);
    if (lines.length === 1) return gap;
    const trailing = lines[0].includes("/") ? "" : lines[0];
    return `${trailing}\n${lines[lines.length - 1].slice(this.indentation?.length)}`;
  }

  private takeInert(at: number): number {
    const { text } = this.source;
    if (this.open.length === 0 && this.indentation === undefined) return at;
    const end = matchEnd(this.open.length > 0 ? INERT_IN_BRACKETS : INERT, text, at);
    if (end > at) {
      this.pending += text.slice(at, end);
      this.previous = text.endsWith("->", end) ? "->" : text[end - 1];
    }
    return end;
  }

  /** Takes the token at `at`, and returns its end. */
  private take(at: number): number {
    const { text } = this.source;
    MENTION.lastIndex = at;
    const mention = text[at] === "%" && MENTION.exec(text);
    if (mention) {
      const written = mention[0];
      const use = { name: mention[1], index: Number(mention[2] ?? 0), at, type: undefined };
      this.add({ kind: "mention", use, text: written, binds: this.matches(BINDING, at + written.length) });
      this.previous = written;
      return at + written.length;
    }
    const end = this.tokenEnd(at);
    const token = text.slice(at, end);
    this.previous = token.startsWith("<") ? withoutComments(token) : token;
    this.pending += this.previous;
    return end;
  }

  private tokenEnd(at: number): number {
    const { source, open, innermost } = this;
    const { text } = source;
    const character = text.charAt(at);
    if (character === '"') return skipString(source, at);
    if (text.startsWith('@"', at)) return skipString(source, at + 1);
    if (character === "<" && text.endsWith("dense", at)) return skipBrackets(source, at);
    const body = character === "#" || character === "!" ? matchEnd(DIALECT_NAME, text, at) : -1;
    if (body >= 0) return skipDialectBody(source, body);
    const label = character === "^" ? matchEnd(SUCCESSOR, text, at) : -1;
    if (label >= 0 && innermost !== "<") {
      this.successors.push({ label: text.slice(at + 1, label), at });
      return label;
    }
    if (character === CLOSERS[innermost] && !text.startsWith("->", at - 1)) {
      open.pop();
      return at + 1;
    }
    if (character === "" || ")]}".includes(character)) {
      fail(
        source,
        open.at(-1) ?? at,
        innermost ? `this '${innermost}' is never closed` : `this '${character}' closes nothing`,
      );
    }
    const isComparison = character === "<" && (text[at + 1] === "=" || (text[at + 1] === " " && text[at - 1] === " "));
    if (CLOSERS[character] && !isComparison) open.push(at);
    return matchEnd(TOKEN, text, at);
  }

  private add(item: ForeignItem): void {
    this.flush();
    this.items.push(item);
  }

  private flush(): void {
    if (this.pending) this.items.push({ kind: "text", text: this.pending });
    this.pending = "";
  }
}
