import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { COMMAND, loopwright, temporaryFolder } from "../support/command.js";

const PRODUCT = `void product(int n, double *restrict c, const double *restrict a, const double *restrict b) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
}
`;

function project(t) {
  const cwd = temporaryFolder(t);
  mkdirSync(join(cwd, "tmp"));
  writeFileSync(join(cwd, "k.c"), PRODUCT);
  return { cwd, env: { ...process.env, CC: "gcc", CFLAGS: "-O1", TMPDIR: join(cwd, "tmp") } };
}

test.serial("tune tries other schedules, and the launcher applies its script", (t) => {
  const options = project(t);
  const { status, stderr } = loopwright(
    ["tune", "k.c", "--size", "n=120", "--time-limit", "20", "-o", "k.schedule"],
    options,
  );
  t.is(status, 0, stderr);
  t.regex(stderr, /the source as it is: [^]*@product: .* best of \d+, with --size n=120/);
  const built = loopwright(["compile", "--remarks", "--schedule", "k.schedule", "gcc", "-O1", "-c", "k.c"], options);
  t.is(built.status, 0);
  t.notRegex(built.stderr, /warning/);
  t.regex(readFileSync(join(options.cwd, "k.schedule"), "utf8"), /^function product$/m);
  t.deepEqual(readdirSync(options.env.TMPDIR), []);
});

test.serial("Ctrl-C writes the best so far, and leaves nothing behind", async (t) => {
  const options = project(t);
  const child = spawn(
    process.execPath,
    [COMMAND, "tune", "k.c", "--size", "n=120", "--time-limit", "3000", "-o", "k.schedule"],
    options,
  );
  await once(child.stderr, "data");
  child.kill("SIGINT");
  t.deepEqual(await once(child, "exit"), [130, null]);
  t.regex(readFileSync(join(options.cwd, "k.schedule"), "utf8"), /^ {2}vectorize j /m);
  t.deepEqual(readdirSync(options.env.TMPDIR), []);
});

test.serial("a call that outlasts the time limit leaves the model's schedule", (t) => {
  const { status, stdout } = loopwright(["tune", "k.c", "--size", "n=4000", "--time-limit", "3"], project(t));
  t.is(status, 0);
  t.regex(stdout, /^\/\/ @product: (not timed|one call takes too long)[^]*vectorize j /);
});

test.serial("a size may be for any one function, and a run that can time none keeps the old script", (t) => {
  const options = project(t);
  writeFileSync(join(options.cwd, "k.c"), PRODUCT + PRODUCT.replace("product", "other").replace(/\bn\b/g, "m"));
  const tune = (size, seconds) =>
    loopwright(["tune", "k.c", "--size", size, "--time-limit", seconds, "-o", "k.schedule"], options);
  t.notRegex(tune("n=60,m=50", "4").stderr, /warning|error/);
  const script = readFileSync(join(options.cwd, "k.schedule"), "utf8");
  // These fail at once. The long limit is so that they do not run out of time first on a busy machine.
  for (const size of ["q=60", "4000000"]) t.is(tune(size, "600").status, 1, size);
  t.is(tune("n=60,m=50", "0.01").status, 1);
  t.is(readFileSync(join(options.cwd, "k.schedule"), "utf8"), script);
});

test.serial("a function that does not link leaves the others to be tuned", (t) => {
  const options = project(t);
  const unlinked = PRODUCT.replace("product", "noisy").replace(/}\n$/, "void note(int); note(n); }\n");
  writeFileSync(join(options.cwd, "k.c"), unlinked + PRODUCT);
  const { status, stdout, stderr } = loopwright(["tune", "k.c", "--size", "n=60", "--time-limit", "15"], options);
  t.is(status, 0, stderr);
  t.regex(stderr, /warning: .*cannot build the function/);
  t.regex(stdout, /^\/\/ @product: .*best of/m);
});

test.serial("a script that cannot be written is refused before the search", (t) => {
  for (const output of ["tmp", "none/k.schedule"]) {
    const { status, stderr } = loopwright(["tune", "k.c", "--time-limit", "3000", "-o", output], project(t));
    t.is(status, 1);
    t.regex(stderr, /^loopwright: error: cannot write/);
  }
});
