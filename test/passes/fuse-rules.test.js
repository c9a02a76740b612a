/** What a user can ask of fusion and time tiling, and demand of them. */
import test from "ava";
import { loopwright } from "../support/command.js";
import { changeInResults } from "../support/compare.js";
import { kernel, optimized, ruleFile } from "../support/kernel.js";
import { slow } from "../support/suites.js";

const GRID = "?x?xf64";
const GRIDS = { n: "index", A: GRID, B: GRID, C: GRID };
const PLAIN = "affine-loop-optimize{tile=0 jam=0 vectorize=0}";
const over = (name, statement) => `for ${name} 0 n { for j 0 n { ${statement.replaceAll("@", name)} } }`;
const stencil = (to, from) =>
  `for i 1 (n - 1) { for j 1 (n - 1) { ${to}[i, j] = ${from}[i - 1, j] ${from}[i + 1, j]; } }`;

const FIRST = over("x", "B[@, j] = A[@, j];");
const CHAIN = kernel(GRIDS, FIRST + over("y", "C[@, j] = B[@, j];") + over("z", "A[@, j] = C[@, j];"));
const TRANSPOSED = kernel(GRIDS, FIRST + over("y", "C[@, j] = B[j, @] B[@, j] A[@, j];"));
const JACOBI = kernel(GRIDS, `for t 0 n { ${stencil("B", "A")} ${stencil("A", "B")} }`);

function ask(text, goal, ...flags) {
  const { stdout, stderr } = loopwright(["query", `--pass-pipeline=${PLAIN}`, "-", goal, "--json", ...flags], {
    input: text,
  });
  if (stderr) throw new Error(stderr);
  return JSON.parse(stdout).nests.map(({ answers }) => answers);
}

const stepsOf = ({ steps = [] }) => steps.filter(({ step }) => /^(fuse|time-tile)$/.test(step));
const loopsIn = (output) => output.match(/affine\.for/g).length;

function under(t, rules, text = CHAIN, parameters = {}) {
  const { output, decisions } = optimized(text, { passes: PLAIN, ...ruleFile(rules), parameters });
  t.is(changeInResults(text, output, { args: ["5"], dims: Array(6).fill(5) }), undefined);
  const reasons = decisions.flatMap(stepsOf).map(({ reason }) => reason);
  return { output, said: [...new Set(reasons)].join("\n") };
}

test("each nest answers for its own loops that were fused", (t) => {
  const nests = ask(CHAIN, "fused(A, B), loop_name(A, X), loop_name(B, Y)", "--proof");
  t.deepEqual(
    nests.map((answers) => answers.map(({ values }) => values.X + values.Y).sort()),
    [
      ["xy", "xz"],
      ["yx", "yz"],
      ["zx", "zy"],
    ],
  );
  t.regex(JSON.stringify(nests[0][0].proof), /fuses\(0, 2\)/);
});

slow("a goal that names no later stage is answered from the nest alone", (t) => {
  t.deepEqual(
    ask(CHAIN, "loop(L, S, D)").map(({ length }) => length),
    [2, 2, 2],
  );
  t.deepEqual(
    ask(CHAIN, "charge(T, S, N)")
      .flat()
      .filter(({ stage }) => stage),
    [],
  );
});

slow("a loop that was fused is not among those that were not", (t) => {
  const names = ask(CHAIN, "loop_name(L, N), !fused(L, _)").map((answers) => answers.map(({ values }) => values.N));
  t.deepEqual(names, [["j"], ["j"], ["j"]]);
});

slow("every step that is reported has a proof", (t) => {
  for (const text of [CHAIN, TRANSPOSED, JACOBI]) {
    const { decisions } = optimized(text, { passes: PLAIN });
    for (const taken of [true, false]) {
      const nests = ask(text, `${taken ? "taken" : "declined"}_step(Step, Why)`, "--proof");
      t.deepEqual(
        nests.map((answers) =>
          answers
            .filter(({ stage, proof }) => stage && proof[0].children.length > 0)
            .map(({ values, names }) => names.Why ?? values.Why),
        ),
        decisions.map((nest) => stepsOf(nest).flatMap((step) => (step.taken === taken ? step.reason : []))),
      );
    }
  }
});

slow("a time loop is tiled by the steps of its output", (t) => {
  const [[{ values }]] = ask(JACOBI, 'tiled(L, Steps), loop_name(L, "t")');
  t.regex(optimized(JACOBI, { passes: PLAIN }).output, new RegExp(` step ${values.Steps} `));
});

slow("a violation keeps loops apart, and is named", (t) => {
  const all = under(t, 'violation("apart", A) :- fused(A, _).');
  t.is(loopsIn(all.output), 6);
  t.regex(all.said, /has the violation "apart"/);
  t.is(loopsIn(under(t, 'violation("apart", A) :- fused(A, _), loop_name(A, "z").').output), 5);
  t.regex(under(t, 'violation("whole", L) :- tiled(L, _).', JACOBI).said, /time loop .* the violation "whole"/);
});

slow("a charge counts for fusion and against it", (t) => {
  const against = under(t, 'charge("mine", A, 1) :- fused(A, _). weight("mine", 0, 3).');
  t.is(loopsIn(against.output), 6);
  t.regex(against.said, /costs more in "mine": 6 against 0/);
  const small = { assumed_size: 20 };
  t.is(loopsIn(under(t, "", CHAIN, small).output), 6);
  for (const rule of ['charge("mine", A, -1) :- fused(A, _).', 'charge("mine", A, 1) :- loop(A, _, _), !fused(A, _).'])
    t.is(loopsIn(under(t, `${rule} weight("mine", 0, 1).`, CHAIN, small).output), 4);
});

slow("a demand for fusion fuses nothing that is illegal, and leaves the order to its own solve", (t) => {
  const demand = 'violation("alone", L) :- loop_name(L, "x"), !fused(L, _).';
  t.is(loopsIn(under(t, demand, CHAIN, { assumed_size: 20 }).output), 5);
  const columns = kernel(GRIDS, over("x", "B[j, @] = A[j, @];") + over("y", "C[@, j] = B[j, @] B[@, j];"));
  t.is(under(t, demand, columns).output, under(t, "", columns).output);
});

slow("a rule about the order leaves fusion as it is", (t) => {
  const rule = 'violation("inside", L) :- outermost(L), loop_name(L, ""). charge("mine", L, 1) :- loop(L, _, _).';
  t.is(under(t, `${rule} weight("mine", 0, 1).`).output, under(t, "").output);
});

test("an illegal fusion names two accesses, and two iterations in which they meet", (t) => {
  const found =
    /B\[x, j\] at line (\d+) to B\[j, y\] at line (\d+), as from \(x = (\d+), j = (\d+)\) to \(y = (\d+), j = (\d+)\)/;
  const [store, load, x, j, y, k] = found
    .exec(under(t, "", TRANSPOSED).said)
    .slice(1)
    .map(Number);
  const lines = TRANSPOSED.split("\n");
  t.regex(lines[store - 1], /store .*%B/);
  t.regex(lines[load - 1], /load %B\[%j/);
  t.deepEqual([x, j], [k, y]);
  t.true(x - y > 16);
});

slow("a query says why two loops were not examined", (t) => {
  const reasons = (body) =>
    ask(kernel(GRIDS, body), 'not_considered("fuse", Line, Why)')[0].map(({ values }) => values.Why);
  t.regex(reasons(`${FIRST} B[0, 0] = A[1, 1]; ${FIRST}`).join(), /'affine.store' at line \d+ stands in the way/);
  t.deepEqual(reasons(FIRST + over("y", "C[@, j] = C[@, j];")), ["no two of the loops share a buffer"]);
});

test("an op that an earlier step has made is not given a line of the source", (t) => {
  // The product's packed operand is allocated between loops.
  const text = kernel(GRIDS, "for i 0 n { for j 0 n { for k 0 n { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }");
  const goal = "not_considered(_, Line, Why)";
  const { stdout } = loopwright(["query", "-affine-loop-optimize", "-", goal, "--json"], { input: text });
  const [{ answers }] = JSON.parse(stdout).nests;
  const said = answers.map(({ values }) => `line ${values.Line}: ${values.Why}`).join("\n");
  t.regex(said, /which an earlier step has made, stands in the way/);
  t.notRegex(said, /line 1\b/);
});

slow("the page shows fused and time-tiled loops as they are emitted", (t) => {
  for (const text of [CHAIN, JACOBI]) {
    const { stdout } = loopwright(["explain", `--pass-pipeline=${PLAIN}`, "-", "--at", "2", "--html", "-"], {
      input: text,
    });
    const [after] = /<figcaption>After[^]*?<\/pre>/.exec(stdout);
    const { output } = optimized(text, { passes: PLAIN });
    t.deepEqual(after.match(/affine\.(for|store)| step \d+/g), output.match(/affine\.(for|store)| step \d+/g));
  }
});
