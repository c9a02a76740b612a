/** The lines of a script that fuse loops, or tile a time loop. */
import type { FusionEdit } from "../edits/edit.js";
import { withLoops } from "../edits/edit.js";
import { positionsIn } from "../facts/entities.js";
import type { Op } from "../ir/ir.js";
import type { Study } from "../passes/analysis.js";
import { edited, test, type Fault } from "../passes/carry-out.js";
import { changeLoops } from "../passes/change.js";
import { isLoop } from "../region/extract.js";
import { lineOfOp } from "../facts/nest.js";
import { Refusal } from "./faults.js";
import { chainTo, Misnamed, refOf, type Listed, type LoopNames } from "./loops.js";
import { printName } from "./print.js";
import { pathTo, siblingsOf } from "./program.js";
import type { Line, Name } from "./syntax.js";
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
  let asked: Study | undefined;
  const made = changeLoops({ analysis: workspace.analysis, functionName }, roots, (study) => [
    leastLegal((asked = study), given, line),
  ]);
  if (!("kind" in made))
    return workspace.replace(roots, { ...made, lines: [line], region: edited(made.study, made.edits as FusionEdit[]) });
  if (asked) throw new Refusal(line, asked, made);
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

/** Fills in the shifts and the skew that a line leaves open. Each grows only while a dependence asks for it. */
function leastLegal(study: Study, edit: FusionEdit, line: Line): FusionEdit {
  const most = BigInt(study.database.match("parameter", ["greatest_shift", undefined]).at(0)?.[1] ?? 0);
  const capped = (amount: bigint): bigint => (amount < most ? amount : most);
  const depth = edit.kind === "fuse" ? 0 : 1;
  const sweepOf = (statement: number): unknown => study.nest.statements[statement].loops[depth]?.value;
  const sweeps: unknown[] =
    edit.kind === "fuse"
      ? edit.loops.map(({ value }) => value)
      : [...new Set(study.nest.statements.map((_, at) => sweepOf(at)))];

  function failsAgain(farthest: FusionEdit | undefined, fault: Fault): boolean {
    const again = farthest && test(study, [farthest]);
    const pairOf = (each: Fault): string => (each.kind === "illegal" ? each.row.slice(0, 2).join() : "");
    return again !== undefined && "kind" in again && pairOf(again) === pairOf(fault);
  }

  /** `raise` is given the sweep that runs too early, and gives the edit with so much more, as far as the limit allows. */
  function search<E extends FusionEdit>(
    first: E,
    what: string,
    raise: (edit: E, sweep: number, by: bigint) => E | undefined,
  ): E {
    const failure = test(study, [first]);
    if (!("kind" in failure)) return first;
    const refusal = new Refusal(
      line,
      study,
      failure,
      failure.kind === "illegal" ? `no ${what} up to ${most} helps` : undefined,
    );
    let [tried, tested]: [E, ReturnType<typeof test>] = [first, failure];
    while ("kind" in tested) {
      const sweep: number =
        tested.kind === "illegal"
          ? sweeps.indexOf(sweepOf(study.accesses[positionsIn(tested.row[1])[0]].statement))
          : -1;
      const next: E | undefined = raise(tried, sweep, 1n);
      // Most dependences that one step does not mend, no number of steps does.
      if (!next || (tried !== first && failsAgain(raise(tried, sweep, most), tested))) throw refusal;
      [tried, tested] = [next, test(study, [next])];
    }
    return tried;
  }

  const unshifted = { ...edit, shifts: sweeps.slice(1).map(() => 0n) };
  const probe = unshifted.kind === "fuse" ? unshifted : { ...unshifted, steps: 1n, window: 1n, skew: 0n, threads: 1n };
  const { shifts } = edit.shifts
    ? edit
    : search(probe, "shift", (tried, sweep, by) =>
        sweep > 0 && tried.shifts[sweep - 1] < most
          ? { ...tried, shifts: tried.shifts.with(sweep - 1, capped(tried.shifts[sweep - 1] + by)) }
          : undefined,
      );
  if (edit.kind === "fuse" || edit.skew !== undefined) return { ...edit, shifts };
  return search({ ...edit, shifts, skew: 0n }, "skew", (tried, _, by) =>
    tried.skew < most ? { ...tried, skew: capped(tried.skew + by) } : undefined,
  );
}
