/** What the rows that the solver chose mean for a nest's schedule. */
import { refTo } from "../edits/chain.js";
import type { TreeEdit } from "../edits/edit.js";
import { loopAt } from "../facts/entities.js";
import type { Nest, Placement } from "../region/nest.js";
import type { Decision } from "../select/decide.js";
import type { NestModel } from "./analysis.js";
import { arrangement } from "./arrange.js";
import { planOf, type Plan } from "./blocks.js";
import { edited, orUnsupported, type Fault } from "./carry-out.js";
import { changeOf, type Change } from "./change.js";
import type { Solution, NestStage } from "./scheduler.js";
import { reorder } from "./placements.js";

export const ORDER: NestStage = {
  choices: ["swapped", "cut", "chosen_plan", "forked"],
  violation: "violation",
  charge: "charge",
  refusal: "refusal",
};

/** The same problem, with the costs that variants of a nest are compared by. */
export const COMPARED: NestStage = { ...ORDER, totals: { except: "steering" } };

export function decisionIn(solution: Solution | undefined): Decision {
  if (solution?.kind === "given") return solution.facts;
  return solution?.kind === "optimal" || solution?.kind === "capped" ? solution.decision : {};
}

export function placementsOf(nest: Nest, { swapped = [], cut = [] }: Decision): Placement[] {
  return reorder(nest, {
    swapped: swapped.map(([outer, inner]) => ({ outer: loopAt(outer), inner: loopAt(inner) })),
    cuts: cut.map(([loop]) => loopAt(loop)),
  });
}

/** What takes the nest's place under a decision that is not empty, or why nothing does. */
export function changeFor(model: NestModel, decision: Decision): Change | Fault {
  const edits = orUnsupported(() => editsOf(model, decision));
  return "kind" in edits ? edits : changeOf(model, edits);
}

/** The decision as edits: order and distribution, then tiles, then threads. */
function editsOf(model: NestModel, decision: Decision): TreeEdit[] {
  const { nest } = model;
  const { chosen_plan: chosen = [], forked = [] } = decision;
  const placements = placementsOf(nest, decision);
  const decided = chosen.length > 0 ? model.database.extend({ facts: decision }) : model.database;
  const plans = chosen
    .map(([id]) => planOf(id, model, decided, placements))
    .sort((a, b) => a.statements[0] - b.statements[0]);
  const edits = [
    ...arrangement(edited(model, []), plans.reduce(withWholeBand, placements)),
    ...plans.flatMap((plan) => plan.edits),
  ];
  if (plans.some(({ statements }) => statements.length > 1))
    edits.push(...arrangement(edited(model, edits), placements));
  const forks = forked.map(([id]): TreeEdit => {
    const { statement, depth } = loopAt(id);
    const owner = nest.statements[statement];
    return { kind: "parallel", loops: [refTo(nest, owner.loops[depth], owner)] };
  });
  return [...edits, ...forks];
}

/** The statements of a plan share its loops until they are tiled. Only the loops within a tile are then distributed. */
function withWholeBand(placements: readonly Placement[], { statements: [first, ...others] }: Plan): Placement[] {
  const { loops } = placements[first];
  return placements.map((placement, at) =>
    others.includes(at) ? { ...placement, loops, shared: loops.length } : placement,
  );
}
