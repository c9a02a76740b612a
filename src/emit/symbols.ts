/** The functions and globals of a module, with those of the modules in it, and which of them use which. */
import type { Op } from "../ir/ir.js";
import { bodyOf, textOf, walk } from "../ir/ops.js";

export function hasBody(op: Op): boolean {
  return (op.regions.at(0)?.blocks.length ?? 0) > 0;
}

/** Its code or its data is in some other file. */
export function isExternal(op: Op): boolean {
  return op.name === "func.func" ? !hasBody(op) : !op.attributes.has("initial_value");
}

export function symbolName(op: Op): string {
  return textOf(op, "sym_name") ?? "";
}

export class Symbols {
  /** Each op that stands directly in a module, in the order of the text. */
  readonly all: Op[] = [];
  private readonly tables = new Map<Op, ReadonlyMap<string | undefined, Op>>();

  constructor(module: Op) {
    this.add(module);
  }

  private add(module: Op): void {
    const ops = hasBody(module) ? bodyOf(module).ops : [];
    const table = new Map(ops.map((op) => [symbolName(op), op]));
    for (const op of ops) {
      if (op.name === "builtin.module") this.add(op);
      else this.all.push(op);
      this.tables.set(op, table);
    }
  }

  /** What a name means inside `user`. */
  find(name: string | undefined, user: Op): Op | undefined {
    return this.tables.get(user)?.get(name);
  }

  /** `root`, and all that it calls or reads, directly or not. */
  reachedFrom(root: Op): Set<Op> {
    const reached = new Set([root]);
    for (const user of reached) {
      walk(user, (op) => {
        const name = op.name === "func.call" ? "callee" : op.name === "memref.get_global" ? "name" : undefined;
        const used = name && this.find(textOf(op, name), user);
        if (used) reached.add(used);
      });
    }
    return reached;
  }
}
