/** HTML in which every interpolated string is text. Only the literal parts of a template can open an element. */

class Markup {
  constructor(readonly source: string) {}
}

export type { Markup };

export type Content = Markup | string | number | bigint | false | undefined | readonly Content[];

/** Values go between elements or inside double-quoted attributes. `false` and `undefined` give nothing. */
export function markup(parts: TemplateStringsArray, ...values: readonly Content[]): Markup {
  return new Markup(parts.reduce((text, part, index) => text + sourceOf(values[index - 1]) + part));
}

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Control characters, and those that turn the direction of the text around them. */
const UNSHOWN = /[^\P{Cc}\t\n\r]|[\u202A-\u202E\u2066-\u2069]/gu;

function sourceOf(content: Content): string {
  if (content === undefined || content === false) return "";
  if (content instanceof Markup) return content.source;
  if (typeof content === "object") return content.map(sourceOf).join("");
  return String(content)
    .replace(/[&<>"]/g, (character) => ENTITIES[character])
    .replace(UNSHOWN, "\uFFFD");
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text;
}
