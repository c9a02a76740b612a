/** Prints the changes that passes make as a script. Each loop gets the name that it has when its line is reached. */
import { applyEdit } from "../edits/apply.js";
import { positionOf } from "../edits/chain.js";
import { isStorage, isTreeEdit, loopsOf, withLoops, type Edit, type LoopRef } from "../edits/edit.js";
import { opWith, type Op, type Value } from "../ir/ir.js";
import { replaceInside, symbolDefinedBy } from "../ir/ops.js";
import { defaultsFor } from "../passes/allowances.js";
import { withRootsReplaced, type Change } from "../passes/change.js";
import type { FunctionChange } from "../passes/pass.js";
import { run, type Job } from "../passes/run.js";
import { rootsOf } from "../region/nest.js";
import { isStripLoop, leavesOf, regionOf, type Region } from "../region/tree.js";
import { lineOf, type Diagnostic, type Source } from "../source.js";
import { commandFor } from "./function-edits.js";
import { listLoops, LoopNames, type Listed } from "./loops.js";
import { printEdit, printFunctionEdit, printName, printScope } from "./print.js";
import { functionsIn, holds, pathTo, siblingsOf, variablesOf, withSiblings } from "./program.js";
import type { Name, Scope } from "./syntax.js";

/** What one pass has done to one part of a file. */
interface Round {
  readonly module: Op;
  /** The functions that raising has changed, as it has left them. */
  readonly raised: Op[];
  readonly functionChanges: FunctionChange[];
  /** The module that those have left. The other changes start from it, in a round of their own. */
  edited?: Op;
  readonly changes: Change[];
}

/** Runs the job's passes for their edits. A script among them comes first, as it stands. */
export function scriptOf(job: Job): { readonly text: string; readonly diagnostics: readonly Diagnostic[] } {
  const { source } = job;
  const rounds = new Map(job.passes.map((pass) => [pass, new Array<Round>()]));
  const { diagnostics } = run({
    ...job,
    write: () => "",
    follow(pass, module) {
      const round: Round = { module, raised: [], functionChanges: [], changes: [] };
      rounds.get(pass)?.push(round);
      return {
        recordChange: (change) => round.changes.push(change),
        recordRaised: (func) => round.raised.push(func),
        recordFunctionEdit: (made) => round.functionChanges.push(made),
        recordEdited: (edited) => (round.edited = edited),
      };
    },
  });
  const texts = [...rounds].flatMap(([{ script }, parts]) => {
    if (script) return script.source.text.replace(/\n?$/, "\n");
    const names = parts.flatMap(({ module }) => functionsIn(module).map(({ name }) => name));
    const repeated = new Set(names.toSorted().filter((name, at, sorted) => name === sorted[at + 1]));
    const scopeOf = (name: string | undefined, { span }: Op): Scope => {
      const needsLine = name === undefined ? parts.length > 1 : repeated.has(name);
      return { kind: "function", name, line: needsLine ? lineOf({ source, offset: span?.start ?? 0 }) : undefined };
    };
    const halves = parts.map((part): Round[] =>
      part.edited
        ? [
            { ...part, changes: [] },
            { ...part, module: part.edited, raised: [], functionChanges: [] },
          ]
        : [part],
    );
    return [0, 1].map((half) =>
      halves.flatMap((rounds) => (rounds[half] ? printRound(rounds[half], source, scopeOf) : [])).join(""),
    );
  });
  return { text: texts.filter(Boolean).join("then\n"), diagnostics };
}

function printRound(round: Round, source: Source, scopeOf: (name: string | undefined, op: Op) => Scope): string {
  const raised = new Map(round.raised.map((op) => [op.span?.start, op]));
  const withRaised = (op: Op): Op =>
    op.name === "func.func" ? (raised.get(op.span?.start) ?? op) : replaceInside(op, (inner) => [withRaised(inner)]);
  let module = withRaised(round.module);
  const start = module;
  const sections: { header: string; lines: string[] }[] = [];
  const unsaid = new Set(raised.keys());
  // A script generates its nests at the end of a section. Until then, it would count the copies of a loop differently.
  const waiting = new Set<number | undefined>();
  function add(name: string | undefined, op: Op, lines: readonly string[], roots: readonly Op[] = []): void {
    const header = printScope(scopeOf(name, op));
    const offsets = listLoops(opWith(op, { regions: [{ blocks: [{ args: [], ops: roots }] }] })).map(
      ({ offset }) => offset,
    );
    if (sections.at(-1)?.header !== header || offsets.some((offset) => waiting.has(offset))) {
      sections.push({ header, lines: [] });
      waiting.clear();
    }
    for (const offset of offsets) waiting.add(offset);
    sections[sections.length - 1].lines.push(
      ...(name !== undefined && unsaid.delete(op.span?.start) ? ["raise"] : []),
      ...lines,
    );
  }

  for (const made of round.functionChanges) {
    const lines =
      "edit" in made
        ? [printFunctionEdit(commandFor(made.sites, made.edit, source))]
        : linesOf(made.change, made.func, rootsOf(made.change.model.nest), source);
    add(symbolDefinedBy(made.func), made.func, lines);
  }

  const variablesIn = ({ model }: Change): Value[] => rootsOf(model.nest).map((root) => variablesOf(root)[0]);
  const latest = new Map(round.changes.flatMap((change) => variablesIn(change).map((variable) => [variable, change])));
  for (const change of round.changes) {
    const variables = variablesIn(change);
    if (change.edits.length === 0 || latest.get(variables[0]) !== change) continue;
    const { name, op } = functionsIn(module).findLast((each) => holds(each.op, variables[0])) ?? { op: module };
    const roots = variables.map((variable) => pathTo(module, variable).at(-1) as Op);
    const first = functionsIn(start).findLast((each) => holds(each.op, variables[0]))?.op ?? start;
    add(name, op, linesOf(change, op, roots, source, listLoops(first)), roots);
    const path = pathTo(module, variables[0]);
    module = withSiblings(path, withRootsReplaced(siblingsOf(path), roots, change.ops));
  }
  for (const { name, op } of functionsIn(module)) if (unsaid.has(op.span?.start)) add(name, op, []);
  return sections
    .flatMap(({ header, lines }) => [header, ...lines.map((line) => `  ${line}`)])
    .map((line) => `${line}\n`)
    .join("");
}

function linesOf({ model, edits }: Change, scope: Op, roots: readonly Op[], source: Source, gone?: Listed[]): string[] {
  let region: Region = regionOf(model.nest, model.accesses);
  return edits.map((edit, at) => {
    const names = new LoopNames(
      listLoops(scope, (root) => (root === roots[0] ? region : roots.includes(root) ? null : undefined)),
      source,
      gone,
    );
    const isJoin = edit.kind === "fuse" && leavesOf(region.tree).some(({ path }) => path.some(isStripLoop));
    const line = printEdit({ ...named(edit, region, names), ...(isJoin && { inTiles: true }) });
    if (at < edits.length - 1 && !isStorage(edit)) region = applyEdit(region, edit, defaultsFor(model));
    return line;
  });
}

function named(edit: Edit, { nest }: Region, names: LoopNames): Edit<Name> {
  const listed = (ref: LoopRef): Listed => {
    const found = names.loops.find(
      ({ value, open }) => value === ref.value && open?.statements.includes(positionOf(nest, ref)),
    );
    if (!found) throw new Error(`an edit names the loop ${ref.value.name}, which its nest lacks`);
    return found;
  };
  // Where the other names settle which copy is meant, none needs a number.
  const short = withLoops(edit, (ref) => names.nameOf(listed(ref), false));
  const count = (each: Edit<Name>): number => new Set(loopsOf(each).map(printName)).size;
  const full = withLoops(edit, (ref) => names.nameOf(listed(ref)));
  return isTreeEdit(edit) && count(short) === count(full) && names.chains(loopsOf(short)).length === 1 ? short : full;
}
