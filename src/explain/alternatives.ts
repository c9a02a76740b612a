/** Decisions other than the chosen one. Each is the solver's answer to the same problem, put a little differently. */
import { FALSE, type Formula } from "../datalog/circuit.js";
import type { Tuple, Value } from "../datalog/values.js";
import { loopAt } from "../facts/entities.js";
import { ORDER } from "../passes/decision.js";
import { decisionOf, groundStage, type Decision, type Grounded } from "../select/decide.js";
import { minimize, type Problem } from "../select/minimize.js";
import type { View } from "./view.js";

/** `outer` stands outside `inner` in the source, and is to be `swapped` with it or not. */
export interface Demand {
  readonly outer: string;
  readonly inner: string;
  readonly swapped: boolean;
}

/** The built-in terms start in the next. */
export const LAST_OWN_TIER = 0;

export class Alternatives {
  private readonly grounded: Grounded;

  constructor(private readonly view: View) {
    this.grounded = groundStage(view.model.database, ORDER);
  }

  /** The cheapest legal decision that orders the loops of a statement otherwise than the view's does. */
  runnerUp(statement: number): Decision | undefined {
    const { grounding, problem } = this.grounded;
    const same = this.choices("swapped")
      .filter(({ tuple }) => loopAt(tuple[0]).statement === statement)
      .map(({ tuple, when }) => (this.view.holds("swapped", ...tuple) ? when : -when));
    return this.solve({ forbidden: [...problem.forbidden, grounding.circuit.and(same)] });
  }

  /**
   * For each legal order of the loops of a statement, the cheapest decision that has it, with no blocks and no threads.
   * The cheapest comes first.
   */
  *ranked(statement: number): Generator<Decision> {
    const { grounding, problem } = this.grounded;
    const swaps = this.choices("swapped").filter(({ tuple }) => loopAt(tuple[0]).statement === statement);
    const stages = [...this.choices("chosen_plan"), ...this.choices("forked")];
    const forbidden = [...problem.forbidden, ...stages.map(({ when }) => when)];
    for (;;) {
      const outcome = minimize({ ...problem, forbidden });
      if (!("chosen" in outcome)) return;
      yield decisionOf(grounding, ORDER, outcome.chosen);
      if (swaps.length === 0) return;
      forbidden.push(grounding.circuit.and(swaps.map(({ when }) => (outcome.chosen.has(when) ? when : -when))));
    }
  }

  /** The cheapest legal decision if the tiers that are left to the user did not count. Nothing, if they are empty. */
  withoutOwnTiers(): Decision | undefined {
    const { charges } = this.grounded.problem;
    const rest = charges.filter(({ tier }) => tier > LAST_OWN_TIER);
    return rest.length < charges.length && rest.length > 0 ? this.solve({ charges: rest }) : undefined;
  }

  uncut(): Decision | undefined {
    return this.solve({
      forbidden: [...this.grounded.problem.forbidden, ...this.choices("cut").map(({ when }) => when)],
    });
  }

  /** The cheapest decision, legal or not. Nothing, if the rules do not say which decisions are programs at all. */
  unconstrained(): Decision | undefined {
    return this.view.declares("ill_formed") ? this.lenient([], Number.MAX_SAFE_INTEGER) : undefined;
  }

  /** The decision that meets the demands with the fewest violations. */
  completed(demands: readonly Demand[]): Decision | undefined {
    const unmet = demands.map(({ outer, inner, swapped }) => {
      const when = this.choices("swapped").find(({ tuple }) => tuple[0] === outer && tuple[1] === inner)?.when ?? FALSE;
      return swapped ? -when : when;
    });
    return this.lenient(unmet, Number.MIN_SAFE_INTEGER);
  }

  /** The decision with the fewest violations in which each relation has a row for one of its loops. */
  granting(wishes: readonly { readonly relation: string; readonly loops: readonly Value[] }[]): Decision | undefined {
    const { grounding } = this.grounded;
    const unmet = wishes.map(({ relation, loops }) =>
      grounding.circuit.and(
        grounding.rows(relation).flatMap(({ tuple, when }) => (loops.includes(tuple[0]) ? -when : [])),
      ),
    );
    return this.lenient(unmet, Number.MIN_SAFE_INTEGER);
  }

  /** Violations are charged in `tier`, and not forbidden, unless they leave no program to speak of. */
  private lenient(forbidden: readonly Formula[], tier: number): Decision | undefined {
    const { grounding, problem } = this.grounded;
    const violations = grounding.rows(ORDER.violation);
    const illFormed = ({ tuple }: { tuple: Tuple }): boolean => this.view.holds("ill_formed", tuple[0]);
    const tolerated = violations.filter((row) => !illFormed(row)).map(({ when }) => ({ when, tier, amount: 1n }));
    return this.solve({
      forbidden: [...forbidden, ...violations.filter(illFormed).map(({ when }) => when)],
      charges: [...problem.charges, ...tolerated],
    });
  }

  private choices(name: string): Grounded["grounding"]["choices"] {
    return this.grounded.grounding.choices.filter(({ relation }) => relation === name);
  }

  private solve(changes: Partial<Problem>): Decision | undefined {
    const outcome = minimize({ ...this.grounded.problem, ...changes });
    return "chosen" in outcome ? decisionOf(this.grounded.grounding, ORDER, outcome.chosen) : undefined;
  }
}
