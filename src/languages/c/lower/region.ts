/** Reads consecutive statements of C as one region. */
import { isOwned } from "../../kernel/buffers.js";
import { kernelPartsOf, type KernelParts, type Result } from "../../kernel/kernel.js";
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import { isLiveAfter } from "../liveness.js";
import type { Entity, Statement } from "../syntax.js";
import { evaluate } from "./expressions.js";
import { Reader, type Findings, type Setting } from "./reader.js";
import { run } from "./statements.js";
import { isExposed, watchOf } from "./variables.js";

export function readRegion(statements: readonly Statement[], setting: Setting): KernelParts<Entity> {
  const last = statements[statements.length - 1];
  const span = { start: statements[0].start, end: last.end };
  const findings: Findings = { written: new Set(), tables: new Set(), addressed: new Set() };
  setting.checkPragmas(span);
  for (;;) {
    const reader = new Reader(setting, span, findings, { evaluate, run });
    const failure = orUnfit(() => reader.run(...statements));
    if (reader.isStale) continue;
    if (failure instanceof Unfit) throw failure;
    const changed = [...reader.variables.keys()].filter((entity) => !reader.own.has(entity));
    const watches = changed.filter(isExposed).map((entity) => watchOf(reader, entity, true));
    const live = changed.filter((entity) => isExposed(entity) || isLiveAfter(entity, last, setting.owner));
    return kernelPartsOf(
      reader.builder,
      live.map((entity) => ({ ...resultOf(reader, entity), isShared: setting.hasThreads || isExposed(entity) })),
      [...reader.needs, ...watches],
      span,
    );
  }
}

function resultOf({ variables }: Reader, target: Entity): Result<Entity> {
  const value = variables.get(target);
  if (value?.kind === "float" || (value?.kind === "integer" && !value.form))
    return { target, value: value.data, needs: [] };
  if (value?.kind === "integer" && value.form) return { target, form: value.form, needs: value.needs };
  if (value?.kind === "pointer" && !value.origin.base.table && !isOwned(value.origin.base))
    return { target, form: value.offset, from: value.origin.base.address, needs: value.needs };
  return unfit(
    `${target.name} is used after the loops, and where it then points is not known`,
    `declare ${target.name} inside the loops`,
  );
}
