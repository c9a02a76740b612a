/** MLIR is built as C or by LLVM's tools, and a winner in one may lose in the other. This holds it to the second. */
import type { Program } from "../../measure/harness.js";
import { UserError } from "../../source.js";
import type { Race } from "../measure-runs.js";
import { Duel, type Outcome } from "./duel.js";
import type { Candidate } from "./entries.js";

export class LoweredDuel {
  private duel?: Promise<Duel | undefined>;

  /** `giveUp` is told why, if the first holder cannot be timed in this way. */
  constructor(
    private readonly race: Race,
    private readonly first: Candidate,
    private readonly giveUp: (reason: string) => void,
  ) {}

  /** How it does against the last that won. Nothing, if it is no MLIR or nothing can be timed in this way. */
  async against(label: string, { lowered }: Candidate): Promise<Outcome | undefined> {
    if (!lowered || !this.first.lowered) return undefined;
    const duel = await (this.duel ??= this.open(this.first.lowered));
    return duel?.against({ label, program: lowered() });
  }

  private async open(lower: () => Program): Promise<Duel | undefined> {
    try {
      const program = lower();
      const reply = await this.race.enter({ label: "the model's schedule", program });
      if (!reply) throw new UserError("the model's schedule takes too long when it is lowered");
      return new Duel(this.race, program, reply.least);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.giveUp(error.message);
      return undefined;
    }
  }
}
