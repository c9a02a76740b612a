/**
 * One rule base serves several solves: a nest's own, and stages such as fusion. A stage is known by its subjects, the
 * choices and inputs that only it supplies. Of the relations that all stages add to, it sees the rules that read those.
 */
import type { Database, Layer } from "../datalog/database.js";
import { named, type Conjunction, type Program, type Relation, type Rule } from "../datalog/program.js";
import { readersOf, readsAny } from "../datalog/reading.js";
import type { Decision } from "../select/decide.js";
import type { NestModel } from "./analysis.js";

/** What was decided about a nest outside its own solve. */
export interface StageResult {
  /** As in "fuse". */
  readonly name: string;
  readonly model: () => NestModel;
  /** The rows that were chosen, and any further inputs. */
  readonly facts: Decision;
  /** A goal is put to the stage if it reads one of these relations. By default, they are those of `facts`. */
  readonly subjects?: readonly string[];
  /** If the model holds several nests: the positions of this one's statements. */
  readonly statements?: readonly number[];
  /** What it has done, as inputs about the nest's own loops. A goal that negates or counts its rows reads these. */
  readonly inOwnTerms?: (own: NestModel) => Decision;
}

export const FUSION_CHOICES = ["fuses", "joins", "time_tiled"];

const SOLVED = ["violation", "charge"];
const REPORTED = ["taken_step", "declined_step", "tiled"];

type Rules = ReadonlyMap<Relation, readonly Rule[]>;

export function subjectsOf({ subjects, facts }: StageResult): readonly string[] {
  return subjects ?? Object.keys(facts);
}

/** A nest's own solve leaves out the violations and charges that read fusion's choices and no other. */
export function ownStage(program: Program): Layer {
  const later = readersOf(program, FUSION_CHOICES);
  if (later.size === 0) return { facts: {} };
  const own = readersOf(program, choicesBut(program, FUSION_CHOICES));
  const counts = ({ alternatives }: Rule): boolean =>
    !readsAny(program, alternatives, later) || readsAny(program, alternatives, own);
  return {
    facts: { fusion_steered: isSteered(program, "fuses") ? [[]] : [] },
    rules: narrowed(program, SOLVED, counts),
  };
}

const rulesByStage = new WeakMap<Program, Map<string, Rules>>();

/** The database as the stage with these subjects sees it. The choices of other stages are not on offer there. */
export function inStage(database: Database, subjects: readonly string[]): Database {
  return database.extend({ facts: {}, rules: stageRules(database.program, subjects) });
}

function stageRules(program: Program, subjects: readonly string[]): Rules {
  const known = rulesByStage.get(program) ?? new Map<string, Rules>();
  let rules = known.get(subjects.join());
  if (!rules) {
    const reading = (readers: ReadonlySet<Relation>) => (rule: Rule) => readsAny(program, rule.alternatives, readers);
    rules = new Map([
      ...narrowed(program, SOLVED, reading(readersOf(program, subjects))),
      // What another stage concludes from one of these is that stage's to report.
      ...narrowed(program, REPORTED, reading(readersOf(program, subjects, REPORTED))),
      ...narrowed(program, choicesBut(program, subjects), () => false),
    ]);
    rulesByStage.set(program, known.set(subjects.join(), rules));
  }
  return rules;
}

/** Whether a user's violation or charge reads the relation. */
export function isSteered(program: Program, name: string): boolean {
  const readers = readersOf(program, [name]);
  const rules = SOLVED.flatMap((each) => named(program.relations, each).rules);
  return rules.some(({ rank, alternatives }) => rank > 0 && readsAny(program, alternatives, readers));
}

/** Whether the conditions ask for a row of the stage. `violation` and `charge` alone ask about the nest's own solve. */
export function asksAbout(program: Program, conditions: Conjunction, subjects: readonly string[]): boolean {
  const asking = conditions.filter((each) => each.kind === "atom" && !each.negated && !SOLVED.includes(each.relation));
  return readsAny(program, [asking], readersOf(program, subjects));
}

function choicesBut({ relations }: Program, names: readonly string[]): string[] {
  return [...relations].flatMap(([name, { choice }]) => (choice && !names.includes(name) ? name : []));
}

function narrowed({ relations }: Program, names: readonly string[], counts: (rule: Rule) => boolean): Rules {
  return new Map(names.flatMap((name) => relations.get(name) ?? []).map((each) => [each, each.rules.filter(counts)]));
}
