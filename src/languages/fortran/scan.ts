/**
 * From lines to statements, in free and in fixed form. A statement loses its comments, its blanks and what its strings
 * hold, so one grammar serves both forms: `DO 10 I = 1, N` becomes `DO10I=1,N`.
 */
import type { Span } from "../../ir/ir.js";
import type { Dialect } from "./dialect.js";

export interface Scanned extends Span {
  /** A directive keeps its blanks. An "unsure" statement may mean something else than its text says. */
  readonly kind: "code" | "unsure" | "directive";
  readonly text: string;
  readonly label?: number;
  /** No other statement ends on its first line, or starts on its last. */
  readonly opensLine: boolean;
  readonly closesLine: boolean;
}

/** What a line holds for a statement. */
interface Field {
  readonly text: string;
  readonly offset: number;
  readonly continues: boolean;
  readonly label?: string;
  readonly isUnsure?: boolean;
}

const THREADS = /^\$(omp|acc)/i;
const HINT = /^(dir|gcc|dec|ibm|pgi)\$/i;
const SEQUENCE_NUMBER = /^(\s*|\s*!.*|[\w ]{4}\d{4}\s*|[\w ]{5}\d{3}\s*)$/;

function fixedField(line: string, offset: number, { fixedWidth = 72, isFinal }: Dialect): Field | undefined {
  const [tabbed, number, digit] = /^([ \d]{0,5})\t([1-9]?)/.exec(line) ?? [];
  const start = tabbed?.length ?? 6;
  const text = line.slice(start, start + fixedWidth - 6);
  const continues = tabbed ? digit !== "" : !" 0".includes(line.charAt(5));
  const label = (number ?? line.slice(0, 5)).replaceAll(" ", "");
  if (label.startsWith("!") || (!continues && label === "" && /^\s*(!|$)/.test(text))) return undefined;
  // Another compilation may allow longer lines.
  const isCut = !isFinal && !text.includes("!") && !SEQUENCE_NUMBER.test(line.slice(start + text.length));
  return { text, offset: offset + start, continues, label, isUnsure: isCut || /\D/.test(label) };
}

export function scan(text: string, dialect: Dialect): Scanned[] {
  const isFixed = dialect.fixedWidth !== undefined;
  const found: Scanned[] = [];
  const open = { text: "", label: "", start: -1, end: 0, quote: "", isUnsure: false, opensLine: true };
  let [offset, isContinued] = [0, false];

  function close(closesLine: boolean): void {
    const { start, end, opensLine, isUnsure, quote } = open;
    const [, digits, rest] = (isFixed ? ["", open.label, open.text] : /^(\d*)(.*)/s.exec(open.text)) as string[];
    const [kind, label] = [
      isUnsure || (quote && isFixed && !/^(format|data|call)/i.test(rest)) ? "unsure" : "code",
      Number(digits) || undefined,
    ] as const;
    if (start >= 0) found.push({ kind, text: rest, label, start, end, opensLine, closesLine });
    // A line may end with a semicolon.
    else if (closesLine && !opensLine && found.length > 0) found.push({ ...(found.pop() as Scanned), closesLine });
    Object.assign(open, {
      text: "",
      label: "",
      start: -1,
      quote: "",
      isUnsure: false,
      opensLine: closesLine || (start < 0 && opensLine),
    });
  }

  function take(field: Field): void {
    if (!field.continues) close(true);
    open.label += field.label ?? "";
    open.isUnsure ||= field.isUnsure ?? false;
    isContinued = false;
    const first = field.continues && !isFixed ? (/^\s*&/.exec(field.text)?.[0].length ?? 0) : 0;
    for (let at = first; at < field.text.length; at++) {
      const character = field.text[at];
      if (!isFixed && character === "&" && (open.quote ? /^\s*$/ : /^\s*(!|$)/).test(field.text.slice(at + 1)))
        return void (isContinued = true);
      if (character <= " " || (open.quote && character !== open.quote)) continue;
      if (character === "!") return;
      if (character === ";") {
        close(false);
        continue;
      }
      const isQuote = character === "'" || character === '"';
      if (isQuote) open.quote = open.quote ? "" : character;
      if (open.start < 0) open.start = field.offset + at;
      open.text += isQuote ? "'" : character;
      open.end = field.offset + at + 1;
    }
  }

  for (const whole of text.split("\n")) {
    const start = offset;
    offset += whole.length + 1;
    const [lead] = (isFixed ? /^(?:[c*!]|(?! {5}\S)\s+!)/i : /^\s*!/).exec(whole) ?? [];
    const comment = lead === undefined ? undefined : whole.slice(lead.length);
    const isConditional = comment !== undefined && dialect.obeysDirectives && /^\$([\s&\d]|$)/.test(comment);
    if (comment !== undefined && !isConditional) {
      if (!HINT.test(comment) && !(dialect.obeysDirectives && THREADS.test(comment))) continue;
      if (isContinued) open.isUnsure = true;
      else close(true);
      const span = { start, end: start + whole.length };
      found.push({ kind: "directive", text: comment.toLowerCase(), ...span, opensLine: true, closesLine: true });
    } else if (/^\s*#/.test(whole) && !(isFixed && whole.startsWith("     #"))) {
      if (/^\s*#\s*(line\b|\d)/.test(whole)) continue;
      close(true);
      take({ text: "#", offset: start, continues: false, isUnsure: true });
    } else {
      const line = isConditional ? whole.replace(/\S\$/, "  ") : whole;
      const field = isFixed
        ? fixedField(line, start, dialect)
        : line.trim() && { text: line, offset: start, continues: isContinued };
      // Without OpenMP, such a line may be a comment.
      if (field) take(isConditional && !dialect.hasOpenMp ? { ...field, isUnsure: true } : field);
    }
  }
  close(true);
  return found;
}
