/** The lines of a script that fuse loops, or tile a time loop. */
import type { FusionEdit } from "../edits/edit.js";
import { withLoops } from "../edits/edit.js";
import type { Op } from "../ir/ir.js";
import { carryOut } from "../passes/carry-out.js";
import { modelLoops } from "../passes/change.js";
import { isLoop } from "../region/extract.js";
import { lineOfOp } from "../facts/nest.js";
import { Refusal } from "./faults.js";
import { chainTo, Misnamed, refOf, type Listed, type LoopNames } from "./loops.js";
import { printName } from "./print.js";
import { pathTo, siblingsOf } from "./program.js";
import { completed } from "./shifts.js";
import type { Name } from "./syntax.js";
import type { Site, Workspace } from "./workspace.js";

export function fuseLine(edit: FusionEdit<Name>, site: Site): void {
  const { workspace, functionName, names, line } = site;
  if (edit.kind === "fuse" && (edit.inTiles || hasTiles(edit.loops, names()))) return join(edit, site);
  workspace.settle();
  const listed = names();
  const roots = stretchOf(
    edit.loops,
    edit.loops.map((name) => listed.one(name)),
    workspace,
  );
  const given = withLoops(edit, (name) => refOf(listed.one(name)));
  const place = { analysis: workspace.analysis, functionName };
  const model = modelLoops(place, roots);
  const { edit: whole, derivation } = completed(given, model, place, line);
  const { ops, region, fault } = carryOut(model, [whole]);
  if (fault) throw new Refusal(line, model, fault);
  workspace.replace(roots, { model, lines: [line], ops, region, derivation });
}

function hasTiles(loops: readonly Name[], names: LoopNames): boolean {
  return (
    loops.every(({ copy }) => copy === undefined) &&
    loops.some((name) => names.all(name).some(({ open }) => open?.hasStrips))
  );
}

/** The loops go into the tree of the one that has tiles, as they are once their own edits are made. */
function join(edit: FusionEdit<Name>, { workspace, names, line }: Site): void {
  const members = (): Listed[] => edit.loops.map((name) => names().one(name));
  const host = members().find(({ open }) => open?.hasStrips);
  if (!host?.open) throw new Misnamed(edit.loops[0], "none of these loops has tiles; tile one first");
  const { nest } = host.open.region;
  workspace.settle((root) => !nest.statements.some(({ loops }) => loops[0].op === root));
  const outermost = members()
    .map((loop) => chainTo(loop)[0])
    .map((loop) => {
      const statement = loop.open && nest.statements[loop.open.statements[0]];
      return statement ? { ...loop, value: statement.loops[0].value } : loop;
    });
  const own = nest.statements.map(({ loops }) => ({ value: loops[0].value, offset: 0 }));
  workspace.widen(host.value, stretchOf(edit.loops, [...outermost, ...own], workspace, false));
  const listed = names();
  const chains = edit.loops.map((name, at) => {
    const inner = ("pairs" in edit ? (edit.pairs ?? []) : []).flatMap((group) => group.at(at) ?? []);
    return { names: [name, ...inner], loops: listed.chains([name, ...inner])[0] };
  });
  const loopFor = (name: Name): Listed =>
    chains.flatMap((chain) => chain.loops[chain.names.indexOf(name)] ?? []).at(0) ?? listed.one(name);
  workspace.edit(
    host.value,
    withLoops(edit, (name) => refOf(loopFor(name))),
    line,
  );
}

/** The loops from the first of these to the last. What else stands between them must be free to move. */
function stretchOf(given: readonly Name[], loops: readonly Listed[], workspace: Workspace, inOrder = true): Op[] {
  const { module, analysis } = workspace;
  const paths = loops.map(({ value }) => pathTo(module, value));
  const siblings = siblingsOf(paths[0]);
  const places = paths.map((path) => siblings.indexOf(path[path.length - 1]));
  const refuse = (at: number, problem: string): Misnamed => new Misnamed(given[at] ?? given[0], problem);
  const stray = places.findIndex((place, at) => place < 0 || (inOrder && at > 0 && place <= places[at - 1]));
  if (stray >= 0) {
    const problem = places[stray] < 0 ? "does not stand beside" : "does not come after";
    throw refuse(
      stray,
      `${printName(given[stray] ?? given[0])} ${problem} ${printName(given[Math.max(0, stray - 1)] ?? given[0])}, in the same block`,
    );
  }
  const stretch = siblings.slice(Math.min(...places), Math.max(...places) + 1);
  const isFree = (op: Op): boolean =>
    isLoop(op)
      ? op.results.length === 0
      : op.regions.length === 0 &&
        (analysis.isPure(op) || analysis.database.match("steps_aside", [op.name]).length > 0);
  const obstacle = stretch.find((op) => !isFree(op));
  if (obstacle) {
    const what = isLoop(obstacle) ? "has iter_args" : "stands between the loops";
    throw refuse(
      0,
      `the ${obstacle.name} at line ${lineOfOp(analysis.source, obstacle)} ${what}, so they cannot run together`,
    );
  }
  return stretch.filter(isLoop);
}
