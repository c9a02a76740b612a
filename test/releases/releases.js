/** The frozen releases, one folder each, and how their files and commands are used. */
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { loopwright } from "../support/command.js";

const ROOT = fileURLToPath(new URL(".", import.meta.url));

async function releaseNamed(name) {
  const path = (...parts) => join(ROOT, name, ...parts);
  // ava wants all tests declared with no wait between them, so the modules are loaded here.
  const modules = {};
  for (const file of readdirSync(path()).filter((each) => each.endsWith(".js"))) {
    modules[file] = await import(pathToFileURL(path(file)));
  }
  const shipped = join(ROOT, "../../releases", `${name}.json.gz`);
  return {
    name,
    path,
    module: (file) => modules[file],
    /** What `record.js` wrote. */
    recorded: (file) => JSON.parse(readFileSync(path("recorded", file), "utf8")),
    /** Its exported rule base, as gzipped JSON from path to text. The package ships those that record no origin. */
    ruleBase: existsSync(shipped) ? shipped : path("recorded", "rule-base.json.gz"),
    /** One of `files/`, as the library takes it. */
    source: (file) => ({ name: path("files", file), text: readFileSync(path("files", file), "utf8") }),
  };
}

export const RELEASES = await Promise.all(
  readdirSync(ROOT, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => releaseNamed(name)),
);

/** Gives `use` a function that runs commands in a copy of the release's `files/`, and the path of that copy. */
export function inCopyOfFiles(release, use) {
  const cwd = mkdtempSync(join(tmpdir(), "loopwright-"));
  try {
    cpSync(release.path("files"), cwd, { recursive: true });
    return use(({ args, input = "", env }) => loopwright(args, { cwd, input, env: { ...process.env, ...env } }), cwd);
  } finally {
    rmSync(cwd, { recursive: true });
  }
}

/** What the command prints, for one that is to succeed. */
export function printed(release, call) {
  const { status, stdout, stderr } = inCopyOfFiles(release, (run) => run(call));
  if (status !== 0) throw new Error(`loopwright ${call.args.join(" ")} ended with ${status}\n${stderr}`);
  return stdout;
}

/** The answers to a goal of the variables `Key` and `Value` in all nests, as the distinct values of each key. */
export function answersByKey(release, args) {
  const { nests } = JSON.parse(printed(release, { args: ["query", "--json", ...args] }));
  const rows = {};
  for (const { values } of nests.flatMap(({ answers }) => answers)) (rows[values.Key] ??= new Set()).add(values.Value);
  return Object.fromEntries(Object.entries(rows).map(([key, values]) => [key, [...values].sort()]));
}

export const errorsOf = ({ diagnostics }) => diagnostics.filter(({ severity }) => severity === "error");
