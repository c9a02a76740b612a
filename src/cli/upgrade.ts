/** `loopwright rules --upgrade DIR` */
import { chmodSync, existsSync, mkdtempSync, realpathSync, rmSync, statSync } from "node:fs";
import { isAbsolute, join, relative, sep } from "node:path";
import { BUILT_IN_RULES, loadRules } from "../passes/rules.js";
import { readSource, reasonOf, type Texts } from "../passes/rules/files.js";
import { lineageOf, RECORD, recordOf, type Lineage } from "../passes/rules/origin.js";
import { diagnostic, locate, UserError, type Diagnostic } from "../source.js";
import { report, writeOutput } from "./files.js";
import { copyFolder, put, swap } from "./upgrade/draft.js";
import { mergedFiles, mergeEdits, type Carried, type Merge, type MergedFile } from "./upgrade/merge.js";
import { isDeclaration } from "./upgrade/pieces.js";

export function upgradeRules(directory: string): void {
  if (directory === "") throw new UserError("--upgrade takes the name of a folder");
  const lineage = lineageOf(directory, BUILT_IN_RULES);
  if (!["main.dl", "optimize.dl"].some((name) => existsSync(join(directory, name)))) {
    throw new UserError(`'${directory}' is no rule base: it has no main.dl`);
  }
  const base = realpathSync(directory);
  const { origin, today } = lineage;
  if (origin.size === today.size && [...today].every(([name, text]) => origin.get(name) === text)) {
    const lacksRecord = !existsSync(join(base, RECORD)) && base !== realpathSync(BUILT_IN_RULES);
    if (lacksRecord) writeOutput(recordOf(today), join(directory, RECORD));
    writeOutput(`The rules in ${directory} are up to date.\n`);
    return;
  }
  if ((process.cwd() + sep).startsWith(base + sep)) {
    throw new UserError(`an upgrade replaces the folder '${directory}', so run it from outside that folder`);
  }
  const theirs = exportedFiles(directory, lineage);
  let draft: string | undefined;
  try {
    draft = mkdtempSync(`${base}.upgrade-`);
    copyFolder(base, draft);
    chmodSync(draft, statSync(base).mode);
    const { carried, left } = build(draft, directory, lineage, mergeEdits(lineage, theirs));
    const saved = swap(base, draft);
    const backup = isAbsolute(directory) ? saved : relative(".", saved);
    report(
      left.map(({ edit: { file, offset }, reason }) => {
        const source = { name: join(backup, file), text: theirs.get(file) ?? "" };
        return diagnostic("warning", `this edit is not carried over: ${reason}`, { source, offset });
      }),
    );
    const counts = `Edits carried over: ${carried.length}. Not carried over: ${left.length}.`;
    writeOutput(`Upgraded the rules in ${directory}. ${counts}\nThe folder as it was is now ${backup}\n`);
  } catch (error) {
    if (!(error instanceof Error && "code" in error)) throw error;
    throw new UserError(`cannot upgrade '${directory}', which is unchanged: ${reasonOf(error)}`);
  } finally {
    if (draft !== undefined) rmSync(draft, { recursive: true, force: true });
  }
}

/** The user's versions of the files that were exported. */
function exportedFiles(directory: string, { origin, today }: Lineage): Texts {
  const present = (texts: Texts): string[] => [...texts.keys()].filter((name) => existsSync(join(directory, name)));
  const textOf = (name: string): string => readSource(join(directory, name)).text;
  const clash = present(today).find((name) => !origin.has(name) && textOf(name) !== today.get(name));
  if (clash !== undefined) {
    throw new UserError(
      `'${join(directory, clash)}' has the name of a file that is now built in; rename it and any '.include' of it, and upgrade again`,
    );
  }
  return new Map(present(origin).map((name) => [name, textOf(name)]));
}

/** Writes the merge into the draft, and leaves out each edited rule that keeps it from loading. */
function build(draft: string, directory: string, lineage: Lineage, merge: Merge): Merge {
  const { origin, today } = lineage;
  const files = mergedFiles(merge);
  for (const name of new Set([...origin.keys(), ...today.keys()])) {
    put(draft, name, merge.today.has(name) ? (files.get(name)?.text ?? today.get(name)) : undefined);
  }
  put(draft, RECORD, recordOf(today));
  const failure = failureOf(draft);
  if (!failure) return merge;

  const { location } = failure;
  const message = failure.message.replaceAll(draft, directory);
  const file = location && relative(draft, location.file).replaceAll(sep, "/");
  const culprit = file === undefined ? undefined : editAt(failure, files.get(file), merge);
  // Without its declaration, a user's rules would add to a built-in relation of the same name.
  if (!culprit || culprit.added.some(isDeclaration)) {
    const place =
      file === undefined ? "" : today.has(file) ? `the new ${file}` : `${join(directory, file)}:${location?.line}`;
    const detail = location ? `\n${place}: ${message}\n${location.sourceLine}` : ` ${message}`;
    throw new UserError(`'${directory}' is unchanged, because your rules would not load after an upgrade:${detail}`);
  }
  return build(draft, directory, lineage, {
    ...merge,
    carried: merge.carried.filter((each) => each !== culprit),
    left: [...merge.left, { edit: culprit.edit, reason: `it does not load with today's rules: ${message}` }],
  });
}

/** A plain run reads only main.dl, so that must load by itself too. */
function failureOf(directory: string): Diagnostic | undefined {
  try {
    for (const stages of [true, false]) loadRules({ files: [], directory, parameters: {}, stages });
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.diagnostic;
    throw error;
  }
}

function editAt({ location }: Diagnostic, file: MergedFile | undefined, { carried }: Merge): Carried | undefined {
  if (!location || !file) return undefined;
  const source = { name: location.file, text: file.text };
  const [piece] =
    [...file.starts].findLast(([, offset]) => {
      const { line, column } = locate({ source, offset });
      return line < location.line || (line === location.line && column <= location.column);
    }) ?? [];
  return piece && carried.find(({ added }) => added.includes(piece));
}
