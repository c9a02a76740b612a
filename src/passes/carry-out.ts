/** From edits to IR: apply them to a nest's tree, test the result, and generate it. Passes and scripts all come this way. */
import type { Database } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import { WorkLimitError } from "../datalog/work.js";
import { applyEdit, type ScheduleEdit } from "../edits/apply.js";
import { Unsupported } from "../edits/edit.js";
import { withRegisterTiles } from "../edits/registers.js";
import { withoutOverflowFlags } from "../edits/storage/wrap.js";
import { treeFacts } from "../facts/tree.js";
import { lostAnnotation } from "../generate/annotations.js";
import { generate } from "../generate/generate.js";
import type { Op } from "../ir/ir.js";
import { rootsOf } from "../region/nest.js";
import { regionOf, type Region } from "../region/tree.js";
import type { NestModel } from "./analysis.js";
import { allowanceFor, defaultsFor } from "./allowances.js";
import { wrappingOps } from "./wrapping.js";

/** Why edits are not made. The text of the first two holds ids of the model. */
export type Fault =
  /** A row of `broken`. */
  | { readonly kind: "illegal"; readonly row: Tuple; readonly region: Region }
  | { readonly kind: "unwritable"; readonly reason: string; readonly subject: Tuple[number] }
  | { readonly kind: "unsupported"; readonly reason: string };

export function summaryOf(fault: Fault): string {
  if (fault.kind === "illegal") return "its schedule would break a dependence";
  return fault.kind === "unwritable" ? `its schedule ${fault.reason}` : fault.reason;
}

export type Outcome =
  | { readonly ops: readonly Op[]; readonly region: Region; readonly fault?: undefined }
  | { readonly ops?: undefined; readonly region?: undefined; readonly fault: Fault };

export interface Tested {
  readonly region: Region;
  /** The model's, with the facts of the tree. */
  readonly database: Database;
}

/** With `bare`, no guard is lifted out of an outermost loop. */
export function carryOut(model: NestModel, edits: readonly ScheduleEdit[], bare = false): Outcome {
  return written(model, test(model, edits), bare);
}

/** The IR of a region that has passed its test. */
export function written(model: NestModel, tested: Tested | Fault, bare = false): Outcome {
  if ("kind" in tested) return { fault: tested };
  const { region, database } = tested;
  const made = generate(region.nest, withoutOverflowFlags(region.tree, wrappingOps(model, database)), bare);
  if (!made) return { fault: { kind: "unsupported", reason: "its new bounds are too hard to derive" } };
  const fault = lossOf(model, made);
  return fault ? { fault } : { ops: [...region.before, ...made], region };
}

/** The fault of ops that would take the nest's place without one of its annotations. */
export function lossOf({ nest }: NestModel, ops: readonly Op[]): Fault | undefined {
  const lost = lostAnnotation(rootsOf(nest), ops);
  return lost === undefined ? undefined : { kind: "unsupported", reason: `it would lose the attribute '${lost}'` };
}

/** The model's region after the edits, legal or not. It throws `Unsupported`. */
export function edited(model: NestModel, edits: readonly ScheduleEdit[]): Region {
  const defaults = defaultsFor(model);
  return edits.reduce((region, edit) => applyEdit(region, edit, defaults), regionOf(model.nest, model.accesses));
}

export function test(model: NestModel, edits: readonly ScheduleEdit[]): Tested | Fault {
  return testRegion(model, () => edited(model, edits));
}

export function testRegion(model: NestModel, make: () => Region): Tested | Fault {
  return orUnsupported((): Tested | Fault => {
    const { region, faults } = withRegisterTiles(make(), (shape, statements) => allowanceFor(model, shape, statements));
    const database = model.database.extend(treeFacts(model, region.tree));
    const [unwritable] = database.rows("unwritable");
    if (unwritable) return { kind: "unwritable", reason: String(unwritable[0]), subject: unwritable[1] };
    // What is proved says more than what is feared.
    const broken = database.rows("broken");
    const row = broken.find(([, , compared]) => compared !== "anywhere") ?? broken.at(0);
    if (row) return { kind: "illegal", row, region };
    return faults.length > 0 ? { kind: "unsupported", reason: faults[0] } : { region, database };
  });
}

export function orUnsupported<T>(attempt: () => T): T | Fault {
  try {
    return attempt();
  } catch (error) {
    if (error instanceof WorkLimitError)
      return { kind: "unsupported", reason: "it is past the work limit of the rules" };
    if (error instanceof Unsupported) return { kind: "unsupported", reason: error.message };
    throw error;
  }
}
