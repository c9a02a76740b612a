/** A script as a pass: it makes exactly the script's edits, and keeps later passes from the nests that it names. */
import { didYouMean } from "../datalog/nearest.js";
import { isTreeEdit, loopsOf, withLoops, type TreeEdit } from "../edits/edit.js";
import { lineOfOp } from "../facts/nest.js";
import type { Op, Span } from "../ir/ir.js";
import { replaceInside } from "../ir/ops.js";
import { EXACT } from "../passes/options.js";
import type { PassContext } from "../passes/pass.js";
import type { PassCall } from "../passes/pipeline.js";
import { raise } from "../passes/raise.js";
import { UserError, type Source } from "../source.js";
import { historiesOf } from "./histories.js";
import { messageOf, Refusal } from "./faults.js";
import { functionLine } from "./function-edits.js";
import { fuseLine } from "./fusion.js";
import { chainTo, listLoops, LoopNames, Misnamed, refOf, type Listed } from "./loops.js";
import { eachLine, landmarksOf } from "./moved.js";
import { printName, printScope } from "./print.js";
import { functionsIn, pathTo, rootOf, type Function } from "./program.js";
import type { Name, Scope, Script, Section } from "./syntax.js";
import { Workspace, type Site } from "./workspace.js";

/** A script may use all that keeps results bit for bit. It may change them only as a pass beside it may. */
export function scriptPass(script: Script, passes: readonly PassCall[]): PassCall {
  const left: Span[] = [];
  const [found, seen] = [new Set<Section>(), new Set<string>()];
  return {
    name: "schedule",
    given: [],
    enabled: [...new Set([...EXACT, ...passes.flatMap(({ enabled }) => enabled)])],
    forced: [],
    numbers: {},
    run(module, context) {
      for (const { name } of functionsIn(module)) seen.add(name);
      try {
        return runScript(script, module, context, { left, found });
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        throw new UserError(messageOf(error, context.source), { source: script.source, offset: error.line.offset });
      }
    },
    script: {
      source: script.source,
      lines: script.rounds
        .flat()
        .flatMap(({ lines }) => lines.map(({ content, offset }) => ({ kind: content.kind, offset }))),
      claims: ({ span }) =>
        span !== undefined && left.some(({ start, end }) => start <= span.start && span.start < end),
      finish() {
        const missing = script.rounds.flat().find((section) => !found.has(section))?.scope;
        if (!missing) return;
        const { name = "" } = missing.content;
        const known = seen.size > 0 ? `; it has ${[...seen].slice(0, 8).join(", ")}` : "";
        const message = `the input has no ${printScope({ ...missing.content, from: undefined })}${didYouMean(name, seen) || known}`;
        throw new UserError(message, { source: script.source, offset: missing.offset });
      },
    },
  };
}

/** What a run leaves behind: the spans that are the script's, and the sections whose functions it has met. */
interface Traces {
  readonly left: Span[];
  readonly found: Set<Section>;
}

/** It throws a `Refusal` for a line that is illegal or cannot be made. */
export function runScript(
  script: Script,
  module: Op,
  context: PassContext,
  traces: Traces = { left: [], found: new Set() },
): Op {
  return script.rounds.reduce((given, sections) => {
    const raising = sections.filter(({ lines }) => lines.some(({ content }) => content.kind === "raise"));
    const current = raising.reduce(
      (each, { scope }) => raisedIn(each, scopesFor(scope.content, each, context.source), context),
      given,
    );
    const workspace = new Workspace(current, context);
    for (const section of sections) {
      for (const { name, op } of scopesFor(section.scope.content, current, context.source)) {
        traces.found.add(section);
        const scope = (): Op =>
          op === current
            ? workspace.module
            : (functionsIn(workspace.module).find((each) => each.op.span === op.span)?.op ?? op);
        const names = (): LoopNames => new LoopNames(listLoops(scope(), workspace.treeAt), context.source);
        // Earlier rounds may have fused or copied loops.
        const written = (): Op => functionsIn(module).find((each) => each.op.span === op.span)?.op ?? op;
        eachLine(
          section,
          () => landmarksOf(written(), context.source),
          (line) => runLine({ workspace, functionName: name, names, line }, scope, script.source, traces.left),
        );
      }
      workspace.settle();
    }
    const done = workspace.finish();
    for (const history of historiesOf(current, workspace.made, workspace.analysis, script.source, context)) {
      traces.left.push(...[history.variant?.source.nest.op.span ?? history.root.span ?? []].flat());
      context.record(history);
    }
    return done;
  }, module);
}

/** Several functions of one name all get the edits, unless a line tells them apart. */
function scopesFor({ name, line }: Scope, module: Op, source: Source): Function[] {
  const all =
    name === undefined ? [{ name: "", op: module }] : functionsIn(module).filter((each) => each.name === name);
  return all.filter(({ op }) => line === undefined || lineOfOp(source, op) === line);
}

function raisedIn(op: Op, scopes: readonly Function[], context: PassContext): Op {
  if (scopes.some((scope) => scope.op === op)) return raise(op, context);
  return op.name === "func.func" ? op : replaceInside(op, (inner) => [raisedIn(inner, scopes, context)]);
}

function runLine(site: Site, scope: () => Op, script: Source, left: Span[]): void {
  const { workspace, functionName, names, line } = site;
  const { content } = line;
  try {
    if (content.kind === "raise") return;
    if (content.kind === "keep") {
      const kept = content.loops.map((name) => nestOf(names().one(name), workspace));
      return void left.push(...(kept.length > 0 ? kept : [scope()]).flatMap(({ span }) => span ?? []));
    }
    if ("subjects" in content) return functionLine(content, scope, site);
    if (content.kind === "fuse" || content.kind === "time-tile") return fuseLine(content, site);
    if (isTreeEdit(content)) return treeLine(content, site);
    workspace.settle();
    const listed = names();
    const [chain, ...others] =
      content.kind === "expand" ? [content.loops.map((name) => listed.one(name))] : listed.chains(content.loops);
    if (others.length > 0) content.loops.forEach((name) => listed.one(name));
    const edit = withLoops(content, (name) => refOf(chain[content.loops.indexOf(name)]));
    workspace.step(nestOf(chain[0], workspace), edit, line, functionName);
  } catch (error) {
    if (!(error instanceof Misnamed)) throw error;
    throw new NameError(error.message, { source: script, offset: line.start + (error.given.start ?? 0) });
  }
}

/** A name does not fit the input. */
export class NameError extends UserError {}

function nestOf(loop: Listed, { module }: Workspace): Op {
  const [outermost] = chainTo(loop);
  const statement = outermost.open?.region.nest.statements[outermost.open.statements[0]];
  return statement?.loops[0].op ?? rootOf(pathTo(module, outermost.value));
}

/** The edit is made for each copy of the loops that the names fit. One that builds on tiles skips copies that lack them. */
function treeLine(edit: TreeEdit<Name>, { workspace, functionName, names, line }: Site): void {
  const given = loopsOf(edit);
  const repeated = given.find((name, at) =>
    given
      .slice(0, at)
      .some((other) => printName(other) === printName(name) && name !== ("outside" in edit && edit.outside)),
  );
  if (repeated) throw new Misnamed(repeated, `${printName(repeated)} is named twice`);
  let chains = names().chains(given);
  for (let closed; (closed = chains.find(([loop]) => !loop.open)); chains = names().chains(given))
    workspace.open(nestOf(closed[0], workspace), functionName);
  const needsStrips = edit.kind === "pack" || edit.kind === "version" || (edit.kind === "parallel" && edit.strips);
  const refusals: Refusal[] = [];
  for (const chain of chains) {
    const statement = Math.max(...chain.map(({ open }) => open?.statements[0] ?? 0));
    const own = withLoops(edit, (name) => refOf(chain[given.indexOf(name)], statement));
    try {
      workspace.edit(chain[0].value, own, line);
    } catch (error) {
      if (!(needsStrips && error instanceof Refusal)) throw error;
      refusals.push(error);
    }
  }
  if (refusals.length === chains.length) throw refusals[0];
}
