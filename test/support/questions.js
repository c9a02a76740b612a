/** Asks the rules why, and changes their answer, as a user does: by `query --proof`, and by editing an exported base. */
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loopwright, temporaryFolder } from "./command.js";

/** What `query --proof` prints. */
export function proofOf(t, text, goal, ...flags) {
  const { status, stdout, stderr } = loopwright(["query", "--proof", ...flags, "-", goal], { input: text });
  t.is(status, 0, stderr);
  return stdout;
}

/** The folder of a copy of the rule base, with one piece of one file replaced. */
export function editedRules(t, file, piece, replacement) {
  const folder = join(temporaryFolder(t), "rules");
  cpSync("rules", folder, { recursive: true });
  const before = readFileSync(join(folder, file), "utf8");
  const after = before.replace(piece, replacement);
  t.not(after, before, `${file} has no ${piece}`);
  writeFileSync(join(folder, file), after);
  return folder;
}

/** The steps that some nest takes. */
export const takenIn = ({ decisions }) =>
  decisions.flatMap(({ steps = [] }) => steps.filter(({ taken }) => taken).map(({ step }) => step));
