/** Limits on work. The unit is one constraint read or derived, so that no answer depends on the machine. */

export const DEFAULT_BUDGET = 200_000;

export class Meter {
  constructor(private left: number) {}

  /** Whether `work` is affordable. After one refusal all are refused, so that a search unwinds at once. */
  spend(work: number): boolean {
    this.left -= work;
    return this.left >= 0;
  }

  get exhausted(): boolean {
    return this.left < 0;
  }
}
