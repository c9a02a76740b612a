/**
 * Raising makes a function no faster. In another language than MLIR, a region that is written anew costs tests at run
 * time, code and time to compile. So a function to which nothing else has happened counts as unchanged there.
 */
import type { Op } from "../ir/ir.js";
import { bodyOf, replaceInside, textOf } from "../ir/ops.js";
import { printAlike } from "../ir/print.js";

export class OnlyRaised {
  private readonly functions: ReadonlyMap<string | undefined, { readonly read: Op; raised: Op }>;

  constructor(module: Op) {
    this.functions = new Map(bodyOf(module).ops.map((read) => [textOf(read, "sym_name"), { read, raised: read }]));
  }

  record(raised: Op, from: Op): void {
    const known = this.functions.get(textOf(from, "sym_name"));
    if (known?.raised === from) known.raised = raised;
  }

  /** The module, with each such function as it was read. */
  undone(module: Op): Op {
    return replaceInside(module, (func) => {
      const known = this.functions.get(textOf(func, "sym_name"));
      if (!known || known.raised === known.read) return [func];
      return [printAlike(func, known.raised) ? known.read : func];
    });
  }
}
