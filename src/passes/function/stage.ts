/** Edits each function as a whole, before its nests are judged one by one. rules/function/agenda.dl gives the order. */
import type { Tuple } from "../../datalog/values.js";
import { withinLimit } from "../../datalog/work.js";
import type { Op } from "../../ir/ir.js";
import { replaceInside, symbolDefinedBy } from "../../ir/ops.js";
import { Analysis } from "../analysis.js";
import type { NestHistory } from "../history.js";
import type { Pass, PassContext } from "../pass.js";
import { isSteered } from "../stages.js";
import { definitionOf, isFunctionEditKind, subjectsIn, type FunctionEdit } from "./edits.js";
import { fusionFor, withChange, type Fusion } from "./fuse.js";
import { notesOn, withNotes, type Note } from "./notes.js";
import { objectionTo, outcomeOf, savingOf, type Outcome } from "./outcomes.js";
import { asked, considering, surveyFunction, type FunctionSurvey, type Subject } from "./survey.js";

export function editingFunctionsFirst(pass: Pass): Pass {
  return (module, context) => {
    const { rules, source } = context;
    const agenda = rules.program.declarations.has("function_agenda") ? rules.rows("function_agenda") : [];
    if (agenda.length === 0 || context.keepsStatements) return pass(module, context);
    const analysis = new Analysis(rules, module, source);
    const editor = new FunctionEditor(
      analysis,
      context,
      agenda.toSorted(([a], [b]) => Number(a) - Number(b)),
    );
    const inModule = (op: Op): Op =>
      op.name === "func.func"
        ? editor.edit(op)
        : op.name === "builtin.module"
          ? replaceInside(op, (inner) => [inModule(inner)])
          : op;
    const edited = inModule(module);
    if (edited !== module) context.recordEdited?.(edited);
    if (editor.notes.length === 0) return pass(edited, context);

    const histories: NestHistory[] = [];
    const done = pass(edited, { ...context, record: (history) => histories.push(history) });
    for (const history of withNotes(histories, editor.notes, module, analysis, context)) context.record(history);
    return done;
  };
}

type Facts = Readonly<Record<string, readonly Tuple[]>>;

class FunctionEditor {
  readonly notes: Note[] = [];
  /** A violation or a charge of the user's reads what these edits do. */
  private readonly isSteered: boolean;

  constructor(
    private readonly analysis: Analysis,
    private readonly context: PassContext,
    private readonly agenda: readonly Tuple[],
  ) {
    this.isSteered = OUTCOMES.some((relation) => isSteered(context.rules.program, relation));
  }

  edit(func: Op): Op {
    if (this.context.isClaimed?.(func)) return func;
    const name = symbolDefinedBy(func) ?? "";
    let edited = func;
    let survey: FunctionSurvey | undefined;
    for (const [position, kind, rounds] of this.agenda) {
      let facts: Facts = { agenda_position: [[position]] };
      for (let round = 0; round < Number(rounds); round++) {
        // A function that is past the work limit of one edit's rules may still get the others.
        const given = (survey ??= surveyFunction(edited, name, this.analysis, this.context.isClaimed));
        const made = withinLimit(() => this.round(given, String(kind), facts));
        if (!made) break;
        [edited, survey] = [made.func, undefined];
        facts = { ...facts, later_round: [[]], reconsidered: made.again };
      }
    }
    return edited;
  }

  /** Nothing, if no such edit is made. The rules are asked again for as long as one that they choose fails. */
  private round(given: FunctionSurvey, kind: string, facts: Facts): { func: Op; again: readonly Tuple[] } | undefined {
    const survey = considering(given, kind, facts);
    const subjects = subjectsIn(survey);
    const fusions = new Map<number, Fusion>();
    const failures = subjects.flatMap(({ place, other }) => {
      const made = isFunctionEditKind(kind) ? undefined : this.fusionAt(survey, place);
      if (typeof made === "object") fusions.set(place, made);
      const reason = typeof made === "string" ? made : this.objection(survey, place, () => outcomeAt(place));
      return reason === undefined ? [] : [[kind, place, other, reason]];
    });
    function outcomeAt(place: number): Outcome | undefined {
      return isFunctionEditKind(kind) ? outcomeOf(survey, kind, place) : fusions.get(place)?.outcome;
    }
    if (failures.length > 0)
      return this.round(given, kind, { ...facts, failed_edit: [...(facts.failed_edit ?? []), ...failures] });

    if (this.context.explains) this.notes.push(...notesOn(survey, outcomeAt));
    if (subjects.length === 0) return undefined;
    const func = isFunctionEditKind(kind) ? this.make(survey, { kind, subjects }) : this.fuse(given, subjects, fusions);
    return { func, again: survey.database.rows("reconsider") };
  }

  private fuse(given: FunctionSurvey, subjects: readonly Subject[], fusions: ReadonlyMap<number, Fusion>): Op {
    const moves = subjects.filter(({ place }) => fusions.get(place)?.needsMove);
    const moved =
      moves.length > 0
        ? this.make(asked(given, { kind: "move", subjects: moves }), { kind: "move", subjects: moves })
        : given.sites.func;
    return [...fusions.values()]
      .flatMap(({ changes }) => changes)
      .reduce((func, change) => {
        this.context.recordFunctionEdit?.({ func, change });
        return withChange(func, change);
      }, moved);
  }

  private make(survey: FunctionSurvey, edit: FunctionEdit): Op {
    this.context.recordFunctionEdit?.({ func: survey.sites.func, sites: survey.sites, edit });
    return definitionOf(edit.kind).apply(survey, edit.subjects);
  }

  private fusionAt(survey: FunctionSurvey, place: number): Fusion | string {
    const [row] = survey.database.match("fusion", [place, ...Array<undefined>(6)]);
    return fusionFor(survey, row);
  }

  private objection(survey: FunctionSurvey, place: number, outcome: () => Outcome | undefined): string | undefined {
    const found = this.isSteered ? outcome() : undefined;
    return found && objectionTo(found, savingOf(survey, place));
  }
}

const OUTCOMES = ["made_fused", "made_inlined", "made_contracted"];
