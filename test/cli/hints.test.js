import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { sampled, slow } from "../support/suites.js";

const FILE = "examples/matmul.mlir";

slow("--remarks with no pass warns, and still prints", (t) => {
  const { status, stdout, stderr } = loopwright(["--remarks", FILE]);
  t.deepEqual([status, stdout], [0, loopwright([FILE]).stdout]);
  t.regex(stderr, /warning: --remarks .* no pass.*-affine-loop-interchange/);
  t.notRegex(loopwright(["--remarks", "-affine-loop-interchange", FILE]).stderr, /warning/);
});

for (const [index, [args, hint]] of [
  [["explain", FILE, "--why", "j,i,k"], /unknown flag 'why'.*did you mean 'why-not'/],
  [["--preserve", FILE], /did you mean 'preserve-source'/],
  [["explain", FILE, "k.dl"], /--rules k.dl/],
  [["-affine-loop-interchange", "--rules", "a.dl", "b.dl", FILE], /--rules b.dl/],
  [["--threads=2", FILE], /run with -affine-loop-optimize='threads=2'/],
  [["--tile-size", "8", "-affine-loop-optimize=jam=0", FILE], /-affine-loop-optimize='jam=0 tile-size=8'/],
  [["-affine-loop-interchange", "--no-skew", FILE], /-affine-loop-interchange='skew=0'/],
  [["-affine-loop-optimize", "threads=2", FILE], /-affine-loop-optimize='threads=2'/],
  [["optimize", FILE], /run: loopwright -affine-loop-optimize examples.matmul.mlir/],
  [["explain", "affine-raise", FILE], /run: loopwright explain -affine-raise examples/],
  [["mesure", FILE], /run: loopwright measure examples/],
  [["--html", "page.html", FILE], /goes with 'loopwright explain/],
].entries()) {
  sampled(index, 3)(`loopwright ${args.join(" ")} gets a hint`, (t) => {
    const { status, stderr } = loopwright(args);
    t.is(status, 1);
    t.regex(stderr, hint);
  });
}

test("rules --help says what a name may be", (t) => {
  t.regex(loopwright(["rules", "--help"]).stdout, /NAME .*relation.*term.*parameter/s);
});

slow("an extension that disagrees with --emit gets a warning, and the file is still written", (t) => {
  const cwd = temporaryFolder(t);
  // A file may have the name of a verb.
  copyFileSync(FILE, join(cwd, "optimize"));
  const run = (...flags) => loopwright(["optimize", ...flags], { cwd });
  const { status, stderr } = run("-o", "k.c");
  t.is(status, 0);
  t.regex(stderr, /warning: 'k.c' gets MLIR.*add --emit=c/);
  t.regex(readFileSync(join(cwd, "k.c"), "utf8"), /affine.for/);
  t.regex(run("--emit=c", "-o", "k.mlir").stderr, /warning: 'k.mlir' gets C/);
  t.is(run("--emit=c", "-o", "k.c").stderr, "");
});
