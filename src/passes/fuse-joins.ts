/** Runs plain nests in the tiles of their neighbour, as a bias and a ReLU run in those of a matrix product. */
import type { ScheduleEdit } from "../edits/apply.js";
import { isStorage } from "../edits/edit.js";
import { surveyOf } from "../facts/survey.js";
import type { Op } from "../ir/ir.js";
import { replaceInside } from "../ir/ops.js";
import { isLoop } from "../region/extract.js";
import { sourceLoopOf, type Account } from "./account.js";
import { decisionIn } from "./decision.js";
import { isOpen, opsOf, withExamined, type Fused } from "./fuse-accounts.js";
import { examineParty, FUSE, type Member, type Setting } from "./fuse-steps.js";

export function joinTiles({ op, accounts: given }: Fused, setting: Setting): Fused {
  const hosts = new Set(given.filter((account) => isWhole(account) && rowsOf(account, "offers_strip").length > 0));
  if (hosts.size === 0 || given.length === 1) return { op, accounts: given };
  const positions = new Map(given.flatMap((account, at) => (isWhole(account) ? [[account.root, at] as const] : [])));

  // The rules see each of these nests as it stood before its own edits, which are made again together with the join.
  const undone = new Map<Op, readonly Op[]>();
  for (const [root, at] of positions)
    opsOf(given[at]).forEach((made, index) => undone.set(made, index === 0 ? [root] : []));
  const before = withNests(op, undone);
  const accounts = [...given];
  const places = new Map([...positions].map(([root, at]) => [root, opsOf(given[at])]));
  const joined = new Set<Op>();
  const accountAt = (root: Op): number => positions.get(root) ?? -1;

  for (const party of partiesIn(before, (loop) => given[accountAt(loop)], hosts, setting)) {
    // A nest between two hosts may have joined the first.
    const roots = party.slice(party.findLastIndex((root) => joined.has(root)) + 1);
    const members = roots.map((root) => memberOf(given[accountAt(root)]));
    const examined = roots.length > 1 ? examineParty(members, setting) : undefined;
    if (!examined) continue;
    roots.map(accountAt).forEach((at, sweep) => (accounts[at] = withExamined(accounts[at], FUSE, examined, [sweep])));
    for (const { first, last, ops } of examined.changes) {
      for (const root of roots.slice(first, last + 1)) {
        joined.add(root);
        places.set(root, root === roots[last] ? ops : []);
        accounts[accountAt(root)] = { ...accounts[accountAt(root)], fusedInto: ops };
      }
    }
  }
  return { op: joined.size > 0 ? withNests(before, places) : op, accounts };
}

/** Each host with the nests around it, in the order of the text. */
function partiesIn(
  root: Op,
  accountOf: (loop: Op) => Account | undefined,
  hosts: ReadonlySet<Account | undefined>,
  { analysis }: Setting,
): Op[][] {
  const { loops, layer } = surveyOf(root, analysis.source);
  const numbersOf = (holds: (account?: Account) => boolean): number[][] =>
    loops.flatMap((loop, at) => (holds(accountOf(loop)) ? [[at]] : []));
  const facts = {
    has_strips: numbersOf((each) => hosts.has(each)),
    whole_nest: numbersOf((each) => each !== undefined),
    own_edit: loops.flatMap((loop, at) => (accountOf(loop)?.change?.edits ?? []).map(({ kind }) => [at, kind])),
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
function isWhole(account: Account): boolean {
  return isOpen(account) && !account.afterwards?.length && opsOf(account).length === (account.change?.ops.length ?? 1);
}

/** Under the nest's own decision. */
function rowsOf(account: Account, relation: string): Member["strips"] {
  const facts = decisionIn(account.judgement);
  if (relation !== "innermost" && !facts.chosen_plan?.length) return [];
  return account.study().database.extend({ facts }).rows(relation);
}

function memberOf(account: Account): Member {
  const [{ nest }, { change }] = [account.study(), account];
  const edits = (change?.edits ?? []).flatMap((edit): ScheduleEdit[] => (isStorage(edit) ? [] : [edit]));
  const isParallel = nest.statements.some(({ loops }) => loops.some(({ parallel }) => parallel));
  return {
    root: nest.op,
    place: sourceLoopOf(account),
    edits,
    strips: rowsOf(account, "offers_strip"),
    blocks: rowsOf(account, "tiled"),
    innermost: rowsOf(account, "innermost"),
    isThreaded: isParallel || edits.some(({ kind }) => kind === "parallel" || kind === "wavefront"),
  };
}
