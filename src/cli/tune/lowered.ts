/** MLIR is built as C or by LLVM's tools, and a winner in one may lose in the other. This holds it to the second. */
import { UserError } from "../../source.js";
import type { Race } from "../measure-runs.js";
import { Duel } from "./duel.js";
import type { Candidate } from "./entries.js";

export class LoweredDuel {
  private duel?: Promise<Duel | undefined>;

  /** `giveUp` is told why, if the first holder cannot be timed in this way. All then pass. */
  constructor(
    private readonly race: Race,
    private readonly first: Candidate,
    private readonly giveUp: (reason: string) => void,
  ) {}

  /** Whether it beats the last that did. */
  async confirms(label: string, { lowered }: Candidate): Promise<boolean> {
    const program = lowered?.();
    const duel = program && (await (this.duel ??= this.open()));
    return !duel || (await duel.against({ label, program })).verdict === "wins";
  }

  private async open(): Promise<Duel | undefined> {
    const program = this.first.lowered?.();
    try {
      const reply = program && (await this.race.enter({ label: "the model's schedule", program }));
      return reply && new Duel(this.race, program, reply.least);
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      this.giveUp(error.message);
      return undefined;
    }
  }
}
