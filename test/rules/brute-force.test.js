import { accessId } from "#dist/facts/entities.js";
import { ORDER } from "#dist/passes/decision.js";
import { commonDepth } from "#dist/region/nest.js";
import { decide } from "#dist/select/decide.js";
import { allDecisions, compareCosts, conflicts, evaluate, keepsOrder } from "../support/decisions.js";
import { only, randomProgram, render } from "../support/generator.js";
import { models } from "../support/kernel.js";
import { enough, long, scaled } from "../support/suites.js";

/** With constant bounds and affine subscripts, one run shows every dependence that there is. */
const EXACT = ["imperfect", "steps", "negativeBounds", "coupled", "linearized", "divisions", "apply", "triangular"];

function* nests(count) {
  for (let seed = 0; seed < count; seed++) {
    const { text, call } = render(
      randomProgram(seed, only(...EXACT.filter((_, bit) => ((seed * 37) % 256) & (1 << bit)))),
    );
    if (call.args.length > 0) continue;
    for (const model of models(text)) yield { model, call, text };
  }
}

long("the dependences are exactly those that execution shows", (t) => {
  let seen = 0;
  for (const { model, call, text } of nests(scaled(200))) {
    const { statements } = model.nest;
    const executed = conflicts(model, call).map(([first, later]) => {
      const depth = commonDepth(statements[first.statement].loops, statements[later.statement].loops);
      const signs = first.at.slice(0, depth).map((value, at) => "<=>"[Math.sign(value - later.at[at]) + 1]);
      return `${accessId(first.access)} ${accessId(later.access)} ${signs.join("")}`;
    });
    const derived = model.database.rows("dependence").flatMap(([dependence, from, to]) => {
      const signs = model.database.match("direction", [dependence, undefined, undefined]);
      const loops = [...new Set(signs.map(([, loop]) => loop))].sort();
      const vectors = loops.reduce(
        (prefixes, loop) =>
          prefixes.flatMap((prefix) => signs.flatMap((row) => (row[1] === loop ? prefix + row[2] : []))),
        [""],
      );
      return vectors.map((vector) => `${from} ${to} ${vector}`);
    });
    t.deepEqual([...new Set(derived)].sort(), [...new Set(executed)].sort(), text);
    seen += derived.length;
  }
  t.true(seen > enough(1000));
});

long("a decision is legal exactly when it keeps every two conflicting accesses in order", (t) => {
  const counts = { true: 0, false: 0 };
  for (const { model, call, text } of nests(scaled(150))) {
    if (model.nest.flows.length > 0 || model.database.rows("counts_from").length > 0) continue;
    const pairs = conflicts(model, call);
    for (const { placements, decision } of allDecisions(model.nest, 150)) {
      const legal = model.database.extend({ facts: decision }).rows("violation").length === 0;
      t.is(
        legal,
        pairs.every((pair) => keepsOrder(placements, pair)),
        `${JSON.stringify(decision)}\n${text}`,
      );
      counts[legal]++;
    }
  }
  t.true(counts.true > enough(300) && counts.false > enough(300), JSON.stringify(counts));
});

long("the solver's decision costs as little as the best of all legal ones", (t) => {
  let changed = 0;
  for (const { model, text } of nests(scaled(220))) {
    const legal = allDecisions(model.nest, 150)
      .map(({ decision }) => evaluate(model.database, decision))
      .filter((each) => each.legal);
    if (legal.length === 0) continue;
    const { kind, decision, savings } = decide(model.database, ORDER);
    t.is(kind, "optimal");
    t.deepEqual(evaluate(model.database, decision), legal.sort((a, b) => compareCosts(a.cost, b.cost))[0], text);
    if (savings?.length) changed++;
  }
  t.true(changed > enough(20));
});
