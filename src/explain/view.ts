/** A nest of an account, under one decision. */
import type { Account } from "../passes/account.js";
import type { Study } from "../passes/analysis.js";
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
    readonly account: Account,
    study: Study,
    names: Names,
    decision: Decision,
  ) {
    super(study, names, decision);
  }

  /** Under the decision that the output shows. */
  static of(account: Account, source: Source): View {
    const study = account.study();
    return new View(account, study, new Names(study, source), account.rewritten ? decisionIn(account.judgement) : {});
  }

  /** Under what another stage has decided, and in that stage's rules. */
  static ofStage(account: Account, stage: StageResult, source: Source): View {
    const own = stage.study();
    const study = { ...own, database: inStage(own.database, subjectsOf(stage)) };
    return new View(account, study, new Names(study, source), stage.facts);
  }

  get placements(): readonly Placement[] {
    return (this.placed ??= placementsOf(this.study.nest, this.decision));
  }

  under(decision: Decision): View {
    return new View(this.account, this.study, this.names, decision);
  }

  /** With further inputs. */
  with(facts: Decision): View {
    return new View(
      this.account,
      { ...this.study, database: this.study.database.extend({ facts }) },
      this.names,
      this.decision,
    );
  }

  /** The nest as the source has it, before any enabling step. */
  asWritten(source: Source): View {
    const study = this.account.variant?.source;
    if (study) return new View(this.account, study, new Names(study, source), {});
    return isEmpty(this.decision) ? this : this.under({});
  }

  /** The enabling steps that lead to this nest, and those that the decision relies on. */
  steps(): string[] {
    const { variant } = this.account;
    const enabling = variant && variant.source !== this.study ? variant.steps : [];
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
