/** Reads consecutive statements of Fortran as one region. */
import { Atoms } from "../../kernel/atoms.js";
import { kernelPartsOf, type KernelParts, type Result } from "../../kernel/kernel.js";
import { allNodes } from "../../kernel/nodes.js";
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import { isLiveAfter, isLocal } from "../liveness.js";
import { within, type Statement } from "../syntax.js";
import { elementsOf } from "./expressions.js";
import { Reader, type Findings, type Setting } from "./reader.js";
import { run } from "./statements.js";
import type { Bounds, Variable } from "./values.js";

/** What the writer needs beside the kernel. */
export interface Surface {
  /** By their keys, which are those of their bases too. */
  readonly variables: ReadonlyMap<string, Variable>;
  readonly bounds: ReadonlyMap<string, Bounds>;
  /** Tests in Fortran, which come before all others, in this order. */
  readonly conditions: readonly string[];
  /** The source's names that the test uses, in lower case. */
  readonly names: ReadonlySet<string>;
  /** The kinds of statement in it that compilers run through temporaries of their own. */
  readonly costly: ReadonlySet<string>;
  /** The arrays that its own assignments would allocate, so that its test would always fail. */
  readonly unallocated: ReadonlySet<string>;
}

export function readRegion(
  statements: readonly Statement[],
  setting: Setting,
): { parts: KernelParts<Variable>; surface: Surface } {
  const span = { start: statements[0].start, end: statements[statements.length - 1].end };
  const targets = within(statements).flatMap((each) =>
    each.kind === "assign" ? each.target : each.kind === "do" ? each.variable : [],
  );
  const assigned = new Set(targets.map(({ parts }) => parts[parts.length - 1].name.toLowerCase()));
  const findings: Findings = { atoms: new Atoms(), extents: new Map() };
  for (;;) {
    const reader = new Reader(setting, span, assigned, findings, { elementsOf, run });
    const failure = orUnfit(() => reader.run(statements));
    if (reader.isStale) continue;
    if (failure instanceof Unfit) throw failure;
    const { owner } = setting.site;
    const results = [...reader.values].flatMap(([key, { data, form, needs }]): Result<Variable>[] => {
      const target = reader.variables.get(key);
      if (
        !target ||
        target.isOwn ||
        (isLocal(target.root, owner) && target.root === target.entity && !isLiveAfter(target.root, span, owner))
      )
        return [];
      // To store an old value back would race with a thread that assigns it.
      if (setting.hasThreads && !form) unfit(`it assigns to ${target.text}, which threads may share`);
      const isShared = !isLocal(target.root, owner) || setting.hasThreads;
      return [form ? { target, isShared, form, needs } : { target, isShared, value: data, needs: [] }];
    });
    const parts = kernelPartsOf(reader.builder, results, reader.needs, span);
    if (
      allNodes(parts.nodes).some(
        (node) => node.kind === "loop" && node.carried.length > 0 && reader.unordered.includes(node.counter),
      )
    )
      unfit("a do concurrent passes a scalar from one iteration to the next, in an order that is the compiler's own");
    const { variables, bounds, conditions, names, costly, unallocated } = reader;
    return { parts, surface: { variables, bounds, conditions: [...conditions], names, costly, unallocated } };
  }
}
