/** Where a whole register tile lies within a domain. */
import { add, offset, variable, type System } from "../../presburger/linear.js";
import { maySolve } from "../../presburger/omega.js";
import { simplify } from "../../presburger/project.js";
import { limitsOf, spanning, type Limits } from "../../region/extent.js";
import type { RegistersHead, Strip } from "../../region/tree.js";

export interface Tile extends Pick<RegistersHead, "rows" | "stream" | "lanes"> {
  readonly descends?: boolean;
  /** For a narrow tile, the lanes of the whole one that it fills a part of. */
  readonly panel?: Strip;
}

/** Where the whole of a tile lies in a domain: if `test` holds, then between these limits of the stream. */
export interface Box extends Limits {
  readonly test: System;
}

/** Each constraint must hold at the corner of the tile where it is nearest to failing. Nothing, if no tile is whole. */
export function boxOf(domain: System, { rows, stream, lanes }: Tile, known: System): Box | undefined {
  const atCorners = domain.map(({ expr }) => ({
    equality: false,
    expr: [rows, lanes].reduce((form, strip) => {
      const factor = strip && form.terms.get(strip.loop.variable);
      if (!factor) return form;
      const corner = factor > 0n ? strip.origin : offset(strip.origin, strip.size - 1n);
      return add(add(form, variable(strip.loop.variable), -factor), corner, factor);
    }, expr),
  }));
  if (!maySolve([...known, ...atCorners])) return undefined;
  const streams = ({ expr }: System[number]): boolean => stream !== undefined && expr.terms.has(stream.variable);
  const others = atCorners.filter((constraint) => !streams(constraint));
  const { lower, upper } = limitsOf(simplify(atCorners.filter(streams), [...known, ...others]), stream?.variable ?? "");
  return { lower, upper, test: simplify([...others, ...spanning({ lower, upper })], known) };
}
