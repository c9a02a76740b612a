/** Fusion and time tiling, which run on a function once each of its nests has its best order. */
import type { Database } from "../datalog/database.js";
import { surveyOf } from "../facts/survey.js";
import { blockWith, opWith, type Block, type Op } from "../ir/ir.js";
import { walk } from "../ir/ops.js";
import { sweepsOf } from "../region/sweeps.js";
import type { NestHistory } from "./history.js";
import { isOpen, ownersIn, withExamined, withFused, withReplaced, withStage, type Fused } from "./fuse-histories.js";
import { joinTiles } from "./fuse-joins.js";
import { examineRun, examineTimeLoop, FUSE, TIME_TILE, type Setting } from "./fuse-steps.js";

/** What a goal reads, if it is about the survey. */
const SURVEY_SUBJECTS = ["surveyed", "next_loop", "holds_loop", "loose_op", "touches_again"];

/** The loops of a function, by their numbers in the rules. */
interface Surveyed {
  readonly loops: readonly Op[];
  readonly database: Database;
}

/** Changes the history of the nest that holds an op of the function. */
type Amend = (op: Op, change: (history: NestHistory) => NestHistory) => void;

/** `histories` are those of the nests in `op`. */
export function fuseLoops(op: Op, histories: readonly NestHistory[], setting: Setting): Fused {
  const { database } = setting.analysis;
  const order =
    histories.length > 0 && database.program.declarations.has("stage_order")
      ? database.rows("stage_order").toSorted(([a], [b]) => Number(a) - Number(b))
      : [];
  const stages = order.flatMap(([, name]) => (name === "join" ? joinTiles : name === "sweeps" ? fuseSweeps : []));
  return stages.reduce<Fused>((fused, stage) => stage(fused, setting), { op, histories });
}

function fuseSweeps({ op, histories: given }: Fused, setting: Setting): Fused {
  const { source, database: module } = setting.analysis;
  const histories = [...given];
  const owners = ownersIn(op, histories);
  const amend: Amend = (held, change) => {
    const at = owners.get(held);
    if (at !== undefined) histories[at] = change(histories[at]);
  };

  // The rules pick their candidates from a survey of all loops.
  const { loops, layer } = surveyOf(op, source);
  const numbersOf = (holds: (loop: Op) => boolean): number[][] =>
    loops.flatMap((loop, at) => (holds(loop) ? [[at]] : []));
  const isClosed = (loop: Op): boolean => !owners.has(loop) || !isOpen(given[owners.get(loop) ?? 0]);
  const survey = module.extend({ facts: { ...layer.facts, in_closed_nest: numbersOf(isClosed) } });

  // Time loops are tiled from the outside in, and then what is left is fused from the inside out.
  const tiled = tileTimeLoops({ loops, database: survey }, setting, amend);
  const database = survey.extend({ facts: { tiled_in_time: numbersOf((loop) => tiled.has(loop)) } });
  const done = fuseRuns(op, tiled, runsOf({ loops, database }), setting, amend, owners);

  const reported = histories.map((): number[][] => []);
  loops.forEach((loop, number) => reported[owners.get(loop) ?? -1]?.push([number]));
  const surveyed = histories.map((history, at) =>
    withStage(history, {
      name: "survey",
      model: () => ({ ...history.model(), database }),
      facts: { reported_loop: reported[at] },
      subjects: SURVEY_SUBJECTS,
    }),
  );
  return { op: done, histories: surveyed };
}

/** What takes the place of each loop that is tiled. */
function tileTimeLoops({ loops, database }: Surveyed, setting: Setting, amend: Amend): Map<Op, readonly Op[]> {
  const tiled = new Map<Op, readonly Op[]>();
  const gone = new Set<Op>();
  const candidates = database.rows("time_candidate").map(([number]) => Number(number));
  for (const loop of candidates.sort((a, b) => a - b).map((number) => loops[number])) {
    const examined = gone.has(loop) ? undefined : examineTimeLoop(loop, setting);
    if (!examined) continue;
    amend(loop, (history) => withExamined(history, TIME_TILE, examined, [...sweepsOf(examined.model.nest).keys()]));
    for (const { ops } of examined.changes) {
      tiled.set(loop, ops);
      walk(loop, (inner) => gone.add(inner));
    }
  }
  return tiled;
}

/** By their first loops. */
function runsOf({ loops, database }: Surveyed): Map<Op, Op[]> {
  const runs = new Map<Op, Op[]>();
  const rows = database.rows("fusion_candidate").map((row) => row.map(Number));
  for (const [first, member] of rows.sort((a, b) => a[1] - b[1]))
    runs.set(loops[first], [...(runs.get(loops[first]) ?? []), loops[member]]);
  return runs;
}

function fuseRuns(
  root: Op,
  tiled: ReadonlyMap<Op, readonly Op[]>,
  runs: ReadonlyMap<Op, readonly Op[]>,
  setting: Setting,
  amend: Amend,
  owners: ReadonlyMap<Op, number>,
): Op {
  function inside(op: Op): Op {
    const regions = op.regions.map(({ blocks }) => ({ blocks: blocks.map(inBlock) }));
    const isSame = regions.every(({ blocks }, at) =>
      blocks.every((each, index) => each === op.regions[at].blocks[index]),
    );
    return isSame ? op : opWith(op, { regions });
  }

  function inBlock(block: Block): Block {
    const places = new Map<Op, readonly Op[]>();
    for (const op of block.ops) {
      if (op.regions.length === 0) continue;
      const made = tiled.get(op) ?? [inside(op)];
      places.set(op, made);
      if (made[0] !== op) amend(op, (history) => withReplaced(history, op, made));
    }
    if (places.size === 0) return block;
    for (const op of block.ops) fuseRun(runs.get(op), places);
    const ops = block.ops.flatMap((op) => places.get(op) ?? op);
    return ops.length === block.ops.length && ops.every((op, at) => op === block.ops[at])
      ? block
      : blockWith(block, { ops });
  }

  /** `places` has what stands for each loop of the run, and is brought up to date. */
  function fuseRun(run: readonly Op[] | undefined, places: Map<Op, readonly Op[]>): void {
    const loops = run?.flatMap((op) => places.get(op) ?? []);
    const examined = loops && examineRun(loops, setting);
    if (!run || !examined) return;
    run.forEach((op, at) => {
      const own = [...run.keys()].filter((other) => owners.get(run[other]) === owners.get(op));
      if (own[0] === at) amend(op, (history) => withExamined(history, FUSE, examined, own));
    });
    for (const { first, last, ops } of examined.changes) {
      for (const op of run.slice(first, last + 1)) {
        // The fused loop stands where the last one stood, and so after the ops between them.
        places.set(op, op === run[last] ? ops : []);
        amend(op, (history) => withFused(history, loops.slice(first, last + 1), ops));
      }
    }
  }

  return tiled.size + runs.size === 0 ? root : inside(root);
}
