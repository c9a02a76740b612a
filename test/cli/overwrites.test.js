import {
  closeSync,
  copyFileSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";

const PASS = "-affine-loop-interchange";
const READ = ["own.mlir", "own.dl", "included.dl", "machine.dl"];

function workplace(t) {
  const cwd = temporaryFolder(t);
  const at = (name) => join(cwd, name);
  copyFileSync("examples/matmul.mlir", at("own.mlir"));
  writeFileSync(at("own.dl"), '.include "included.dl"\n');
  writeFileSync(at("included.dl"), 'pure("my.op").\n');
  writeFileSync(at("machine.dl"), 'parameter("cores", 2).\n');
  symlinkSync("own.mlir", at("soft"));
  linkSync(at("own.mlir"), at("hard"));
  const run = (line, options) => loopwright(line.split(" "), { cwd, ...options });
  return { at, run, contents: () => READ.map((name) => readFileSync(at(name), "utf8")) };
}

for (const [index, [line, message]] of [
  ["explain own.mlir --html own.mlir", /the page to 'own.mlir' would replace the input/],
  ["explain own.mlir --html soft", /would replace the input/],
  ["explain --html own.mlir", /explain --html OUT.html own.mlir/],
  ["--emit=c hard -o ./own.mlir", /C to '.\/own.mlir' would replace the input/],
  ["own.mlir --rules own.dl -o own.dl", /the rule file 'own.dl'/],
  [`${PASS} own.mlir --rules own.dl -o included.dl`, /the rule file 'included.dl'/],
  ["own.mlir --rules own.dl -o included.dl", /the rule file 'included.dl'/],
  ["explain own.mlir --target machine.dl --html machine.dl", /the rule file 'machine.dl'/],
].entries()) {
  sampled(index, 5)(`loopwright ${line} is refused, and loses nothing`, (t) => {
    const { run, contents } = workplace(t);
    const before = contents();
    const { status, stderr } = run(line);
    t.is(status, 1);
    t.regex(stderr, message);
    t.deepEqual(contents(), before);
  });
}

slow("a file on standard input is an input too", (t) => {
  const { at, run } = workplace(t);
  const input = openSync(at("own.mlir"));
  t.teardown(() => closeSync(input));
  t.regex(run("--emit=c -o own.mlir", { input: undefined, stdio: [input] }).stderr, /would replace the input/);
});

slow("MLIR may replace its input", (t) => {
  const { run, contents } = workplace(t);
  const { stdout } = run(`${PASS} own.mlir`);
  t.like(run(`${PASS} own.mlir -o soft`), { status: 0, stderr: "" });
  t.is(contents()[0], stdout);
});

test("an export does not write two of its files to one", (t) => {
  const { at, run } = workplace(t);
  mkdirSync(at("base"));
  writeFileSync(at("base/main.dl"), "// mine\n");
  symlinkSync("main.dl", at("base/weights.dl"));
  t.regex(run("rules --export base --force").stderr, /'base\/weights.dl' would replace 'base\/main.dl'/);
  t.is(readFileSync(at("base/main.dl"), "utf8"), "// mine\n");
});
