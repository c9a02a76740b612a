/** A nest of a history, under one decision. */
import type { NestHistory } from "../passes/history.js";
import type { NestModel } from "../passes/analysis.js";
import { decisionIn, placementsOf } from "../passes/decision.js";
import { inStage, subjectsOf, type StageResult } from "../passes/stages.js";
import type { Placement } from "../region/nest.js";
import { isEmpty, type Decision } from "../select/decide.js";
import type { Source } from "../source.js";
import { Names } from "../passes/names.js";
import { Rows } from "./rows.js";

export class View extends Rows {
  private placed?: readonly Placement[];

  constructor(
    readonly history: NestHistory,
    model: NestModel,
    names: Names,
    decision: Decision,
  ) {
    super(model, names, decision);
  }

  /** Under the decision that the output shows. */
  static of(history: NestHistory, source: Source): View {
    const model = history.model();
    return new View(history, model, new Names(model, source), history.rewritten ? decisionIn(history.solution) : {});
  }

  /** Under what another stage has decided, and in that stage's rules. */
  static ofStage(history: NestHistory, stage: StageResult, source: Source): View {
    const own = stage.model();
    const model = { ...own, database: inStage(own.database, subjectsOf(stage)) };
    return new View(history, model, new Names(model, source), stage.facts);
  }

  get placements(): readonly Placement[] {
    return (this.placed ??= placementsOf(this.model.nest, this.decision));
  }

  under(decision: Decision): View {
    return new View(this.history, this.model, this.names, decision);
  }

  /** With further inputs. */
  with(facts: Decision): View {
    return new View(
      this.history,
      { ...this.model, database: this.model.database.extend({ facts }) },
      this.names,
      this.decision,
    );
  }

  /** The nest as the source has it, before any enabling step. */
  asWritten(source: Source): View {
    const model = this.history.variant?.source;
    if (model) return new View(this.history, model, new Names(model, source), {});
    return isEmpty(this.decision) ? this : this.under({});
  }

  /** The enabling steps that lead to this nest, and those that the decision relies on. */
  steps(): string[] {
    const { variant } = this.history;
    const enabling = variant && variant.source !== this.model ? variant.steps : [];
    const later = this.match("taken_step", _, _).map(([step]) => String(step));
    // What holds under any decision, as that subscripts have rows, tells none apart.
    const always =
      later.length > 0
        ? this.under({})
            .match("taken_step", _, _)
            .map(([step]) => step)
        : [];
    return [...new Set([...enabling, ...later.filter((step) => !always.includes(step))])];
  }
}

/** In a pattern, any value. */
export const _ = undefined;
