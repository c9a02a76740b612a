/** What every pass is given, and what it reports. */
import type { Database } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import type { Solver } from "../select/decide.js";
import type { Source } from "../source.js";
import type { Account } from "./account.js";
import type { Invocation } from "./advice.js";
import type { RaisingListener } from "./raising.js";

/** A solver that can work while the pass goes on. */
export interface Assistant {
  readonly solver: Solver;
  /** Whether the oldest of the open problems has no outcome yet. */
  isBehind(): boolean;
}

export interface PassContext extends Invocation {
  readonly source: Source;
  /** The rules, with the pass's options as facts. */
  readonly rules: Database;
  readonly assistant?: Assistant;
  readonly record: (account: Account) => void;
  readonly recordRaising?: RaisingListener;
}

export type Pass = (module: Op, context: PassContext) => Op;
