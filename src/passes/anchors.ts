/** As in mlir-opt, `builtin.module(gpu.module(pass))` changes only the `gpu.module`s that stand directly in the module. */
import { DEFINITIONS } from "../ir/dialects/index.js";
import type { Op, Span } from "../ir/ir.js";
import { COMPLETE_DIALECTS } from "../ir/reader/context.js";
import { replaceInside } from "../ir/ops.js";
import { UserError } from "../source.js";
import type { Pass } from "./pass.js";

const ANY = "any";

/** The pass still sees the whole module, since a caller anywhere may pass overlapping buffers. */
export function anchored(pass: Pass, anchors: readonly string[]): Pass {
  const wrong = anchors.find((name) => !mayAnchor(name));
  if (wrong) throw new UserError(`a pass cannot be anchored on '${wrong}'; use 'func.func' or 'builtin.module'`);
  const path = anchors[0] === "builtin.module" || anchors[0] === ANY ? anchors.slice(1) : anchors;
  if (path.length === 0) return pass;

  return (module, context) => {
    const { record, recordChange, recordFunctionEdit, recordRaised, recordRaising } = context;
    const spans = reached(module, path).flatMap(({ span }) => span ?? []);
    const isReached = (inner: Span | undefined): boolean =>
      inner !== undefined && spans.some(({ start, end }) => start <= inner.start && inner.start < end);
    const done = pass(module, {
      ...context,
      record: (history) => isReached(history.root.span) && record(history),
      recordChange: recordChange && ((change) => isReached(change.model.nest.op.span) && recordChange(change)),
      recordFunctionEdit: recordFunctionEdit && ((made) => isReached(made.func.span) && recordFunctionEdit(made)),
      recordRaised: recordRaised && ((func, from) => isReached(func.span) && recordRaised(func, from)),
      recordRaising: recordRaising && ((raising, span) => isReached(span) && recordRaising(raising, span)),
    });
    const changed = new Map(reached(done, path).map((op) => [op.span?.start, op]));
    const graft = (op: Op, depth: number): Op =>
      depth === path.length
        ? (changed.get(op.span?.start) ?? op)
        : replaceInside(op, (inner) => [matches(inner, path[depth]) ? graft(inner, depth + 1) : inner]);
    return graft(module, 0);
  };
}

function mayAnchor(name: string): boolean {
  const definition = DEFINITIONS.get(name);
  return definition
    ? Boolean(definition.isolated)
    : name === ANY || (name.includes(".") && !COMPLETE_DIALECTS.test(name));
}

function matches(op: Op, anchor: string): boolean {
  return op.regions.length > 0 && (anchor === ANY ? mayAnchor(op.name) : op.name === anchor);
}

function reached(module: Op, path: readonly string[]): Op[] {
  const inside = (op: Op): readonly Op[] => op.regions.flatMap(({ blocks }) => blocks.flatMap(({ ops }) => ops));
  return path.reduce((ops, anchor) => ops.flatMap(inside).filter((op) => matches(op, anchor)), [module]);
}
