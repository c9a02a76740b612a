import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const MATMUL = ["-affine-loop-interchange", "--preserve-source", "examples/matmul.mlir"];
const KEEP_K = 'charge("keep k inside", L, 1) :- loop_name(L, "k"), !innermost(L).\nweight("keep k inside", 0, 1).\n';
const orderIn = ({ stdout }) => stdout.match(/(?<=affine\.for %)\w+/g).join();

function saved(t, contents) {
  const path = join(temporaryFolder(t), "mine.dl");
  writeFileSync(path, contents);
  return path;
}

function exported(t) {
  const folder = join(temporaryFolder(t), "rules");
  t.is(loopwright(["rules", "--export", folder]).status, 0);
  return folder;
}

function edit(path, from, to) {
  writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
}

slow("two lines keep k innermost, however the file is saved", (t) => {
  t.notRegex(orderIn(loopwright(MATMUL)), /k$/);
  for (const text of [KEEP_K, `\uFEFF// Café\r\n${KEEP_K.replaceAll("\n", "\r\n").trimEnd()}`]) {
    const result = loopwright([...MATMUL, "--rules", saved(t, text)]);
    t.is(result.stderr, "");
    t.regex(orderIn(result), /k$/);
  }
});

test("a rule file in UTF-16 is refused by name", (t) => {
  const { status, stderr } = loopwright([...MATMUL, "--rules", saved(t, Buffer.from(`\uFEFF${KEEP_K}`, "utf16le"))]);
  t.is(status, 1);
  t.regex(stderr, /mine\.dl.*save it as UTF-8/);
});

test("the listing has relations, and the weights and parameters in force with their places", (t) => {
  const { stdout } = loopwright(["rules", "--rules", saved(t, KEEP_K), "--set", "cores=3"]);
  t.regex(stdout, /^ +loop_name\(loop: Loop, name: symbol\)\n +The name of/m);
  t.regex(stdout, /^ +keep k inside +0 +1 +\S*mine\.dl:2$/m);
  t.regex(stdout, /^ +cores +3 +--set/m);
  t.regex(stdout, /rules\/weights\.dl:\d+/);
  t.notRegex(stdout, /^ +carried_outside\(/m);
});

slow("the listing drops the built-in weights with their terms", (t) => {
  const { stdout } = loopwright(["rules", "--rules", saved(t, `.override charge\n${KEEP_K}`)]);
  t.regex(stdout, /keep k inside/);
  t.deepEqual(stdout.match(/\w+(?= +\d+ +\d+ +rules\/weights\.dl)/g), ["cut", "swap"]);
});

slow("a relation is shown with its rules, or else the nearest name", (t) => {
  t.regex(loopwright(["rules", "innermost"]).stdout, /^innermost\(L\) :- .*\/\/ rules\/.*\.dl:\d+$/m);
  t.regex(loopwright(["rules", "innermots"]).stderr, /did you mean 'innermost'/);
});

slow("an export acts as the built-in rules do, and an edit of it takes effect", (t) => {
  const folder = exported(t);
  t.like(loopwright([...MATMUL, "--rules-dir", folder]), { stdout: loopwright(MATMUL).stdout, stderr: "" });
  appendFileSync(join(folder, "weights.dl"), KEEP_K);
  const result = loopwright([...MATMUL, "--rules-dir", folder]);
  t.is(result.stderr, "");
  t.regex(orderIn(result), /k$/);
});

slow("an export writes nothing if it would replace an edit, until forced", (t) => {
  const folder = exported(t);
  const [weights, main] = [join(folder, "weights.dl"), join(folder, "main.dl")];
  writeFileSync(weights, "// mine\n");
  rmSync(main);
  const refused = loopwright(["rules", "--export", folder]);
  t.is(refused.status, 1);
  t.regex(refused.stderr, /weights\.dl.*--force/);
  t.deepEqual([readFileSync(weights, "utf8"), existsSync(main)], ["// mine\n", false]);
  t.regex(loopwright(["rules", "--export", folder, "--force"]).stdout, /Replaced .*weights\.dl/);
  t.is(readFileSync(weights, "utf8"), readFileSync("rules/weights.dl", "utf8"));
  t.regex(loopwright(["rules", "--export", weights]).stderr, /cannot export/);
});

slow("a rule base that weakens legality gets a warning, from whichever file", (t) => {
  const [dropped, added] = [exported(t), exported(t)];
  edit(join(dropped, "order/legality.dl"), /^violation\("reverses a dependence".*/m, "");
  t.regex(loopwright([...MATMUL, "--rules-dir", dropped]).stderr, /warning: 'violation' differs.*may now be wrong/);
  appendFileSync(join(added, "weights.dl"), "carried_outside(P, L) :- may_differ(P, L).\n");
  t.regex(
    loopwright([...MATMUL, "--rules-dir", added]).stderr,
    /weights\.dl:\d+:1: warning: 'carried_outside' differs/,
  );
});

for (const [file, rule, relation] of [
  ["order/sets.dl", /^interleaved\(S, Set\) :-\n.*/m, "interleaved"],
  ["block/legality.dl", /^unit_flaw\(U, "overlap".*/m, "unit_flaw"],
  ["block/threads.dl", /^violation\("runs a dependence in parallel".*/m, "violation"],
  ["fuse/shifts.dl", /^held_back\(First, J,.*/m, "held_back"],
]) {
  slow(`a rule base that lacks a rule of ${file} gets a warning`, (t) => {
    const folder = exported(t);
    edit(join(folder, file), rule, "");
    const { stderr } = loopwright(["-affine-loop-optimize", "examples/matmul.mlir", "--rules-dir", folder]);
    t.regex(stderr, new RegExp(`warning: '${relation}' differs.*may now be wrong`));
  });
}

slow("a rule base that only prices threads in another way gets no warning", (t) => {
  const folder = exported(t);
  edit(join(folder, "block/threads.dl"), "Ops / 32", "Ops / 16");
  t.like(loopwright(["-affine-loop-optimize", "examples/matmul.mlir", "--rules-dir", folder]), {
    status: 0,
    stderr: "",
  });
});

slow("a rule base that is missing, lacks a relation or never finishes says so", (t) => {
  t.regex(loopwright([...MATMUL, "--rules-dir", "examples"]).stderr, /cannot read 'examples.main\.dl'/);
  const folder = exported(t);
  const endless =
    '.decl n(n: number)\nn(0) :- loop(_, _, _).\nn(X + 1) :- n(X).\nrefusal("never", X) :- n(X), X < 0.\n';
  appendFileSync(join(folder, "weights.dl"), endless);
  t.regex(loopwright([...MATMUL, "--rules-dir", folder]).stderr, /weights\.dl:\d+:1: warning: .*did not finish/);
  writeFileSync(join(folder, "main.dl"), "");
  t.regex(loopwright([...MATMUL, "--rules-dir", folder]).stderr, /error: the rules in .* lack '\w+'/);
});

slow("only a plain run leaves optimize.dl unread, and a rule base need not have one", (t) => {
  const folder = exported(t);
  const base = ["--rules-dir", folder];
  appendFileSync(join(folder, "optimize.dl"), "not a rule");
  t.is(loopwright([...MATMUL, ...base]).status, 0);
  for (const args of [[...MATMUL, "--set", "cores=2"], [...MATMUL, "--rules", saved(t, KEEP_K)], ["rules"]]) {
    t.regex(loopwright([...args, ...base]).stderr, /optimize\.dl:\d+:\d+: error/);
  }
  rmSync(join(folder, "optimize.dl"));
  t.like(loopwright([...MATMUL, ...base, "--set", "cores=2"]), { status: 0, stderr: "" });
});

slow("a mistaken setting is an error", (t) => {
  const mistakes = {
    "core=2": /error: no rule reads the parameter 'core'; did you mean 'cores'/,
    "cores=0": /error: the parameter 'cores' is 0, but must be at least 1/,
    "l1_bytes=32K": /error: --set takes NAME=VALUE with a whole number/,
  };
  for (const [setting, message] of Object.entries(mistakes)) {
    const { status, stderr } = loopwright([...MATMUL, "--set", setting]);
    t.is(status, 1);
    t.regex(stderr, message);
  }
});

slow("rules NAME looks up terms and parameters too", (t) => {
  t.regex(
    loopwright(["rules", "keep k inside", "--rules", saved(t, KEEP_K)]).stdout,
    /keep k inside +0 +1 .*mine.dl:2/,
  );
  t.regex(loopwright(["rules", "cores", "--set", "cores=3"]).stdout, /cores +3 +--set /);
  t.regex(loopwright(["rules", "L1 mis"]).stderr, /did you mean 'L1 miss'/);
});
