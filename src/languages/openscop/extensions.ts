/** The extensions that give names and text: `<body>`, `<extbody>`, `<arrays>` and `<scatnames>`. */
import { iteratorCount, parameterCount, type Extension, type Scop, type ScopStatement } from "./syntax.js";

export interface Body {
  readonly iterators: readonly string[];
  readonly text: string;
}

/** Any other line that starts with `#` is a comment. */
const DIRECTIVE = /^#(if|ifdef|ifndef|elif|else|endif|define|undef|pragma)\b/;

const numbered = (prefix: string, length: number, given: readonly string[] = []): string[] =>
  Array.from({ length }, (_, at) => given.at(at) ?? `${prefix}${at + 1}`);

function linesOf(extensions: readonly Extension[], tag: string): string[] | undefined {
  const lines = extensions.find((each) => each.tag === tag)?.text.split("\n");
  return lines
    ?.map((line) => line.trim())
    .filter((line) => line !== "" && (!line.startsWith("#") || DIRECTIVE.test(line)));
}

const wordsOf = (lines: readonly string[]): string[] => lines.flatMap((line) => line.split("#")[0].match(/\S+/g) ?? []);

/** `number` counts from 1. A statement with no body calls a function of that number. */
export function statementBody(statement: ScopStatement, number: number): Body {
  const extended = linesOf(statement.extensions, "extbody");
  const [count, ...rest] = linesOf(statement.extensions, "body") ?? extended?.slice(1 + parseInt(extended[0])) ?? ["0"];
  const names = parseInt(count) > 0 ? wordsOf(rest.splice(0, 1)) : [];
  const iterators = numbered("i", iteratorCount(statement), names);
  return { iterators, text: rest.join("\n") || `S${number}(${iterators.join(", ")});` };
}

export function bodyExtension({ iterators, text }: Body): Extension {
  const names = iterators.length > 0 ? `${iterators.join(" ")}\n` : "";
  return { tag: "body", text: `\n# Iterators\n${iterators.length}\n${names}# Text\n${text}\n` };
}

export function parameterNames(scop: Scop): string[] {
  return numbered("P", parameterCount(scop), scop.parameters);
}

/** What is no name is left empty. */
export function timeNames({ extensions }: Scop): string[] {
  return wordsOf(linesOf(extensions, "scatnames") ?? []).map((word) => (/^[a-z_]\w*$/i.test(word) ? word : ""));
}

export function timeNamesExtension(names: readonly string[]): Extension {
  return { tag: "scatnames", text: `\n${names.join(" ")}\n` };
}

/** By the numbers of the arrays. */
export function arrayNames({ extensions }: Scop): Map<string, string> {
  const [, ...words] = wordsOf(linesOf(extensions, "arrays") ?? []);
  return new Map(words.flatMap((word, at) => (at % 2 === 1 ? [[words[at - 1], word] as const] : [])));
}

/** They are numbered from 1. */
export function arraysExtension(names: readonly string[]): Extension {
  return { tag: "arrays", text: `\n${names.length}\n${names.map((name, at) => `${at + 1} ${name}\n`).join("")}` };
}
