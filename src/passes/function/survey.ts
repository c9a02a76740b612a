/** A function with its facts, as one round of edits reads it. */
import type { Database, Layer } from "../../datalog/database.js";
import type { MayShare } from "../../edits/function/forward.js";
import { arithmeticFunctors } from "../../facts/function/arithmetic.js";
import { geometryFunctors } from "../../facts/function/geometry.js";
import { BufferIds } from "../../facts/function/ids.js";
import { placeFacts } from "../../facts/function/places.js";
import { versionFunctors } from "../../facts/function/versions.js";
import type { Op } from "../../ir/ir.js";
import { originalOf } from "../../ir/ops.js";
import { Sites } from "../../region/function/sites.js";
import type { Analysis } from "../analysis.js";

/** A row of `function_edit`, without its kind. */
export interface Subject {
  readonly place: number;
  readonly other: number;
}

export interface FunctionSurvey {
  readonly analysis: Analysis;
  readonly functionName: string;
  readonly sites: Sites;
  readonly ids: BufferIds;
  readonly database: Database;
  readonly mayShare: MayShare;
}

/** No edit touches an op that `isClaimed`. */
export function surveyFunction(
  func: Op,
  functionName: string,
  analysis: Analysis,
  isClaimed?: (op: Op) => boolean,
): FunctionSurvey {
  const sites = new Sites(func, analysis.isPure);
  const ids = new BufferIds(sites, analysis.idOf);
  const { facts, functors } = placeFacts(sites, ids, analysis.source);
  const claimed = isClaimed ? sites.all.filter(({ op }) => isClaimed(op)).map(({ number }) => [number]) : [];
  const database = analysis.database.extend({
    facts: { ...facts, claimed_at: claimed },
    functors: {
      ...functors,
      ...geometryFunctors(sites, ids),
      ...arithmeticFunctors(sites),
      ...versionFunctors(sites, ids),
    },
  });

  // An edit may ask about copies that it has just made.
  const byOriginal = new Map([...ids.values].map(([id, value]) => [originalOf(value), id]));
  const answers = new Map<string, boolean>();
  const mayShare: MayShare = (a, b) => {
    const pair = [a, b].map((buffer) => ids.known(buffer) ?? byOriginal.get(originalOf(buffer)));
    const [first, second] = pair;
    if (first === undefined || second === undefined || (a !== b && first === second)) return true;
    if (!answers.has(pair.join()))
      answers.set(
        pair.join(),
        database.extend({ facts: { asked_pair: [[first, second]] } }).rows("may_share").length > 0,
      );
    return answers.get(pair.join()) ?? true;
  };
  return { analysis, functionName, sites, ids, database, mayShare };
}

/** The survey, with the rules asked about one kind of edit. */
export function considering(survey: FunctionSurvey, edit: string, facts: Layer["facts"]): FunctionSurvey {
  return { ...survey, database: survey.database.extend({ facts: { considered_edit: [[edit]], ...facts } }) };
}

/** The survey, with the rules asked about exactly this edit. */
export function asked(
  survey: FunctionSurvey,
  { kind, subjects }: { readonly kind: string; readonly subjects: readonly Subject[] },
): FunctionSurvey {
  return considering(survey, kind, { asked_edit: subjects.map(({ place, other }) => [kind, place, other]) });
}
