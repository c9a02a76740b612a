/** The limit that stops rules which never finish. It counts work, so a run fails or succeeds alike on any machine. */
import { UserError, type Position } from "../source.js";

export class WorkLimitError extends UserError {}

/** Looking at a row costs 1. Keeping one costs more, so that the limit bounds memory too. */
export const WORK_PER_ROW = 10;

/** Calling a functor with new arguments, which may solve an integer system. */
export const WORK_PER_CALL = 100;

/** What is at work: a rule or a goal. */
export interface Task {
  readonly position: Position;
}

export class Meter {
  private spent = 0;

  constructor(
    private readonly limit: number,
    public task?: Task,
  ) {}

  spend(work: number): void {
    this.spent += work;
    if (this.spent <= this.limit) return;
    const message = `this rule did not finish within ${this.limit} steps; it may derive new values without end`;
    throw new WorkLimitError(message, this.task?.position);
  }
}

/** Nothing, if the rules run past the limit. */
export function withinLimit<T>(compute: () => T): T | undefined {
  try {
    return compute();
  } catch (error) {
    if (error instanceof WorkLimitError) return undefined;
    throw error;
  }
}
