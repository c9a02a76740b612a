import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const contentsOf = (folder) =>
  Object.fromEntries(
    readdirSync(folder, { recursive: true })
      .filter((name) => statSync(join(folder, name)).isFile())
      .map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );

const TODAY = contentsOf("rules");
const RELEASED = JSON.parse(gunzipSync(readFileSync("releases/affa1bb.json.gz")));
const MATMUL = resolve("examples/matmul.mlir");

function workplace(t, files) {
  const cwd = temporaryFolder(t);
  const at = (...parts) => join(cwd, ...parts);
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(at("base", name)), { recursive: true });
    writeFileSync(at("base", name), text);
  }
  const run = (...args) => loopwright(args, { cwd });
  return {
    at,
    run,
    upgrade: () => run("rules", "--upgrade", "base"),
    use: () => run("-affine-loop-optimize", MATMUL, "--rules-dir", "base"),
    read: (name) => readFileSync(at("base", name), "utf8"),
  };
}

/** `files`, with each `[file, from, to]` replaced. With no `from`, the text is added at the end. */
function edited(files, ...edits) {
  const result = { ...files };
  for (const [name, from, to] of edits) {
    const before = result[name] ?? "";
    result[name] = from ? before.replace(from, to) : before + to;
    if (result[name] === before) throw new Error(`${name} lacks ${from}`);
  }
  return result;
}

/** What a release whose rules were `origin` would have exported, with edits. */
function exportOf(origin, ...edits) {
  const rules = gzipSync(JSON.stringify(origin)).toString("base64");
  return { ...edited(origin, ...edits), "origin.json": JSON.stringify({ format: 2, rules }) };
}

const warningsIn = ({ stderr }) => stderr.match(/^.*warning: .*/gm) ?? [];
const lineWith = (text, part) => text.split("\n").findIndex((line) => line.includes(part)) + 1;
const REVERSES = /^violation\("reverses a dependence".*/m;
const SWAP = /^weight\("swap".*/m;
const CUT = /^weight\("cut".*/m;

slow("an old base gets one warning, and one more for a legality rule that its user edited", (t) => {
  const earlier = edited(TODAY, ["weights.dl", undefined, "// A later release drops this comment.\n"]);
  const plain = workplace(t, exportOf(earlier)).use();
  t.is(plain.status, 0);
  t.is(warningsIn(plain).length, 1);
  t.regex(plain.stderr, /earlier release.*'loopwright rules --upgrade base'/);
  const weakened = warningsIn(workplace(t, exportOf(earlier, ["order/legality.dl", REVERSES, ""])).use());
  t.is(weakened.length, 2);
  t.regex(weakened[1], /'violation' differs.*may now be wrong/);
});

slow("an old base that lacks what the tool now reads is refused, with the command that mends it", (t) => {
  const { use, upgrade } = workplace(t, RELEASED);
  const refused = use();
  t.is(refused.status, 1);
  t.regex(refused.stderr, /error: the rules in 'base' lack .*'loopwright rules --upgrade base'/);
  t.is(upgrade().status, 0);
  t.like(use(), { status: 0, stderr: "" });
});

slow("a base owes only the public relations that it was exported with", (t) => {
  const names = /\bloop_function\(/g;
  const without = Object.fromEntries(
    Object.entries(TODAY).map(([name, text]) => [name, text.replace(names, "owner_of(")]),
  );
  const list = (files) => workplace(t, files).run("rules", "--rules-dir", "base");
  t.is(list(exportOf(without)).status, 0);
  const older = edited(TODAY, ["main.dl", "", "// older\n"]);
  t.regex(list({ ...exportOf(older), ...without }).stderr, /error: .*lack 'loop_function'.*--upgrade base/);
});

slow("an unedited base becomes today's export, however it was saved, and a second upgrade changes nothing", (t) => {
  const saved = Object.fromEntries(
    Object.entries(RELEASED).map(([name, text]) => [name, `\uFEFF${text.replaceAll("\n", "\r\n")}`]),
  );
  const { at, run, upgrade } = workplace(t, saved);
  t.like(upgrade(), { status: 0, stderr: "" });
  t.regex(upgrade().stdout, /up to date/);
  run("rules", "--export", "fresh");
  t.deepEqual(contentsOf(at("base")), contentsOf(at("fresh")));
  t.deepEqual(contentsOf(at("base.backup")), saved);
  t.deepEqual(readdirSync(at()).sort(), ["base", "base.backup", "fresh"]);
  const { format, rules } = JSON.parse(readFileSync(at("fresh/origin.json"), "utf8"));
  t.deepEqual([format, JSON.parse(gunzipSync(Buffer.from(rules, "base64")))], [2, TODAY]);
});

test("edits and own files are carried over, and a conflict costs no neighbour", (t) => {
  const origin = edited(TODAY, ["weights.dl", CUT, 'weight("cut", 98, 77).']);
  const files = exportOf(
    origin,
    ["weights.dl", CUT, 'weight("cut", 98, 5).'],
    ["weights.dl", SWAP, '// Mine.\nweight("swap", 99, 6).'],
    ["order/legality.dl", REVERSES, ""],
    ["main.dl", "", '.include "own/rules.dl"\n'],
    ["own/rules.dl", "", ".decl mine(n: number)\r\nmine(1).\r\n"],
  );
  delete files["README.md"];
  const { at, upgrade, read } = workplace(t, files);
  mkdirSync(at("base.backup"));
  const result = upgrade();
  t.is(result.status, 0);
  t.is(warningsIn(result).length, 1);
  t.regex(
    result.stderr,
    new RegExp(`^base.backup-2/weights.dl:${lineWith(files["weights.dl"], "98, 5)")}:1: warning: .*not carried`),
  );
  t.is(read("weights.dl"), TODAY["weights.dl"].replace(SWAP, '// Mine.\nweight("swap", 99, 6).'));
  t.notRegex(read("order/legality.dl"), REVERSES);
  t.is(read("main.dl"), files["main.dl"]);
  t.is(read("own/rules.dl"), files["own/rules.dl"]);
  t.false(existsSync(at("base/README.md")));
});

slow("an edit follows its rule to another file, and a file that is no longer built in goes", (t) => {
  const origin = edited(
    TODAY,
    ["weights.dl", SWAP, ""],
    ["ties.dl", "", `${TODAY["weights.dl"].match(SWAP)[0]}\n`],
    ["main.dl", "", '.include "ties.dl"\n'],
  );
  const { at, upgrade, read } = workplace(t, exportOf(origin, ["ties.dl", SWAP, 'weight("swap", 99, 6).']));
  t.like(upgrade(), { status: 0, stderr: "" });
  t.is(read("weights.dl"), TODAY["weights.dl"].replace(SWAP, 'weight("swap", 99, 6).'));
  t.false(existsSync(at("base/ties.dl")));
});

slow("changes to distant lines of one rule both apply, and a new doc comment stays on its declaration", (t) => {
  const [name, rule] = Object.entries(TODAY)
    .map(([file, text]) => [file, /^\w.* :-\n {2}.*,\n {2}.*,\n {2}.*\.$/m.exec(text)?.[0]])
    .find(([file, found]) => found && file.endsWith(".dl"));
  const older = rule.replace(":-", ":- 1 = 1,");
  const mine = (text) => text.replace(/\.$/, ", 2 = 2.");
  const [other] = Object.entries(TODAY).find(([file, text]) => file.endsWith(".dl") && text.includes("\n\n.decl"));
  const doc = [other, "\n\n.decl", "\n\n/// Mine.\n.decl"];
  const { upgrade, read } = workplace(t, exportOf(edited(TODAY, [name, rule, older]), [name, older, mine(older)], doc));
  t.like(upgrade(), { status: 0, stderr: "" });
  const expected = edited(TODAY, [name, rule, mine(rule)], doc);
  t.deepEqual([read(name), read(other)], [expected[name], expected[other]]);
});

slow("an edit that reads a relation which is gone is named, and the next one is carried", (t) => {
  const origin = edited(TODAY, ["machine.dl", "", ".decl gone(n: number)\ngone(1).\n"]);
  const files = exportOf(origin, ["weights.dl", "", 'refusal("a", N) :- gone(N).\nweight("mine", 1, 2).\n']);
  const { upgrade, read } = workplace(t, files);
  t.regex(
    upgrade().stderr,
    new RegExp(`^base.backup/weights.dl:${lineWith(files["weights.dl"], "gone(N)")}:1: .*'gone'`),
  );
  t.is(read("weights.dl"), `${TODAY["weights.dl"]}weight("mine", 1, 2).\n`);
});

slow("an upgrade that cannot give a working base changes nothing", (t) => {
  for (const [files, message] of [
    [
      edited(RELEASED, ["main.dl", "", '.include "own.dl"\n'], ["own.dl", "", "\nnothing(1).\n"]),
      /base\/own.dl:2: .*'nothing'/,
    ],
    [
      edited(RELEASED, [Object.keys(TODAY).find((name) => !(name in RELEASED)), "", "// Mine.\n"]),
      /now built in; rename/,
    ],
    [{ ...RELEASED, "origin.json": "{" }, /origin.json' is damaged/],
    [{ "notes.txt": "" }, /no rule base/],
  ]) {
    const { at, upgrade } = workplace(t, files);
    const { status, stderr } = upgrade();
    t.is(status, 1);
    t.regex(stderr, message);
    t.deepEqual([contentsOf(at("base")), readdirSync(at())], [files, ["base"]]);
  }
});

slow("an upgrade does not write through a link", (t) => {
  const { at, upgrade, read } = workplace(t, RELEASED);
  renameSync(at("base/cost"), at("shared"));
  symlinkSync("../shared", at("base/cost"));
  const before = contentsOf(at("shared"));
  t.is(upgrade().status, 0);
  t.deepEqual(contentsOf(at("shared")), before);
  for (const name of Object.keys(TODAY)) t.is(read(name), TODAY[name]);
});

test("a base of a newer format is refused, whatever its rules look like", (t) => {
  const { run, upgrade, use } = workplace(t, { "main.dl": "new syntax", "origin.json": '{"format": 3}' });
  for (const { status, stderr } of [use(), upgrade(), run("rules", "--export", "base")]) {
    t.is(status, 1);
    t.regex(stderr, /format 3.*install a newer Loopwright/);
  }
});

slow("a plain copy of today's rules is not taken for an old export", (t) => {
  t.like(workplace(t, TODAY).use(), { status: 0, stderr: "" });
});
