import { prove } from "#dist/datalog/prove.js";
import { explain } from "#dist/explain/explain.js";
import { renderText } from "#dist/explain/text.js";
import { View } from "#dist/explain/view.js";
import { allDecisions, compareCosts, conflicts, evaluate } from "../support/decisions.js";
import { only, randomProgram, render } from "../support/generator.js";
import { permutations, models } from "../support/kernel.js";
import { proofChecker } from "../support/proofs.js";
import { enough, long, scaled, slow } from "../support/suites.js";
import { accounted, chainsExplained, chainsIn } from "./support.js";

const programs = (count, features) => Array.from({ length: count }, (_, seed) => render(randomProgram(seed, features)));

long("the explained order is the one in the output, and the text shows no id", (t) => {
  for (const { text } of programs(scaled(80))) {
    const { source, histories, output } = accounted(text);
    const nests = histories.map((history) => explain(history, source));
    t.deepEqual(chainsExplained(nests), chainsIn(output), text);
    t.notRegex(renderText(nests, "input.mlir"), /\bS\d+\b|undefined|NaN/, text);
  }
});

slow("the chosen order and the runner-up cost what enumeration finds", (t) => {
  let runnersUp = 0;
  for (const { text } of programs(25, only("imperfect", "ssaFlow"))) {
    const { source, histories } = accounted(text);
    for (const history of histories.filter(({ solution }) => solution?.kind === "optimal")) {
      const { nest, database } = history.model();
      const all = allDecisions(nest, 60).map((each) => ({ ...each, ...evaluate(database, each.decision) }));
      if (all.length === 0) continue;
      const { chosen, runnerUp, blocked, statements } = explain(history, source);
      const deepest = statements.findIndex(({ loops }) => loops.length === history.decision.loops.length);
      const orderOf = ({ placements }) => placements[deepest].loops.map(({ value }) => value.name).join();
      const chosenOrder = chosen.orders[deepest].map((name) => name.split("@")[0]).join();
      const least = (some) => some.map(({ cost }) => cost).sort(compareCosts)[0];
      const costOf = (candidate) =>
        candidate &&
        all[0].cost.map((_, tier) => BigInt(candidate.tiers.find((each) => each.tier === tier)?.cost ?? 0));
      const legal = all.filter((each) => each.legal);
      t.deepEqual(costOf(chosen), least(legal), text);
      t.deepEqual(costOf(runnerUp), least(legal.filter((each) => orderOf(each) !== chosenOrder)), text);
      t.deepEqual(costOf(blocked ?? chosen), least(all), text);
      if (runnerUp) runnersUp++;
    }
  }
  t.true(runnersUp > 3, `only ${runnersUp} had a runner-up`);
});

long("execution confirms each pair of iterations that --why-not gives", (t) => {
  let confirmed = 0;
  for (const { text, call } of programs(scaled(40), only("imperfect", "coupled", "steps", "divisions", "triangular"))) {
    const { source, histories } = accounted(text);
    const [model] = models(text);
    const { loops } = histories[0].decision;
    if (loops.length < 2 || loops.length > 3) continue;
    const pairs = conflicts(model, call);
    for (const order of permutations(loops)) {
      const { whyNot, accesses } = explain(histories[0], source, order);
      const isAt = (touch, { line }, iteration) =>
        accesses[touch.access].line === line && touch.at.join() === Object.values(iteration).join();
      for (const { reason, dependence, witness } of whyNot.violations) {
        if (reason === "reverses a dependence") t.truthy(witness, text);
        if (!witness?.element) continue;
        const { first, second } = witness;
        const pair = pairs.find(([a, b]) => isAt(a, dependence.from, first) && isAt(b, dependence.to, second));
        t.truthy(pair, `${JSON.stringify(witness)}\n${text}`);
        confirmed++;
        if (pair[0].statement !== pair[1].statement) continue;
        const deciding = whyNot.orders[pair[0].statement].find((loop) => first[loop] !== second[loop]);
        t.true(second[deciding] < first[deciding], text);
      }
    }
  }
  t.true(confirmed > enough(20), `only ${confirmed} pairs`);
});

slow("each step of each proof about a nest follows from its rule", (t) => {
  const kinds = new Set();
  for (const { text } of programs(4, { imperfect: true })) {
    const { source, histories } = accounted(text);
    const { database } = View.of(histories[0], source);
    const check = proofChecker(database);
    for (const [name, { columns }] of database.program.declarations) {
      const row = database.rows(name).at(-1) ?? columns.map(() => undefined);
      for (const kind of Object.keys(check(prove(database, name, row)))) kinds.add(kind);
    }
  }
  for (const kind of ["input", "derived", "absent", "failed", "aggregate", "member", "call"])
    t.true(kinds.has(kind), kind);
});
