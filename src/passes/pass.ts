/** What every pass is given, and what it reports. */
import type { Database } from "../datalog/database.js";
import type { Op } from "../ir/ir.js";
import type { Sites } from "../region/function/sites.js";
import type { Source } from "../source.js";
import type { NestHistory } from "./history.js";
import type { Invocation } from "./advice.js";
import type { Change } from "./change.js";
import type { FunctionEdit } from "./function/edits.js";
import type { RaisingListener } from "./raising.js";

/** `func` is the function before it. */
export type FunctionChange = { readonly func: Op } & (
  { readonly change: Change } | { readonly sites: Sites; readonly edit: FunctionEdit }
);

export interface PassContext extends Invocation {
  readonly source: Source;
  /** The rules, with the pass's options as facts. */
  readonly rules: Database;
  readonly record: (history: NestHistory) => void;
  /** Somebody reads the histories, so reasons are worth finding. */
  readonly explains: boolean;
  /** Hears of each change that the output has, in the order in which they are made. */
  readonly recordChange?: (change: Change) => void;
  /** Hears of each edit of a whole function. These come before all changes of single nests. */
  readonly recordFunctionEdit?: (made: FunctionChange) => void;
  /** Is given the module that those edits leave. */
  readonly recordEdited?: (module: Op) => void;
  /** Hears of each function that raising has changed, and of what it was before. */
  readonly recordRaised?: (func: Op, from: Op) => void;
  /** Whether a script has claimed the nest or the function, so that the pass leaves it alone. */
  readonly isClaimed?: (op: Op) => boolean;
  readonly recordRaising?: RaisingListener;
  /** Only the order of iterations may change, so no function is edited as a whole. */
  readonly keepsStatements?: boolean;
}

export type Pass = (module: Op, context: PassContext) => Op;
