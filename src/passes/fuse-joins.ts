/** Runs plain nests in the tiles of their neighbour, as a bias and a ReLU run in those of a matrix product. */
import type { ScheduleEdit } from "../edits/apply.js";
import { isStorage } from "../edits/edit.js";
import { surveyOf } from "../facts/survey.js";
import type { Op } from "../ir/ir.js";
import { replaceInside } from "../ir/ops.js";
import { isLoop } from "../region/extract.js";
import { sourceLoopOf, type NestHistory } from "./history.js";
import { decisionIn } from "./decision.js";
import { isOpen, opsOf, withExamined, type Fused } from "./fuse-histories.js";
import { examineParty, FUSE, type Member, type Setting } from "./fuse-steps.js";

export function joinTiles({ op, histories: given }: Fused, setting: Setting): Fused {
  const hosts = new Set(given.filter((history) => isWhole(history) && rowsOf(history, "offers_strip").length > 0));
  if (hosts.size === 0 || given.length === 1) return { op, histories: given };
  const positions = new Map(given.flatMap((history, at) => (isWhole(history) ? [[history.root, at] as const] : [])));

  // The rules see each of these nests as it stood before its own edits, which are made again together with the join.
  const undone = new Map<Op, readonly Op[]>();
  for (const [root, at] of positions)
    opsOf(given[at]).forEach((made, index) => undone.set(made, index === 0 ? [root] : []));
  const before = withNests(op, undone);
  const histories = [...given];
  const places = new Map([...positions].map(([root, at]) => [root, opsOf(given[at])]));
  const joined = new Set<Op>();
  const historyAt = (root: Op): number => positions.get(root) ?? -1;

  for (const party of partiesIn(before, (loop) => given[historyAt(loop)], hosts, setting)) {
    // A nest between two hosts may have joined the first.
    const roots = party.slice(party.findLastIndex((root) => joined.has(root)) + 1);
    const members = roots.map((root) => memberOf(given[historyAt(root)]));
    const examined = roots.length > 1 ? examineParty(members, setting) : undefined;
    if (!examined) continue;
    roots.map(historyAt).forEach((at, sweep) => (histories[at] = withExamined(histories[at], FUSE, examined, [sweep])));
    for (const { first, last, ops } of examined.changes) {
      for (const root of roots.slice(first, last + 1)) {
        joined.add(root);
        places.set(root, root === roots[last] ? ops : []);
        histories[historyAt(root)] = { ...histories[historyAt(root)], fusedInto: ops };
      }
    }
  }
  return { op: joined.size > 0 ? withNests(before, places) : op, histories };
}

/** Each host with the nests around it, in the order of the text. */
function partiesIn(
  root: Op,
  historyOf: (loop: Op) => NestHistory | undefined,
  hosts: ReadonlySet<NestHistory | undefined>,
  { analysis }: Setting,
): Op[][] {
  const { loops, layer } = surveyOf(root, analysis.source);
  const numbersOf = (holds: (history?: NestHistory) => boolean): number[][] =>
    loops.flatMap((loop, at) => (holds(historyOf(loop)) ? [[at]] : []));
  const facts = {
    has_strips: numbersOf((each) => hosts.has(each)),
    whole_nest: numbersOf((each) => each !== undefined),
    own_edit: loops.flatMap((loop, at) => (historyOf(loop)?.change?.edits ?? []).map(({ kind }) => [at, kind])),
  };
  const rows = analysis.database.extend({ facts: { ...layer.facts, ...facts } }).rows("join_candidate");
  const parties = new Map<number, Op[]>();
  for (const [host, loop] of rows.map((row) => row.map(Number)).sort((a, b) => a[0] - b[0] || a[1] - b[1]))
    parties.set(host, [...(parties.get(host) ?? []), loops[loop]]);
  return [...parties.values()];
}

/** `root`, with other ops for some of its outermost nests. */
function withNests(root: Op, places: ReadonlyMap<Op, readonly Op[]>): Op {
  return replaceInside(
    root,
    (op) => places.get(op) ?? [isLoop(op) || op.regions.length === 0 ? op : withNests(op, places)],
  );
}

/** All that stands for the nest comes from the edits of its decision: no step has left ops around it, or changed it since. */
function isWhole(history: NestHistory): boolean {
  return isOpen(history) && !history.afterwards?.length && opsOf(history).length === (history.change?.ops.length ?? 1);
}

/** Under the nest's own decision. */
function rowsOf(history: NestHistory, relation: string): Member["strips"] {
  const facts = decisionIn(history.solution);
  if (relation !== "innermost" && !facts.chosen_plan?.length) return [];
  return history.model().database.extend({ facts }).rows(relation);
}

function memberOf(history: NestHistory): Member {
  const [{ nest }, { change }] = [history.model(), history];
  const edits = (change?.edits ?? []).flatMap((edit): ScheduleEdit[] => (isStorage(edit) ? [] : [edit]));
  const isParallel = nest.statements.some(({ loops }) => loops.some(({ parallel }) => parallel));
  return {
    root: nest.op,
    place: sourceLoopOf(history),
    edits,
    strips: rowsOf(history, "offers_strip"),
    blocks: rowsOf(history, "tiled"),
    innermost: rowsOf(history, "innermost"),
    isThreaded: isParallel || edits.some(({ kind }) => kind === "parallel" || kind === "wavefront"),
  };
}
