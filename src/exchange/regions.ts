/**
 * Finds the regions of a module, and gives each the form that OpenScop can describe: statements that meet only in memory.
 * A value that passes from one statement to another, or from one iteration to the next, gets a buffer of one element.
 */
import { Cells, iterArgsToCells, valuesToCells } from "../edits/storage/cells.js";
import { withTemporaries } from "../edits/storage/temporaries.js";
import { type Applied, affineFor, region } from "../ir/build.js";
import { blockWith, opWith, type Op, type Value } from "../ir/ir.js";
import { addDefinitions, bodyOf, countUses, mayBeBuffer, symbolDefinedBy, walk } from "../ir/ops.js";
import { INDEX } from "../ir/types.js";
import type { Analysis } from "../passes/analysis.js";
import { crossingsOf } from "../region/crossings.js";
import { isLoop } from "../region/extract.js";
import { isNest, runAt, type Run } from "./runs.js";

export interface Found {
  readonly functionName: string;
  /** Its statements, in a loop of one iteration. That makes them one nest. */
  readonly whole: Op;
}

/** No source can give a loop this name. */
export const WHOLE = "(region)";

export function asOneLoop(ops: readonly Op[]): Op {
  const at = (value: bigint): Applied => ({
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

/** `replace` gives the ops that stand for a region's one loop, or nothing to leave the region as it was. */
export function rewriteRegions(
  module: Op,
  analysis: Analysis,
  replace: (found: Found) => readonly Op[] | undefined,
): Op {
  const uses = countUses(module);

  function rewritten({ before, inside, after }: Run, functionName: string): readonly Op[] | undefined {
    const own = countUses(asOneLoop(inside));
    const cells = new Cells();
    const outliving = inside.filter(({ results }) => results.some((value) => uses.get(value) !== own.get(value)));
    const stores = outliving.flatMap((op) =>
      op.results.map((value) => {
        cells.holding.set(value, cells.make(value));
        return cells.store(value, cells.holding.get(value) as Value, op);
      }),
    );
    for (const cell of cells.allocations) addDefinitions(analysis.definitions, cell);

    const first = iterArgsToCells(analysis.nestAt(asOneLoop([...inside, ...stores])));
    const nest = analysis.nestAt(first.root, true);
    const second = valuesToCells(
      nest,
      crossingsOf(nest).filter(({ from, to, value }) => from !== to && !mayBeBuffer(value)),
    );
    const ops = replace({ functionName, whole: second.root });
    const loads = outliving.flatMap(({ results }) => cells.defining(results));
    const made = ops && withTemporaries(first, withTemporaries(second, ops));
    return made && [...before, ...cells.allocations, ...made, ...loads, ...cells.frees(), ...after];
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
