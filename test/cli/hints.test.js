import test from "ava";
import { loopwright } from "../support/command.js";

const FILE = "examples/matmul.mlir";

test("--remarks with no pass warns, and still prints", (t) => {
  const { status, stdout, stderr } = loopwright(["--remarks", FILE]);
  t.deepEqual([status, stdout], [0, loopwright([FILE]).stdout]);
  t.regex(stderr, /warning: --remarks .* no pass.*-affine-loop-interchange/);
  t.notRegex(loopwright(["--remarks", "-affine-loop-interchange", FILE]).stderr, /warning/);
});

for (const [args, hint] of [
  [["explain", FILE, "--why", "j,i,k"], /unknown flag 'why'.*did you mean 'why-not'/],
  [["--preserve", FILE], /did you mean 'preserve-source'/],
  [["explain", FILE, "k.dl"], /--rules k.dl/],
  [["-affine-loop-interchange", "--rules", "a.dl", "b.dl", FILE], /--rules b.dl/],
]) {
  test(`loopwright ${args.join(" ")} gets a hint`, (t) => {
    const { status, stderr } = loopwright(args);
    t.is(status, 1);
    t.regex(stderr, hint);
  });
}

test("rules --help says what a name may be", (t) => {
  t.regex(loopwright(["rules", "--help"]).stdout, /NAME .*relation.*term.*parameter/s);
});
