/** Reads MLIR text into the IR. */
import { parse, SyntaxError as ParseFailure } from "#grammar/mlir";
import type { Source } from "../source.js";
import { opWith, type Op, type Span, type Unit } from "./ir.js";
import { Malformed } from "./malformed.js";
import * as actions from "./reader/actions.js";
import { Context } from "./reader/context.js";
import { requireText } from "./reader/encoding.js";
import { fail, type Prefix } from "./reader/lexical.js";
import { MOST_CHARACTERS } from "./reader/limits.js";
import { resolveModule } from "./reader/resolve.js";
import type { OpSyntax } from "./reader/syntax.js";

/** Reads a source, or the chunk of it at `span`. Throws a UserError at the first fault. */
export function read(source: Source, span: Span = { start: 0, end: source.text.length }): Unit {
  const { text } = source;
  if (span.end - span.start > MOST_CHARACTERS) {
    fail(source, span.start, `the input has more than ${MOST_CHARACTERS} characters`);
  }
  requireText(source, span);
  const chunk: Prefix = { name: source.name, text: text.slice(0, span.end), whole: source };
  const { ops, aliases, resources } = parseOps(chunk, span.start === 0 && text.startsWith("\uFEFF") ? 1 : span.start);
  return { source, span, module: opWith(moduleOf(ops, source, span), { aliased: aliases }), aliases, resources };
}

function moduleOf(ops: readonly OpSyntax[], source: Source, span: Span): Op {
  if (ops.length === 1 && ops[0].name === "builtin.module") return resolveModule(source, ops[0]);
  const regions = [{ blocks: [{ at: span.start, args: [], ops }] }];
  const implied = resolveModule(source, { name: "builtin.module", results: [], body: { regions }, span });
  return opWith(implied, { span: undefined });
}

interface Parsed extends Pick<Unit, "aliases" | "resources"> {
  readonly ops: readonly OpSyntax[];
}

/** Peggy is slower when it notes what it expects at each place, so it does that only on a second try. */
function parseOps(source: Source, start: number, isRetry = false): Parsed {
  const context = new Context(source);
  try {
    const options = { peg$currPos: start, peg$silentFails: isRetry ? 0 : 1, context, actions };
    return { ops: parse(source.text, options) as OpSyntax[], aliases: context.aliases, resources: context.resources };
  } catch (error) {
    if (error instanceof Malformed) fail(source, context.offset(), error.message);
    if (!(error instanceof ParseFailure)) throw error;
    return isRetry ? fail(source, error.location.start.offset, describe(error)) : parseOps(source, start, true);
  }
}

function describe({ expected, found }: ParseFailure): string {
  if (found === "\x1B") return "this is a terminal's escape code: save the text without colours";
  if (found && /[^\t\n\r -~]/.test(found)) {
    return `unexpected character U+${found.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}`;
  }
  const names = (expected ?? []).flatMap((expectation) => {
    if (expectation.type === "literal") return [`'${expectation.text}'`];
    return expectation.type === "other" ? [expectation.description] : [];
  });
  const choices = [...new Set(names)];
  const list = [choices.slice(0, -1).join(", "), choices.at(-1)].filter(Boolean).join(" or ");
  if (found === null) return `the input ends too soon${list && `: expected ${list}`}`;
  return list ? `expected ${list}` : "this is not MLIR syntax";
}
