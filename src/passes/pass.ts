/** What every pass is given, and what it reports. */
import type { Database } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import type { Nest } from "../schedule/nest.js";
import type { Diagnostic, Source } from "../source.js";
import type { Study } from "./analysis.js";
import type { Judgement } from "./judge.js";
import type { NestDecision } from "./report.js";

/** The course of one nest through a pass. */
export interface Account {
  readonly decision: NestDecision;
  readonly nest: Nest;
  /** What stands in the nest's place. */
  readonly after: readonly Op[];
  readonly study: () => Study;
  /** Absent if there was nothing to choose. */
  readonly judgement?: Judgement;
}

export interface PassContext {
  readonly source: Source;
  /** The rules, with the pass's options as facts. */
  readonly rules: Database;
  readonly record: (account: Account) => void;
  readonly warn: (diagnostic: Diagnostic) => void;
}

export type Pass = (module: Op, context: PassContext) => Op;
