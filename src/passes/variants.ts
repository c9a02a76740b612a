/** Tries the enabling steps that the rules offer, judges what each makes of a nest, and keeps the best. */
import type { Tuple, Value } from "../datalog/values.js";
import type { Op } from "../ir/ir.js";
import type { Edited } from "../edits/storage/editor.js";
import type { Decision, TierCost } from "../select/decide.js";
import type { Analysis, NestModel } from "./analysis.js";
import { opsOf, stepped, type Change } from "./change.js";
import { failureFacts, type Failure } from "./failures.js";
import type { Scheduler, Solution } from "./scheduler.js";
import { STEPS, type Ask, type Offer, type Step } from "./steps.js";
import { modelOf } from "./models.js";

export interface Applied {
  readonly step: Step;
  readonly offer: Offer;
  /** The nest that it was offered for. */
  readonly offeredIn: NestModel;
}

interface Taken extends Applied {
  readonly change: Change;
}

export interface Variant extends Edited {
  readonly applied: readonly Taken[];
  readonly model: NestModel;
  readonly solution: Solution;
}

export interface Attempt extends Applied {
  readonly variant: Variant;
  /** False if it may only be the start of another. */
  readonly finished: boolean;
}

export interface Search {
  readonly source: Variant;
  readonly best: Variant;
  readonly tried: readonly Attempt[];
  /** The inputs of rules/enable/agenda.dl. Absent if no step was worth trying. */
  readonly searchFacts?: Decision;
}

export type Challenge = Readonly<Record<"source" | "holder" | "challenger", Variant>>;

/** `failures` are the decisions that could not be generated, each with the steps of its variant. */
export function searchVariants(
  loop: Op,
  functionName: string,
  analysis: Analysis,
  scheduler: Scheduler,
  failures: readonly Failure[] = [],
): Search {
  function variantOf(edited: Edited, applied: readonly Taken[]): Variant {
    const steps = applied.map(({ step }) => step.name);
    const lineage = { analysis, functionName, loop, edited, steps, fine: applied.some(({ step }) => step.refines) };
    const model = modelOf(lineage, { more: [failureFacts(failures, steps)] });
    return { ...edited, applied, model, solution: scheduler.schedule(model) };
  }

  function take(base: Variant, step: Step, offer: Offer): Variant | undefined {
    const edited = stepped(base.model, offer.edit, (relation) => scheduler.ask(base.model, {}, relation));
    if ("kind" in edited) return undefined;
    const change = { model: base.model, edits: [offer.edit], ops: opsOf(edited) };
    const whole = {
      before: [...base.before, ...edited.before],
      root: edited.root,
      after: [...edited.after, ...base.after],
    };
    const variant = variantOf(whole, [...base.applied, { step, offer, offeredIn: base.model, change }]);
    return costsOf(variant) ? variant : undefined;
  }

  const source = variantOf({ before: [], root: loop, after: [] }, []);
  const wanted = new Map<Variant, readonly Value[]>();
  const worthTrying = (base: Variant): readonly Value[] => {
    if (!wanted.has(base)) wanted.set(base, scheduler.conclude(base.model, base.solution, "worth_trying").flat());
    return wanted.get(base) ?? [];
  };
  if (!costsOf(source) || worthTrying(source).length === 0) return { source, best: source, tried: [] };
  const most = scheduler.limit(source.model, "most_variants");
  const tried: Attempt[] = [];
  const variants = [source];
  const [rounds, made]: Tuple[][] = [[], []];
  const searchFacts = (): Decision => ({ search_round: [...rounds], made_variant: [...made] });
  let best = source;
  for (const [round, step] of stepsInOrder(source.model, scheduler).entries()) {
    rounds.push([round, step.name, variants.indexOf(best)]);
    const bases = scheduler.ask(source.model, searchFacts(), "extended").filter((row) => row[0] === round);
    for (const [, , number] of bases.sort((a, b) => Number(a[3]) - Number(b[3]))) {
      const base = variants.at(Number(number));
      if (!base || !worthTrying(base).includes(step.name)) continue;
      const ask: Ask = (relation) => scheduler.ask(base.model, {}, relation);
      const rows = ask(step.relation);
      for (const offer of rows.length > 0 ? step.offers(rows, base.model, ask) : []) {
        const variant = tried.length < most ? take(base, step, offer) : undefined;
        if (!variant) continue;
        const finished = isFinished(variant, scheduler);
        tried.push({ step, offer, offeredIn: base.model, variant, finished });
        made.push([variants.push(variant) - 1, number, round]);
        if (finished && contest({ source, holder: best, challenger: variant }, "wins", scheduler).length > 0)
          best = variant;
      }
    }
  }
  return { source, best, tried, searchFacts: searchFacts() };
}

export function stepsInOrder(model: NestModel, scheduler: Scheduler): Step[] {
  const order = scheduler.ask(model, {}, "step_order").toSorted(([a], [b]) => Number(a) - Number(b));
  return order.flatMap(([, name]) => STEPS.filter((step) => step.name === name));
}

function costsOf({ solution }: Variant): readonly TierCost[] | undefined {
  return "costs" in solution ? solution.costs : undefined;
}

function isFinished({ model }: Variant, scheduler: Scheduler): boolean {
  return scheduler.ask(model, {}, "finished").length > 0;
}

/** The rows of a relation of rules/enable/keeping.dl, for one challenge. */
export function contest(challenge: Challenge, relation: string, scheduler: Scheduler): readonly Tuple[] {
  return scheduler.ask(challenge.source.model, challengeFacts(challenge), relation);
}

export function challengeFacts(challenge: Challenge): Decision {
  const variants = Object.entries(challenge);
  const tiers = [...new Set(variants.flatMap(([, variant]) => costsOf(variant)?.map(({ tier }) => tier) ?? []))];
  return {
    variant_cost: variants.flatMap(([name, variant]) =>
      tiers.map((tier) => {
        const { best = 0, untouched = 0 } = costsOf(variant)?.find((each) => each.tier === tier) ?? {};
        return [name, tier, best, untouched];
      }),
    ),
    variant_step: variants.flatMap(([name, { applied }]) => applied.map(({ step }) => [name, step.name])),
  };
}
