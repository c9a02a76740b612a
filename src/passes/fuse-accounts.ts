/** Fusion and time tiling add to what is reported of a function's nests, so the accounts wait here until they are done. */
import type { Op } from "../ir/ir.js";
import { isEmpty } from "../select/decide.js";
import type { Account } from "./account.js";
import type { StepReport } from "./report.js";

/** The account of one nest, which may still be amended. */
export class Draft {
  constructor(public account: Account) {}

  /** What stands for the nest in the function. */
  get ops(): readonly Op[] {
    return this.account.rewritten ?? [this.account.nest.op];
  }

  /** The rules have not refused the nest, so later steps may change it. */
  get isOpen(): boolean {
    const { judgement, rewritten } = this.account;
    return (
      rewritten !== undefined || (judgement !== undefined && "decision" in judgement && isEmpty(judgement.decision))
    );
  }

  replace(op: Op, made: readonly Op[]): void {
    if (made[0] === op || !this.ops.includes(op)) return;
    this.account = { ...this.account, rewritten: this.ops.flatMap((each) => (each === op ? made : each)) };
  }

  report(step: StepReport): void {
    const { decision } = this.account;
    const isFirstChange = step.taken && decision.status !== "changed";
    const outcome = isFirstChange && ({ status: "changed", reason: "its steps need no other order" } as const);
    const afterwards = [...new Set([...(this.account.afterwards ?? []), ...(step.taken ? [step.step] : [])])];
    const steps = [...(decision.steps ?? []), step];
    this.account = { ...this.account, afterwards, decision: { ...decision, ...outcome, steps } };
  }
}

export class Drafts {
  private readonly waiting: Draft[] = [];
  private readonly owners = new Map<Op, Draft>();

  get isEmpty(): boolean {
    return this.waiting.length === 0;
  }

  add(account: Account): void {
    const draft = new Draft(account);
    this.waiting.push(draft);
    for (const op of draft.ops) this.owners.set(op, draft);
  }

  /** The draft of the open nest that holds the op, given that of the op around it. */
  holding(op: Op, around: Draft | undefined): Draft | undefined {
    const own = this.owners.get(op);
    if (!own) return around;
    return own.isOpen ? own : undefined;
  }

  /** The accounts in the order in which they came. None is left waiting. */
  release(): Account[] {
    this.owners.clear();
    return this.waiting.splice(0).map(({ account }) => account);
  }
}
