import { readFileSync, writeFileSync } from "node:fs";

export const DOCS = new URL("../../docs/", import.meta.url);

/** Replaces what stands between `<!-- NAME -->` and `<!-- end -->` in a page of the docs. */
export function writeSection(page, name, text) {
  const path = new URL(page, DOCS);
  const section = new RegExp(`(?<=<!-- ${name} -->\\n).*?(?=<!-- end -->)`, "s");
  const replaced = readFileSync(path, "utf8").replace(section, () => `\n${text}\n`);
  writeFileSync(path, replaced);
}
