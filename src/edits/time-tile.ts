/**
 * Runs several steps of a time loop over one window of rows before the window moves on, each step further behind by
 * the skew (Wonnacott, "Using time skewing to eliminate idle time due to memory bandwidth and network limitations", 2000).
 *
 *     for t { for i { S }; for i { T } }      for steps { for window { for t { for i in window - skew * t { S }; ... } } }
 *
 * Where rows are too large for a cache, the loops inside the sweeps are cut too, into panels with a skew of their own.
 */
import type { Op } from "../ir/ir.js";
import { accessedBy } from "../ir/ops.js";
import { add, constant, offset, subtract, variable, type Linear } from "../presburger/linear.js";
import type { Loop, Nest } from "../region/nest.js";
import { formKey } from "../region/space.js";
import { fixedRowOf } from "../region/sweeps.js";
import { isPointLoop, type Leaf, type LoopHead, type Region } from "../region/tree.js";
import { chainOf, nameOf, rebounded, replaced } from "./chain.js";
import { Unsupported, type FusionEdit, type Panel } from "./edit.js";
import { headsOf, inStrips, loopLike, shiftsFor, windowLoop, type Member } from "./windows.js";

/** With threads, so many blocks of steps, or so many panels, run at once, each `lead` positions behind the one before. */
export function timeTile(region: Region, edit: FusionEdit & { kind: "time-tile" }): Region {
  const { nest } = region;
  const { steps, window, skew = 0n, panel, threads = 1n, lead = window } = edit;
  const chain = chainOf(region, edit.loops);
  const [{ loop: time }] = chain.heads;
  if (lead % window !== 0n) throw new Unsupported("the lead must be a multiple of the window");
  if (chain.inside.some(({ path }) => path.length < 2))
    throw new Unsupported(`${nameOf(time)} holds a statement outside its inner loops`);
  const block = { ...loopLike(nest, time, "steps"), step: panel ? steps : steps * threads, parallel: false };
  const thread = {
    ...loopLike(nest, time, "thread"),
    lower: [constant(0n)],
    upper: [constant(threads)],
    parallel: true,
  };
  const share = threads > 1n ? variable(thread.variable) : constant(0n);
  const first = panel ? variable(block.variable) : add(variable(block.variable), share, steps);
  const elapsed = subtract(variable(time.variable), variable(block.variable));
  const leaves = rebounded(chain.inside, chain.heads[0], {
    lower: [first],
    upper: [...time.upper, offset(first, steps)],
    parallel: false,
  });

  const sweeps = [...new Set(leaves.map(({ path }) => path[1]))].filter(isPointLoop);
  const shifts = shiftsFor(sweeps.length, edit.shifts);
  if (edit.pinned?.some((count) => count > sweeps.length))
    throw new Unsupported(`${nameOf(time)} holds only ${sweeps.length} loops`);
  const whole = sweeps.map((head, at): Member => {
    const own = leaves.filter(({ path }) => path[1] === head);
    const pin = edit.pinned?.includes(at + 1) ? rowOf(region, head, own) : undefined;
    return { head, leaves: own, shift: shifts[at], pin };
  });
  const cut = panel && inPanels(nest, whole, panel, { steps, elapsed, threads, share });
  const members = cut?.members ?? whole;

  const { before, loop } = windowLoop(nest, members, window, skew * (block.step - 1n) + lead * (threads - 1n));
  const windows = { ...loop, parallel: false };
  const front = { ...loopLike(nest, windows, "front"), step: lead };
  const from = add(variable(front.variable), variable(thread.variable), -lead);
  const pipeline = [front, thread, { ...windows, lower: [from], upper: [offset(from, lead)] }];
  const { heads, conditions } = headsOf([block, ...(cut ? [cut.loop] : []), ...(threads > 1n ? pipeline : [windows])]);
  const start = add(variable(loop.variable), elapsed, -skew);
  const made = inStrips(members, [...heads, leaves[0].path[0]], conditions, start, window);
  return { ...replaced(region, chain, made), before: [...region.before, ...(cut?.before ?? []), ...before] };
}

/** A block of steps: how many of them have passed, and which of the threads runs. */
interface Progress {
  readonly steps: bigint;
  readonly elapsed: Linear;
  readonly threads: bigint;
  readonly share: Linear;
}

/** The loop over panels, and the sweeps with the loops directly inside them cut down to one panel. */
function inPanels(
  nest: Nest,
  sweeps: readonly Member[],
  { width, skew = 0n, shifts: given }: Panel,
  { steps, elapsed, threads, share }: Progress,
): { before: Op[]; loop: Loop; members: Member[] } {
  const shifts = shiftsFor(sweeps.length, given);
  const inner = sweeps.map(({ head: sweep, leaves }, at) =>
    [...new Set(leaves.map(({ path }) => path.at(2)))].map((head): Member => {
      if (!head || !isPointLoop(head))
        throw new Unsupported(`${nameOf(sweep.loop)} holds a statement outside its inner loops, so it has no panels`);
      return { head, leaves: leaves.filter(({ path }) => path[2] === head), shift: shifts[at] };
    }),
  );
  const { before, loop } = windowLoop(nest, inner.flat(), width * threads, skew * (steps - 1n), "panel");
  const start = add(add(variable(loop.variable), share, width), elapsed, -skew);
  const members = sweeps.map((sweep, at) => ({
    ...sweep,
    leaves: inner[at].flatMap((member) => inStrips([member], member.leaves[0].path.slice(0, 2), [], start, width)),
  }));
  return { before, loop: { ...loop, parallel: false }, members };
}

/** The one row that a sweep stores to. Where that is negative the sweep does nothing, so no window need hold it. */
function rowOf({ nest, accesses }: Region, { loop }: LoopHead, leaves: readonly Leaf[]): Linear {
  const rows = accesses
    .filter(({ statement }) => leaves.some((leaf) => leaf.statement.position === statement))
    .filter(({ op }) => op.results.length === 0 || !accessedBy(op))
    .map((access) => fixedRowOf(nest, access));
  const [row] = rows;
  if (row && rows.every((other) => other && formKey(other) === formKey(row))) return row;
  throw new Unsupported(`${nameOf(loop)} does not store to one row only`);
}
