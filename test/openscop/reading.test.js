import test from "ava";
import { explain } from "#dist/index.js";
import { mutationsOf } from "../support/mutations.js";
import { fromScop, scopOf } from "../support/scops.js";

const ROW = scopOf({ loops: "i", domain: "0 <= i < N", time: [0, "i"], body: "A[i] = A[i - 1]" });

test("a second trip changes nothing, and extensions that are not used are kept", (t) => {
  const own = "<mine>\n  two  words # and a comment\n<strings>\nx\n</strings>\n</mine>";
  const { output } = fromScop(ROW.replace("</OpenScop>", `${own}\n</OpenScop>`) + ROW);
  t.true(output.includes(own));
  t.is(output.match(/<OpenScop>/g).length, 2);
  t.is(fromScop(output).output, output);
});

test("line ends, tabs, a byte order mark and a tool's messages make no difference", (t) => {
  const saved = [
    ROW.replaceAll("\n", "\r\n"),
    `\uFEFF${ROW}`,
    ROW.replace(/(?<=\d) (?=[-\d])(?!.*[A-Z]$)/gm, "\t"),
    `[Clan] Info: parsing\n${ROW}done`,
  ];
  for (const text of saved) t.is(fromScop(text).output, fromScop(ROW).output);
});

const MISTAKES = {
  "this row has 4 numbers, not 5": ["1 1 0 0 0\n", "1 1 0 0\n"],
  "these dimensions take 6 columns, not 5": ["2 5 1 0 0 2", "2 5 2 0 0 2"],
  "a row starts with 0": ["1 1 0 0 0\n", "2 1 0 0 0\n"],
  "the context has 2 parameters, and 1 are named": ["N M", "N"],
  "cannot read this as OpenScop": ["</OpenScop>", ""],
};

for (const [message, [right, wrong]] of Object.entries(MISTAKES))
  test(`an error with its place: ${message}`, (t) => {
    const [{ message: said, location }] = fromScop(ROW.replace(right, wrong)).diagnostics;
    t.true(said.startsWith(message), said);
    t.true(location.line > 1);
  });

test("damaged files give an output or a located error", (t) => {
  const results = mutationsOf(ROW, 200).map((text) => fromScop(text, { emit: "c" }));
  t.true(results.every(({ output, diagnostics }) => output !== undefined || diagnostics[0].location));
  t.true(results.some(({ output }) => output) && results.some(({ output }) => output === undefined));
});

test("an endless loop is kept with its reason, and is written with no end", (t) => {
  const text = scopOf({ loops: "t i", domain: "0 <= t; 0 <= i < N", time: ["t", "i"], body: "A[i][t] = B[i][t]" });
  t.is(fromScop(text, { passes: "affine-loop-optimize" }).output, fromScop(text).output);
  t.is(explain(text, { language: "openscop" }).raising[0].reason, "it has an endless loop");
  t.regex(fromScop(text, { emit: "c" }).output, /for \(int t = 0;; t\+\+\)/);
});

test("a body stays text, and no loop hides one of its names", (t) => {
  const body = 'printf("i %d", i + c1 + c2) // j';
  const { output } = fromScop(scopOf({ loops: "i", domain: "0 <= i < N", time: ["-i"], body }), { emit: "c" });
  t.regex(output, /for \(int c1_2 = [^]*const int i = -c1_2;/);
  t.true(output.includes(`${body};\n`));
});

test("a body keeps its lines for the preprocessor, and great numbers get wide counters", (t) => {
  const body = "#ifdef X\nf(i);\n#endif\n";
  const { output } = fromScop(scopOf({ loops: "i", domain: "0 <= i < 3000000000", time: ["i"], body }), { emit: "c" });
  t.regex(output, /for \(long long i = 0; i <= 2999999999; i\+\+\) \{\s*#ifdef X\s*f\(i\);\s*#endif/);
});
