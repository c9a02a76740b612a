/** How the launcher reads a compiler's command line. */
import test from "ava";
import { CompilerCommand } from "#dist/cli/compile/command.js";
import { loopwright } from "../support/command.js";

const commandOf = (line) => new CompilerCommand(line.split(" "));
const sourcesOf = (line) => commandOf(line).sources.map(({ path }) => path);

test("sources are told from the values of flags, and follow -x", (t) => {
  t.deepEqual(sourcesOf("gcc -o out.c -include pre.c a.c lib/b.c c.o -MF d.c -lm"), ["a.c", "lib/b.c"]);
  t.deepEqual(sourcesOf("ccache gcc -x c text.txt -x c++ other.c -xnone last.c"), ["text.txt", "last.c"]);
});

test("a command that makes no plain object is passed on", (t) => {
  for (const flag of ["-E", "-MM", "-fsyntax-only", "--coverage", "-fprofile-use", "@more", "-S -o -"])
    t.deepEqual(sourcesOf(`gcc ${flag} a.c`), [], flag);
});

test("preprocessing and the second run write no file of dependencies", (t) => {
  const command = commandOf("ccache gcc -MD -MF a.d -MT a.o -Wp,-MMD,b.d -I inc -DN=3 -g -O2 -c a.c -o a.o");
  t.deepEqual(command.preprocessor, ["gcc", "-I", "inc", "-DN=3", "-O2"]);
  t.is(
    command.replacing(new Map([[command.sources[0], ["new.i"]]])).join(" "),
    "ccache gcc -I inc -DN=3 -g -O2 -c new.i -o a.o",
  );
});

test("the compiler gets its arguments as they are, and its exit code is the launcher's", (t) => {
  const args = ["$(touch x); *", "--help", "-affine-loop-optimize", "a b"];
  const script = "console.log(JSON.stringify(process.argv.slice(1))); process.exit(3)";
  const { status, stdout } = loopwright(["compile", "--remarks", process.execPath, "-e", script, "--", ...args]);
  t.deepEqual([status, JSON.parse(stdout)], [3, args]);
});

test("a compiler that does not exist is named", (t) => {
  const { status, stderr } = loopwright(["compile", "no-such-compiler", "-c", "a.c"]);
  t.is(status, 127);
  t.regex(stderr, /^loopwright: error: cannot run the compiler 'no-such-compiler'.*\n$/);
});
