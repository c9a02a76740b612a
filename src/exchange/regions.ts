/**
 * Finds the regions of a module, and gives each the form that OpenScop can describe: statements that meet only in memory.
 * A value that passes from one statement to another, or from one iteration to the next, gets a buffer of one element.
 */
import { iterArgsToCells, NO_SUBSCRIPTS, valuesToCells } from "../edits/storage/cells.js";
import { withTemporaries } from "../edits/storage/temporaries.js";
import { affineFor, affineLoad, affineStore, allocation, deallocation, madeFrom, region } from "../ir/build.js";
import { blockWith, opWith, type Op, type Value } from "../ir/ir.js";
import { addDefinitions, bodyOf, countUses, mayBeBuffer, symbolDefinedBy, walk } from "../ir/ops.js";
import { INDEX } from "../ir/types.js";
import type { Analysis } from "../passes/analysis.js";
import { crossingsOf } from "../region/crossings.js";
import { isGuard, isLoop } from "../region/extract.js";

export interface Found {
  readonly functionName: string;
  /** Its statements, in a loop of one iteration. That makes them one nest. */
  readonly whole: Op;
}

/** No source can give a loop this name. */
export const WHOLE = "(region)";

export function asOneLoop(ops: readonly Op[]): Op {
  const at = (value: bigint): typeof NO_SUBSCRIPTS => ({
    map: { dims: 0, symbols: 0, results: [{ kind: "constant", value }] },
    operands: [],
  });
  const spans = ops.flatMap(({ span }) => span ?? []);
  const loop = affineFor({ lower: at(0n), upper: at(1n), step: 1n }, region([{ name: WHOLE, type: INDEX }], ops));
  return opWith(loop, {
    span: spans.length > 0 ? { start: spans[0].start, end: spans[spans.length - 1].end } : undefined,
  });
}

export const opsInside = (whole: Op): readonly Op[] => bodyOf(whole).ops.slice(0, -1);

const isNest = (op: Op): boolean =>
  isLoop(op) || (isGuard(op) && op.regions.some(({ blocks }) => blocks.at(0)?.ops.some(isNest)));

/** Ops from one loop to a later one. Those that need nothing of them go before, and releases after. */
interface Run {
  readonly length: number;
  readonly before: readonly Op[];
  readonly inside: readonly Op[];
  readonly after: readonly Op[];
}

function runAt(ops: readonly Op[], { isPure }: Analysis): Run {
  const [before, inside, after]: Op[][] = [[], [], []];
  const defined = new Set<Value>();
  let run: Run = { length: 0, before, inside, after };
  for (const [at, op] of ops.entries()) {
    const isPlain =
      op.regions.length === 0 && op.results.length > 0 && (isPure(op) || /^memref\.alloca?$/.test(op.name));
    // Bounds and subscripts need values that stay the same throughout.
    const givesSize = op.results.some((result) => result.type?.kind === "index" || mayBeBuffer(result));
    if (op.name === "memref.dealloc") after.push(op);
    else if (isPlain && !op.operands.some((operand) => defined.has(operand))) before.push(op);
    else if (at > 0 && (givesSize || !(isPlain || isLoop(op) || isGuard(op) || /^affine\.(load|store)$/.test(op.name))))
      break;
    else inside.push(op);
    if (inside.at(-1) === op) for (const result of op.results) defined.add(result);
    if (isNest(op)) run = { length: at + 1, before: [...before], inside: [...inside], after: [...after] };
    if (givesSize && at === 0) break;
  }
  return run;
}

/** `replace` gives the ops that stand for a region's one loop, or nothing to leave the region as it was. */
export function rewriteRegions(
  module: Op,
  analysis: Analysis,
  replace: (found: Found) => readonly Op[] | undefined,
): Op {
  const uses = countUses(module);

  function rewritten({ before, inside, after }: Run, functionName: string): readonly Op[] | undefined {
    const own = countUses(asOneLoop(inside));
    const results = inside.flatMap((op) =>
      op.results.filter((value) => uses.get(value) !== own.get(value)).map((value) => ({ op, value })),
    );
    const cells = results.map(({ value }) => allocation("result", value.type ?? INDEX, []));
    const stores = results.map(({ op, value }, at) =>
      madeFrom(op, affineStore(value, cells[at].results[0], NO_SUBSCRIPTS)),
    );
    const loads = results.map(({ value }, at) =>
      opWith(affineLoad(cells[at].results[0], NO_SUBSCRIPTS), { results: [value] }),
    );
    for (const cell of cells) addDefinitions(analysis.definitions, cell);

    const first = iterArgsToCells(analysis.nestAt(asOneLoop([...inside, ...stores])));
    const nest = analysis.nestAt(first.root, true);
    const second = valuesToCells(
      nest,
      crossingsOf(nest).filter(({ from, to, value }) => from !== to && !mayBeBuffer(value)),
    );
    const ops = replace({ functionName, whole: second.root });
    return (
      ops && [
        ...before,
        ...cells,
        ...withTemporaries(first, withTemporaries(second, ops)),
        ...loads,
        ...cells.map(({ results }) => deallocation(results[0])),
        ...after,
      ]
    );
  }

  function inBlock(ops: readonly Op[], functionName: string): Op[] {
    const made: Op[] = [];
    for (let at = 0; at < ops.length;) {
      const run = isNest(ops[at]) ? runAt(ops.slice(at), analysis) : undefined;
      made.push(
        ...(run ? (rewritten(run, functionName) ?? ops.slice(at, at + run.length)) : [inOp(ops[at], functionName)]),
      );
      at += run?.length ?? 1;
    }
    return made;
  }

  function inOp(op: Op, outer: string): Op {
    let holdsLoop = false;
    walk(op, (inner) => (holdsLoop ||= isLoop(inner)));
    if (!holdsLoop) return op;
    const name = (op.name !== "builtin.module" && symbolDefinedBy(op)) || outer;
    const regions = op.regions.map(({ blocks }) => ({
      blocks: blocks.map((block) => blockWith(block, { ops: inBlock(block.ops, name) })),
    }));
    const isSame = regions.every(({ blocks }, at) =>
      blocks.every(({ ops }, place) => ops.every((each, index) => each === op.regions[at].blocks[place].ops[index])),
    );
    return isSame ? op : opWith(op, { regions });
  }

  return inOp(module, "");
}
