/** C for the passes: a file that is to be rewritten, or the preprocessor's output on its way to the compiler. */
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Database } from "../../datalog/database.js";
import { once } from "../../once.js";
import type { Translation } from "../../passes/run.js";
import { locate, UserError, type Source } from "../../source.js";
import { translationOf, warningOf, withAssumptions } from "../kernel/translation.js";
import type { Unfit } from "../kernel/unfit.js";
import { quotedName, sourceOf } from "../markers.js";
import type { Dialect } from "./dialect.js";
import { outlineOf, type Outline } from "./outline.js";
import { readC, type Reading } from "./read.js";
import type { Found } from "./regions.js";
import { suspects } from "./suspects.js";
import { dialectFor, FROM_INPUT, preprocess, type Toolchain } from "./toolchain.js";
import { expandedWith } from "./write/expanded.js";
import { placed, writtenWith } from "./write/in-place.js";
import { Macros, STRINGIFY } from "./write/macros.js";
import { rewritesFor } from "./write/rewrite.js";
import { Written } from "./write/written.js";

const MARK = /^(\uFEFF|\xEF\xBB\xBF)/;
const NOTHING: Reading = { regions: [], left: [], definitions: [], declared: new Map(), globals: new Map() };

export interface FileTranslation extends Translation {
  readonly reading: Reading;
}

/** The toolchain runs in the file's folder. Only the file's own functions are read. */
export function translateFile(file: Source, toolchain: Toolchain, rules: () => Database): FileTranslation {
  if (file.text.includes("\0"))
    throw new UserError(`'${file.name}' is not text, or is saved as UTF-16; save it as UTF-8`);
  const quoted = quotedName(file.name, toolchain.encoding);
  const expand = (text: string, ...flags: string[]): ReturnType<typeof preprocess> =>
    preprocess(toolchain, [...flags, ...FROM_INPUT], `#line 1 ${quoted}\n${text.replace(MARK, "")}`);
  const { text, problem } = expand(file.text, "-dD");
  if (text === undefined)
    throw new UserError(`the C preprocessor has failed. CC names it, and -I and -D are passed on.\n${problem}`);
  const outline = outlineOf(text);
  const source = sourceOf(
    outline,
    file.name,
    file.text,
    outline.markers.find(
      (marker) => /^"(?!<)/.test(marker.file) && marker.line === 1 && !marker.isSystem && !marker.file.endsWith('//"'),
    )?.file ?? quoted,
  );
  const dialect = once(() => dialectFor(toolchain, false));
  const isOwn = (offset: number): boolean => locate({ source, offset }).file === file.name;
  const database = once(() => withAssumptions(rules()));
  const reading = suspects(outline).some(({ start }) => isOwn(start))
    ? readC(outline, source, dialect(), database, isOwn)
    : NOTHING;

  const translation = translationOf(source, reading.regions, reading.left, database, (changes, rules, diagnostics) => {
    if (changes.length === 0) return file.text;
    const written = new Written(file.text);
    const headers = new Map<string, Written | undefined>([[file.name, written]]);
    const writtenOf = (name: string): Written | undefined => {
      if (!headers.has(name)) headers.set(name, headerAt(resolve(toolchain.folder ?? "", name), toolchain));
      return headers.get(name);
    };
    const macros = new Macros({ source, outline, declared: reading.declared, globals: reading.globals, writtenOf });
    const giveUp = ({ start }: Found, why: Unfit): [] => (diagnostics.push(warningOf(source, start, why)), []);
    const rewritten = { source, written, macros, giveUp, preprocess: (text: string) => expand(text).text };
    const places = placed(changes, rewritten);
    const preamble = places.some(({ conditions }) => conditions?.length) ? STRINGIFY : undefined;
    const setting = { source, rules: rules(), macros: [...macros.all], longBits: dialect().longBits, preamble, giveUp };
    return writtenWith(rewritesFor(places, setting), places, rewritten);
  });
  return { ...translation, reading };
}

function headerAt(path: string, { encoding }: Toolchain): Written | undefined {
  try {
    return new Written(readFileSync(path, encoding));
  } catch {
    // Markers also name what is no file, such as <command-line>.
    return undefined;
  }
}

/** Its `write` gives text that is to be preprocessed again, or "" if nothing has changed. */
export function translateExpanded(
  outline: Outline,
  name: string,
  dialect: Dialect,
  rules: () => Database,
): Translation {
  const source = sourceOf(outline, name, "");
  const database = once(() => withAssumptions(rules()));
  const { regions, left } = readC(outline, source, dialect, database, () => true);
  return translationOf(source, regions, left, database, (changes, rules) => {
    const setting = {
      source,
      rules: rules(),
      macros: [...dialect.macros.keys()],
      longBits: dialect.longBits,
      giveUp: (): [] => [],
    };
    const made = changes.length > 0 && rewritesFor(changes, setting);
    return made && made.rewrites.length > 0 ? expandedWith(made, source, outline) : "";
  });
}
