/** The lines of a script that edit a function as a whole, both ways: from names to places, and from places to names. */
import { didYouMean } from "../datalog/nearest.js";
import { withinLimit } from "../datalog/work.js";
import { Unsupported } from "../edits/edit.js";
import { withoutIds } from "../facts/function/ids.js";
import { isAllocation, nameAt } from "../facts/function/places.js";
import type { Op } from "../ir/ir.js";
import { replaceInside, symbolDefinedBy } from "../ir/ops.js";
import type { Analysis } from "../passes/analysis.js";
import { modelLoops } from "../passes/change.js";
import { definitionOf, type FunctionEdit, type FunctionEditKind } from "../passes/function/edits.js";
import { nestAround, outcomeOf } from "../passes/function/outcomes.js";
import { asked, surveyFunction, type FunctionSurvey } from "../passes/function/survey.js";
import { isLoop } from "../region/extract.js";
import { append, isStore, type Site as Place, type Sites } from "../region/function/sites.js";
import { locate, type Source } from "../source.js";
import { Refusal } from "./faults.js";
import { isAt, Misnamed } from "./loops.js";
import { printName } from "./print.js";
import { functionsIn } from "./program.js";
import type { FunctionCommand, Name } from "./syntax.js";
import type { Site } from "./workspace.js";

export function functionLine({ kind, subjects }: FunctionCommand, scope: () => Op, { workspace, line }: Site): void {
  workspace.settle();
  const { given, roster } = functionWith(subjects[0].name, kind, scope(), workspace.analysis);
  const { sites } = given;
  const places = subjects.map(({ name, other, size = 0n }) => ({
    place: roster.placeOf(name),
    other: other ? roster.placeOf(other) : Number(size),
  }));
  const edit = { kind, subjects: places.toSorted((a, b) => a.place - b.place) };
  const survey = asked(given, edit);

  const refuse = (at: number, reason: string): Error => {
    const site = sites.at(places[at].place);
    const root = nestAround(site) ?? sites.usersOf(site.op.results[0]).map(nestAround).find(Boolean);
    const which = subjects.length > 1 ? `for ${printName(subjects[at].name)}, ` : "";
    const fault = { kind: "unsupported", reason: which + reason } as const;
    return root
      ? new Refusal(line, modelLoops(survey, [root]), fault)
      : new Misnamed(subjects[at].name, `'${line.text}' cannot be made: ${fault.reason}`);
  };
  const made = withinLimit(() => survey.database.rows("function_edit"));
  if (!made) throw refuse(0, "the function is past the work limit of the rules");
  const allowed = new Set(made.map(([, place]) => place));
  places.forEach(({ place }, at) => {
    if (places.findIndex((each) => each.place === place) < at)
      throw new Misnamed(subjects[at].name, `${printName(subjects[at].name)} is named twice`);
    if (allowed.has(place)) return;
    const reasons = survey.database
      .match("function_fault", [kind, place, undefined])
      .map(([, , reason]) => withoutIds(reason));
    const { op } = sites.at(place);
    const isOdd = definitionOf(kind).names === "allocation" && !isAllocation(op);
    const otherwise = isOdd
      ? "it has a layout of its own, a memory space, or elements that are no numbers"
      : "the rules do not allow it there";
    throw refuse(at, reasons.sort().at(0) ?? otherwise);
  });

  try {
    const edited = definitionOf(kind).apply(survey, edit.subjects);
    const swap = (op: Op): Op =>
      op === sites.func ? edited : op.name === "func.func" ? op : replaceInside(op, (inner) => [swap(inner)]);
    workspace.module = swap(workspace.module);
    for (const { root, place } of touchedBy(survey, edit)) {
      const outcome = outcomeOf(survey, kind, place);
      const ops = edited.regions.flatMap(({ blocks }) =>
        blocks.flatMap((block) => block.ops.filter(({ span }) => span === root.span)),
      );
      workspace.made.push({
        model: outcome?.model() ?? modelLoops(survey, [root]),
        lines: [line],
        ops,
        facts: outcome?.facts(),
      });
    }
  } catch (error) {
    throw error instanceof Unsupported ? refuse(0, error.message) : error;
  }
}

/** Under no `function` line, the edit is for the one function that has the name. */
function functionWith(
  name: Name,
  kind: FunctionEditKind,
  scope: Op,
  analysis: Analysis,
): { given: FunctionSurvey; roster: Roster } {
  const functions = [scope, ...functionsIn(scope).map(({ op }) => op)].filter((op) => op.name === "func.func");
  const all = functions.map((func) => {
    const given = surveyFunction(func, symbolDefinedBy(func) ?? "", analysis);
    return { given, roster: new Roster(given.sites, kind, analysis.source) };
  });
  const fitting = all.filter(({ roster }) => roster.fitting(name).length > 0);
  if (fitting.length > 1)
    throw new Misnamed(name, `several functions have '${printName(name)}'; say which, in a line 'function NAME'`);
  const found = fitting.at(0) ?? all.findLast(({ given }) => given.sites.all.length > 0);
  if (!found) throw new Misnamed(name, `'${kind}' is only for the loops and buffers of a func.func`);
  return found;
}

/** The nests that the edit changes, each with a subject that bears on it. */
function touchedBy({ sites }: FunctionSurvey, { kind, subjects }: FunctionEdit): { root: Op; place: number }[] {
  const places = subjects.flatMap(({ place, other }) => (definitionOf(kind).other === "for" ? [place, other] : place));
  return places.flatMap((place) => {
    const site = sites.at(place);
    const stores =
      definitionOf(kind).names === "allocation" ? sites.usersOf(site.op.results[0]).filter(isStore) : [site];
    const root = stores.map(nestAround).findLast(Boolean);
    return root ? { root, place } : [];
  });
}

export function commandFor(sites: Sites, { kind, subjects }: FunctionEdit, source: Source): FunctionCommand {
  const roster = new Roster(sites, kind, source);
  const { other: meaning } = definitionOf(kind);
  return {
    kind,
    subjects: subjects.map(({ place, other }) => ({
      name: roster.nameOf(place),
      ...(meaning === "size" ? { size: BigInt(other) } : meaning && { other: roster.nameOf(other) }),
    })),
  };
}

const NOUNS = {
  loop: "loop",
  allocation: "buffer",
  producer: "nest that stores to",
  copy: "memref.copy",
  load: "affine.load from",
};

/** All that an edit of one kind could name, in the order of the text. */
class Roster {
  private readonly byName = new Map<string, Place[]>();
  private readonly names = new Map<number, string>();
  private readonly noun: keyof typeof NOUNS;

  constructor(
    private readonly sites: Sites,
    kind: FunctionEditKind,
    private readonly source: Source,
  ) {
    this.noun = definitionOf(kind).names;
    for (const site of sites.all) {
      const name = this.nameFor(site);
      if (name === undefined) continue;
      append(this.byName, name, site);
      this.names.set(site.number, name);
    }
  }

  placeOf(given: Name): number {
    const all = this.fitting(given);
    const found = given.copy === undefined ? all : all.slice(given.copy - 1, given.copy);
    if (found.length === 1) return found[0].number;
    const text = printName(given);
    const spelled = (some: readonly Place[]): string[] =>
      some.slice(0, 8).map(({ number }) => printName(this.nameOf(number)));
    if (found.length > 1)
      throw new Misnamed(given, `'${text}' fits more than one; write ${spelled(found).join(" or ")}`);
    const isArgument =
      this.noun !== "loop" &&
      this.noun !== "load" &&
      this.sites.func.regions[0].blocks[0]?.args.some(({ name }) => name === given.name);
    if (isArgument)
      throw new Misnamed(
        given,
        `${text} is an argument, and the edit is only for a buffer that the function allocates`,
      );
    const [namesake] = spelled(this.byName.get(given.name) ?? []);
    const near = namesake ? `; did you mean '${namesake}'?` : didYouMean(given.name, this.byName.keys());
    const missing = this.noun === "allocation" ? "the function allocates no buffer" : `there is no ${NOUNS[this.noun]}`;
    throw new Misnamed(given, `${missing} '${text}'${near}`);
  }

  /** The shortest name that fits nothing else. */
  nameOf(place: number): Name {
    const [site, name] = [this.sites.at(place), this.names.get(place) ?? ""];
    const { line, column } = locate({ source: this.source, offset: site.op.span?.start ?? 0 });
    const unique = [{ name }, { name, line }, { name, line, column }].find((each) => this.fitting(each).length === 1);
    return unique ?? { name, line, copy: this.fitting({ name, line }).indexOf(site) + 1 };
  }

  fitting(given: Name): Place[] {
    const named = this.byName.get(given.name) ?? [];
    return given.line === undefined ? named : named.filter(({ op }) => isAt(given, this.source, op.span?.start ?? 0));
  }

  private nameFor(site: Place): string | undefined {
    const { op, number, block, parent } = site;
    if (this.noun === "copy") return op.name === "memref.copy" ? "copy" : undefined;
    if (this.noun === "load") return op.name === "affine.load" ? (op.operands[0].name ?? "") : undefined;
    if (this.noun === "allocation") return /^memref\.alloca?$/.test(op.name) ? nameAt(this.sites, number) : undefined;
    if (!isLoop(op)) return undefined;
    if (this.noun === "loop") return nameAt(this.sites, number);
    // A producer is a whole task: it has a neighbour, or stands directly in the function.
    const isNeighbour = (each: Place): boolean =>
      each !== site && (each.op.regions.length > 0 || !this.sites.isPure(each.op));
    const isTask = !parent || !isLoop(parent.op) || this.sites.blocks.get(block)?.some(isNeighbour);
    const stored = new Set(
      isTask
        ? this.sites
            .within(site)
            .filter(isStore)
            .map((store) => store.op.operands[1])
        : [],
    );
    const [buffer] = stored;
    return stored.size === 1 && this.sites.definitions.get(buffer)?.name.startsWith("memref.alloc")
      ? (buffer.name ?? "")
      : undefined;
  }
}
