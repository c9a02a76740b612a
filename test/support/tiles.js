/** Asks the rules about one register tile, as a script does. */
import { blockFacts } from "#dist/facts/blocks.js";
import { stepFacts } from "#dist/facts/steps.js";
import { read } from "#dist/ir/read.js";
import { Analysis } from "#dist/passes/analysis.js";
import { rewriteNests } from "#dist/passes/nests.js";

/** The rules with the facts of the first nest, and more. */
export function nestDatabase(rules, text, facts) {
  const { module, source } = read({ name: "input.mlir", text });
  const analysis = new Analysis(rules, module, source);
  let model;
  rewriteNests(module, (loop, name) => {
    model ??= analysis.model(analysis.nestAt(loop), name, (entities) => [
      stepFacts(entities, { before: [], root: loop, after: [], steps: [] }),
      blockFacts(entities),
      analysis.surroundingsOf(loop, entities),
    ]);
    return [loop];
  });
  return model.database.extend({ facts });
}

/** The facts that ask for the tile "T", of 4 by 4. `depths` gives the loop, or the loops, of each role. */
export function asking(depths, statements = ["S0"]) {
  const roles = Object.entries(depths).flatMap(([role, loops]) => [loops].flat().map((depth) => [role, depth]));
  return {
    asked_statement: statements.map((statement) => ["T", statement]),
    asked_role: statements.flatMap((statement) => roles.map(([role, depth]) => ["T", role, `${statement}.L${depth}`])),
    asked_size: Object.keys(depths).flatMap((role) => (role === "stream" ? [] : [["T", role, 4]])),
  };
}

/** The rows of a relation for one plan, each as the text of its other columns. */
export const about = (database, relation, plan) =>
  database
    .rows(relation)
    .flatMap(([first, ...rest]) => (first === plan ? rest.join() : []))
    .sort();
