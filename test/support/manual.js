/** Runs the commands that the docs show. docs/development.md says how to write them. */
import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { COMMAND, temporaryFolder } from "./command.js";

const PAGES = [
  "README.md",
  "rules/README.md",
  ...readdirSync("docs").flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
];

/** In the page's order: `{file, text}` to save, and `{command, shown, llvm}` to run. */
export function stepsOf(markdown) {
  return [...markdown.matchAll(/^```(.*)\n([^]*?)^```$/gm)].flatMap(([, info, text]) => {
    const [language, ...marks] = info.trim().split(/\s+/);
    const file = /\bfile=(\S+)/.exec(info)?.[1];
    if (file) return { file, text };
    if (language !== "console") return [];
    const [before, ...sessions] = text.split(/^\$ /m);
    if (before.trim() !== "") throw new Error(`a console block starts with no command:\n${text}`);
    return sessions.map((session) => {
      const [command, ...shown] = session.replace(/\\\n/g, "").split("\n");
      return { command, shown: shown.filter((line) => line.trim() !== ""), llvm: marks.includes("llvm") };
    });
  });
}

/** A number that stands in a column of its own, with any sign, unit or separators. */
const FIGURE = /(?<=\S {2,})[-+]?\d[\d,.]*(?:e\d+|[kKMGT%x])?(?= {2}|$)/g;
const BUILT_IN_LINE = /(?<=\brules\/[\w/-]+\.dl:)\d+/g;

function patternOf(line) {
  const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+");
  const loose = line.trim().replace(FIGURE, "\0").replace(BUILT_IN_LINE, "\0");
  const parts = loose.split(/\s*\.\.\.\s*/).map((part) => part.split("\0").map(literal).join("[-+]?\\d\\S*"));
  return new RegExp(`^${parts.join(".*")}$`);
}

/** The first line shown that does not follow the ones before it in the output. */
export function firstMissing(shown, output) {
  const lines = output.split("\n").map((line) => line.trim());
  let last = -1;
  return shown.find((line) => {
    if (line.trim() === "...") return false;
    const pattern = patternOf(line);
    last = lines.findIndex((candidate, index) => index > last && pattern.test(candidate));
    return last < 0;
  });
}

const PRELUDE = `exec 2>&1; set -o pipefail
loopwright() { "$TEST_NODE" "$TEST_COMMAND" "$@"; }
npx() { [ "$1" = loopwright ] && "$@"; }`;

/** Without `llvm`, commands that need it are left out. With it, all run, since one may read what another wrote. */
export function checkSteps(t, steps, { llvm, path = process.env.PATH }) {
  const cwd = temporaryFolder(t);
  cpSync("examples", join(cwd, "examples"), { recursive: true });
  const env = { ...process.env, PATH: path, TEST_NODE: process.execPath, TEST_COMMAND: COMMAND };
  for (const step of steps) {
    if (step.file) writeFileSync(join(cwd, step.file), step.text);
    if (step.file || (step.llvm && !llvm)) continue;
    const { status, stdout } = spawnSync("bash", ["-c", `${PRELUDE}\n${step.command}`], { cwd, env, encoding: "utf8" });
    const session = `$ ${step.command}\n${stdout}`;
    t.is(status, step.shown.some((line) => line.includes("error:")) ? 1 : 0, session);
    t.is(firstMissing(step.shown, stdout), undefined, session);
  }
}

/** The pages that show a command of the first suite, or of the second, with all their steps. */
export function pagesWithCommands({ llvm }) {
  return PAGES.map((page) => ({ page, steps: stepsOf(readFileSync(page, "utf8")) })).filter(({ steps }) =>
    steps.some((step) => step.llvm === llvm),
  );
}
