/** Has rules/fuse/script-shifts.dl fill in the shifts and the skew that a line of a script leaves open. */
import type { Layer } from "../datalog/database.js";
import type { FusionEdit } from "../edits/edit.js";
import type { Entities } from "../facts/entities.js";
import { sweepFacts } from "../facts/fuse.js";
import type { NestModel } from "../passes/analysis.js";
import { orUnsupported, test, type Fault } from "../passes/carry-out.js";
import type { Site } from "../passes/change.js";
import { framed } from "../passes/fuse-steps.js";
import type { StageResult } from "../passes/stages.js";
import { rootsOf } from "../region/nest.js";
import { Refusal } from "./faults.js";
import { variablesOf } from "./program.js";
import type { Line } from "./syntax.js";

export interface Completed {
  readonly edit: FusionEdit;
  /** For queries. Absent if the line leaves nothing open. */
  readonly derivation?: StageResult;
}

const SUBJECTS = ["line_shift", "line_skew", "too_little_skew"];

/** `model` is of the loops that the edit is made of. It throws a `Refusal` if nothing that the rules give is legal. */
export function completed(edit: FusionEdit, model: NestModel, { analysis, functionName }: Site, line: Line): Completed {
  const lacksSkew = edit.kind === "time-tile" && edit.skew === undefined;
  if (edit.shifts && !lacksSkew) return { edit };
  const faultOf = (tried: FusionEdit): Fault | undefined => {
    const tested = test(model, [tried]);
    return "kind" in tested ? tested : undefined;
  };
  // Blocks of one step test the shifts apart from the skew.
  const alone =
    edit.kind === "fuse" ? edit : { ...edit, steps: 1n, window: 1n, skew: 0n, panel: undefined, threads: 1n };
  const unshifted = faultOf(edit.shifts ? edit : alone);
  if (unshifted && unshifted.kind !== "illegal") throw new Refusal(line, model, unshifted);

  const members = rootsOf(model.nest).filter((root) =>
    edit.loops.some(({ value }) => variablesOf(root).includes(value)),
  );
  const root = edit.kind === "fuse" ? framed(members) : model.nest.op;
  const sweeps = analysis.model(analysis.nestAt(root), functionName, (entities) => [
    sweepFacts(entities, edit.kind === "time-tile", analysis.source),
    lineFacts(edit, unshifted !== undefined, entities, faultOf),
  ]);
  const refusal = (fault: Fault, what: string): Refusal => {
    const most = sweeps.database.match("parameter", ["greatest_shift", undefined]).at(0)?.[1] ?? 0;
    return new Refusal(line, model, fault, fault.kind === "illegal" ? `no ${what} up to ${most} helps` : undefined);
  };

  const whole = orUnsupported((): FusionEdit => {
    const shifts = edit.shifts ?? shiftsIn(sweeps);
    if (!edit.shifts && unshifted && faultOf({ ...alone, shifts })) throw refusal(unshifted, "shift");
    if (!lacksSkew) return { ...edit, shifts };
    const skew = sweeps.concluded("line_skew").at(0)?.[0];
    const unskewed = skew === undefined && faultOf({ ...edit, shifts });
    if (unskewed) throw refusal(unskewed, "skew");
    return { ...edit, shifts, skew: BigInt(skew ?? 0) };
  });
  if (whole.kind !== "fuse" && whole.kind !== "time-tile") throw new Refusal(line, model, whole);
  return { edit: whole, derivation: { name: edit.kind, model: () => sweeps, facts: {}, subjects: SUBJECTS } };
}

function lineFacts(
  edit: FusionEdit,
  isIllegal: boolean,
  entities: Entities,
  faultOf: (tried: FusionEdit) => Fault | undefined,
): Layer {
  const facts = {
    asked_together: [[]],
    asked_shifts: edit.shifts ? [] : [[]],
    illegal_unshifted: isIllegal ? [[]] : [],
  };
  if (edit.kind === "fuse") return { facts };
  return {
    facts: {
      ...facts,
      asked_pin: (edit.pinned ?? []).map((count) => [count - 1]),
      asked_skew: edit.skew === undefined ? [[]] : [],
    },
    functors: {
      legal_with_skew: (skew) => !faultOf({ ...edit, shifts: edit.shifts ?? shiftsIn(entities), skew: BigInt(skew) }),
    },
  };
}

/** Those of all sweeps but the first. */
function shiftsIn({ concluded }: Entities): bigint[] {
  return concluded("line_shift")
    .toSorted(([a], [b]) => Number(a) - Number(b))
    .map(([, positions]) => BigInt(positions));
}
