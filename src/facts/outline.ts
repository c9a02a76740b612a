/**
 * The outline of a nest: its statements, loops and accesses, without any size or subscript. Different nests often have
 * the same one, and then share all that the rules derive from it alone.
 */
import type { Database, Layer } from "../datalog/database.js";
import type { Tuple } from "../datalog/values.js";
import type { Nest } from "../region/nest.js";

/** The rules derive the same rows whichever facts are listed here. A good list makes many nests alike. */
const OUTLINE = new Set(
  `statement arithmetic divisions rounds guarded guarded_otherwise value_flows
   loop continues constant_trips declared_parallel has_iter_args bound_reads guard_reads uneven bound_may_fail
   slides_along counts_from not_affine access access_position access_operand`.split(/\s+/),
);

/** A larger nest is unlikely to have a like, and what is kept for it doubles with each loop. */
const MOST_STATEMENTS = 4;
const MOST_DEPTH = 6;
const MOST_REMEMBERED = 200;

export class Outlines {
  private readonly known = new Map<string, Database>();

  constructor(private readonly module: Database) {}

  /** The module's database, with the facts of a nest on top. */
  extend({ statements }: Nest, layer: Layer): Database {
    const isLarge = statements.length > MOST_STATEMENTS || statements.some(({ loops }) => loops.length > MOST_DEPTH);
    if (isLarge) return this.module.extend(layer);
    const outline: Record<string, readonly Tuple[]> = {};
    const details: Record<string, Layer["facts"][string]> = {};
    for (const name in layer.facts) {
      const rows = layer.facts[name];
      if (typeof rows === "function" || !OUTLINE.has(name)) details[name] = rows;
      else outline[name] = rows;
    }
    let key = "";
    for (const name in outline) key += `${name} ${outline[name].join(";")}\n`;
    let base = this.known.get(key);
    if (!base) {
      if (this.known.size === MOST_REMEMBERED) this.known.clear();
      this.known.set(key, (base = this.module.extend({ facts: outline, isShared: true })));
    }
    return base.extend({ facts: details, functors: layer.functors });
  }
}
