/** Tries the enabling steps that the rules offer, judges what each makes of a nest, and keeps the best. */
import type { Tuple } from "../datalog/values.js";
import { blockFacts } from "../facts/blocks.js";
import { distanceFunctors } from "../facts/distances.js";
import { stepFacts } from "../facts/steps.js";
import type { Op, Value } from "../ir/ir.js";
import type { Edited } from "../rewrite/steps/edit.js";
import { bodyOf, walk } from "../schedule/ops.js";
import type { TierCost } from "../select/decide.js";
import type { Analysis, Study } from "./analysis.js";
import { decisionIn } from "./decision.js";
import type { Judge, Judgement } from "./judge.js";
import type { StepReport } from "./report.js";
import { STEPS, type Offer, type Step } from "./steps.js";

interface Applied {
  readonly step: Step;
  readonly offer: Offer;
}

export interface Variant extends Edited {
  readonly applied: readonly Applied[];
  readonly study: Study;
  readonly judgement: Judgement;
}

export interface Search {
  readonly source: Variant;
  readonly best: Variant;
  readonly steps: readonly StepReport[];
}

/** Each costs a run of the rules and the solver. See docs/transformations.md. */
const MOST_VARIANTS = 24;

export function searchVariants(loop: Op, functionName: string, analysis: Analysis, judge: Judge): Search {
  const isReadBeyond = (cell: Value): boolean => analysis.isReadBeyond(cell, bodyOf(loop).args[0]);

  function variantOf(edited: Edited, applied: readonly Applied[]): Variant {
    const history = { ...edited, steps: applied.map(({ step }) => step.name), isReadBeyond };
    const nest = analysis.nestAt(
      edited.root,
      applied.some(({ step }) => step.refines),
    );
    const study = analysis.study(nest, functionName, (entities) => [
      stepFacts(entities, history),
      { facts: {}, functors: distanceFunctors(entities) },
      blockFacts(entities, analysis.isPure),
    ]);
    return { ...edited, applied, study, judgement: judge.judge(study) };
  }

  function take(base: Variant, step: Step, offer: Offer): Variant | undefined {
    const edited = offer.edit();
    if (!edited) return undefined;
    const whole = {
      before: [...base.before, ...edited.before],
      root: edited.root,
      after: [...edited.after, ...base.after],
    };
    const variant = variantOf(whole, [...base.applied, { step, offer }]);
    return costsOf(variant) ? variant : undefined;
  }

  const source = variantOf({ before: [], root: loop, after: [] }, []);
  if (!costsOf(source)) return { source, best: source, steps: [] };
  const wanted = new Map<Variant, readonly Tuple[]>();
  const tried: Applied[] = [];
  let [best, prepared] = [source, [] as Variant[]];
  for (const step of STEPS) {
    for (const base of new Set([best, ...prepared])) {
      const { database } = base.study;
      if (!wanted.has(base)) wanted.set(base, judge.ask(base.study, decisionIn(base.judgement), "worth_trying"));
      const rows = wanted.get(base)?.some(([name]) => name === step.name)
        ? judge.ask(base.study, {}, step.relation)
        : [];
      for (const offer of rows.length > 0 ? step.offers(rows, base.study) : []) {
        const variant = tried.length < MOST_VARIANTS ? take(base, step, offer) : undefined;
        if (!variant) continue;
        tried.push({ step, offer });
        if (variant.study.database.rows("unfinished").length === 0 && contest(source, best, variant)) best = variant;
        if (database.match("prepares", [step.name]).length > 0)
          prepared = [...prepared.filter((each) => each !== base), variant];
      }
    }
  }
  return { source, best, steps: reportsOf(source, best, tried) };
}

function costsOf({ judgement }: Variant): readonly TierCost[] | undefined {
  return "costs" in judgement ? judgement.costs : undefined;
}

/** Why the challenger wins, if it does. */
function contest(source: Variant, holder: Variant, challenger: Variant): string | undefined {
  const variants = Object.entries({ source, holder, challenger });
  const tiers = [...new Set(variants.flatMap(([, variant]) => costsOf(variant)?.map(({ tier }) => tier) ?? []))];
  const facts = {
    variant_cost: variants.flatMap(([name, variant]) =>
      tiers.map((tier) => {
        const { best = 0, untouched = 0 } = costsOf(variant)?.find((each) => each.tier === tier) ?? {};
        return [name, tier, best, untouched];
      }),
    ),
    variant_step: variants.flatMap(([name, { applied }]) => applied.map(({ step }) => [name, step.name])),
  };
  return source.study.database.extend({ facts }).rows("wins").at(0)?.[0].toString();
}

function reportsOf(source: Variant, best: Variant, tried: readonly Applied[]): StepReport[] {
  const outcome = best === source ? "" : (contest(source, source, best) ?? "pays");
  const taken = best.applied.map(({ step, offer }): StepReport => {
    const others = best.applied.length > 1 ? ", with the other steps" : "";
    return { step: step.name, taken: true, reason: `${offer.what} ${outcome}${others}` };
  });
  const declined = STEPS.filter(({ name }) => !taken.some(({ step }) => step === name)).flatMap((step) => {
    const whats = [...new Set(tried.filter((each) => each.step === step).map(({ offer }) => offer.what))];
    return whats.length > 0 ? { step: step.name, taken: false, reason: `${whats.join(", or ")} saves too little` } : [];
  });
  return [...taken, ...declined];
}

/** The ops that take the nest's place, without the temporaries that a later step has made needless. */
export function withTemporaries({ before, after }: Variant, ops: readonly Op[]): Op[] {
  const used = new Set<Value>();
  for (const op of [...before, ...ops, ...after]) {
    if (op.name !== "memref.dealloc") walk(op, ({ operands }) => operands.forEach((operand) => used.add(operand)));
  }
  return [
    ...before.filter(({ name, results }) => name !== "memref.alloc" || used.has(results[0])),
    ...ops,
    ...after.filter(({ name, operands }) => name !== "memref.dealloc" || used.has(operands[0])),
  ];
}
