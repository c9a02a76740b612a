import { readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { loopwright, temporaryFolder } from "../support/command.js";
import { slow } from "../support/suites.js";

const M = "memref<600x600xf64>";
const below = (loop) => `0 to affine_map<(d) -> (d)>(${loop})`;

/** Triangular, with a sum in iter_args that walks down a column. */
const SOLVE = `func.func @solve(%U: ${M}, %x: memref<600xf64>) {
  affine.for %i = 0 to 600 {
    %b = affine.load %x[%i] : memref<600xf64>
    %r = affine.for %k = ${below("%i")} iter_args(%s = %b) -> f64 {
      %u = affine.load %U[%k, %i] : ${M}
      %y = affine.load %x[%k] : memref<600xf64>
      %p = arith.mulf %u, %y : f64
      %t = arith.subf %s, %p : f64
      affine.yield %t : f64
    }
    affine.store %r, %x[%i] : memref<600xf64>
  }
  return
}`;

const update = (loop, end) => `
  affine.for %k${loop} = ${below(end)} {
    %a = affine.load %A[%i, %k${loop}] : ${M}
    %b = affine.load %A[%k${loop}, %${loop}] : ${M}
    %c = affine.load %A[%i, %${loop}] : ${M}
    %p = arith.mulf %a, %b : f64
    %d = arith.subf %c, %p : f64
    affine.store %d, %A[%i, %${loop}] : ${M}
  }`;

const FACTOR = `func.func @factor(%A: ${M}) {
  affine.for %i = 0 to 600 {
    affine.for %l = ${below("%i")} { ${update("l", "%l")} }
    affine.for %u = affine_map<(d) -> (d)>(%i) to 600 { ${update("u", "%i")} }
  }
  return
}`;

const MERGING = "-affine-loop-optimize=non-rectangular=force jam=force";

const flatProduct = (stride) => `func.func @flat(%B: memref<?xf64>, %C: memref<?xf64>, %n: index, %m: index) {
  affine.for %i = 0 to %n { affine.for %j = 0 to %n { affine.for %k = 0 to %n {
    %b = affine.load %B[%k * symbol(%n) + %j] : memref<?xf64>
    %c = affine.load %C[%i * symbol(%n) + %j * symbol(${stride})] : memref<?xf64>
    %s = arith.addf %c, %b : f64
    affine.store %s, %C[%i * symbol(%n) + %j * symbol(${stride})] : memref<?xf64>
  } } }
  return
}`;

const explained = (input, ...flags) => loopwright(["explain", ...flags], { input }).stdout;
const nestOf = (input, ...flags) => JSON.parse(explained(input, "--json", ...flags)).nests[0];
const commandsIn = (text) => [...new Set([...text.matchAll(/run with (-[\w-]+=)'(.*?)'/g)].map(([, a, b]) => a + b))];

slow("a nest that needs several options gets one command, which works", (t) => {
  for (const flags of [
    [],
    ["-affine-loop-interchange=reductions"],
    ["-affine-loop-optimize=non-rectangular=0 jam=0"],
  ]) {
    const commands = commandsIn(explained(SOLVE, ...flags));
    t.is(commands.length, 1, commands.join());
    t.is(nestOf(SOLVE, commands[0]).status, "changed");
    t.deepEqual(commandsIn(explained(SOLVE, commands[0])), []);
  }
});

slow("advice keeps the options that were given, prefers an exact one, and warns of any other", (t) => {
  const exact = explained(flatProduct("%m").replaceAll(" * symbol(%m)", ""), "-affine-loop-interchange=raise=1");
  t.deepEqual(commandsIn(exact), ["-affine-loop-interchange=raise=1 delinearize=1"]);
  t.notRegex(exact, /may change the results/);
  const inexact = explained(flatProduct("%m"), "--why-not", "i,k,j");
  t.regex(inexact, /'reassociate=1', which may change the results/);
});

slow("a step that is on and saves too little leaves the nest kept, and gives its saving and the threshold", (t) => {
  const flags = ["-affine-loop-optimize", "--set", "least_saving=99"];
  const text = readFileSync("examples/dot-products.mlir", "utf8");
  t.like(nestOf(text, ...flags), { status: "kept", hindrances: [] });
  t.regex(
    explained(text, ...flags),
    /expand not taken: .* saves only \d+% in tier 1: the nest costs \d+, and \d+ without it; .* over 99%/,
  );
  t.notRegex(explained(text, ...flags), /run with/);
});

test("most_variants bounds the search", (t) => {
  t.is(nestOf(SOLVE, "-affine-loop-optimize", "--set", "most_variants=0").variant, undefined);
});

slow("after enabling steps, the source is still the source", (t) => {
  const { source, chosen, loops, variant } = nestOf(FACTOR, MERGING);
  const plain = nestOf(FACTOR, "-affine-loop-interchange=non-rectangular", "--set", "most_variants=0").source;
  t.like(source, { label: "i (l, kl; u, ku)", steps: [] });
  const timeOf = ({ terms }) => terms.filter(({ tier }) => tier === 1);
  t.deepEqual(timeOf(source), timeOf(plain));
  t.deepEqual([loops, variant.steps], [["i", "l", "kl"], ["merge"]]);
  t.true(["merge", "jam"].every((step) => chosen.steps.includes(step)));
  const { stderr } = loopwright(["--remarks", MERGING], { input: FACTOR });
  t.regex(stderr, /changed \(i, l, kl; i, u, ku\) to .*; steps taken: merge, jam[\w, ]*(; \d+ steps? not taken)?\n/);
});

slow("tiles are not drawn as plain loops, and plans are named by their loops", (t) => {
  const file = join(temporaryFolder(t), "page.html");
  explained(FACTOR, MERGING, "--html", file);
  const page = readFileSync(file, "utf8");
  t.regex(page, /The chosen order is not drawn/);
  t.is(page.match(/<figcaption>(Chosen|Source) /), null);
  t.is(page.replace(/<[^>]*>/g, "").match(/S\d+\.L\d|S\d\S* in registers/g), null);
  const { stdout } = loopwright(["query", MERGING, "-", "chosen_plan(P)"], { input: FACTOR });
  t.regex(stdout, /after merge\n.*\(register tiles of rows \w+, stream \w+, lanes \w+\)/);
});

slow("what fusion does after a nest is judged is not passed off as its order", (t) => {
  const sweep = (to) => `affine.for %i = 0 to 600 { affine.for %j = 0 to 600 {
    %a = affine.load %A[%j, %i] : ${M}
    affine.store %a, ${to}[%j, %i] : ${M}
  } }`;
  const text = `func.func @f(%A: ${M}, %B: ${M}, %C: ${M}) { ${sweep("%B")}\n${sweep("%C")}\nreturn }`;
  const flag = "-affine-loop-optimize=fuse=force";
  t.regex(explained(text, flag), /are those before these steps: fuse/);
  const file = join(temporaryFolder(t), "page.html");
  explained(text, flag, "--html", file);
  t.is(readFileSync(file, "utf8").match(/<figcaption>Chosen /), null);
});

slow("a long sum in iter_args is not said to be too short for tiles", (t) => {
  const text = explained(SOLVE, "-affine-loop-optimize=reductions=0");
  t.regex(text, /tile not taken: the statement at line 5 stores nothing/);
});
