/** When the test before a region may read a size or a row: only where the source is sure to read it too. */
import type { Atom, Atoms } from "./atoms.js";
import { constantOf, difference, distinct, scaled } from "./forms.js";
import type { Form } from "./forms.js";
import { chainOf, type Base, type Need } from "./needs.js";
import type { Ranges } from "./ranges.js";
import type { Grounds } from "./test.js";
import { unfit } from "./unfit.js";
import type { Subject } from "./subject.js";

export function groundsOf({ needs, atoms, ranges }: Subject): Grounds {
  return {
    rowsOf: (pitch) => rowsOf(pitch, needs, atoms, ranges),
    whenLoaded(key) {
      const loads = needs.flatMap((need) => (need.kind === "load" && need.key === key ? need : []));
      loads.sort((a, b) => chainOf(a.domain).length - chainOf(b.domain).length);
      for (const { domain } of loads) {
        const forms = ranges.occupancy(domain);
        if (forms?.every((form) => (constantOf(form) ?? 0n) >= 0n)) return forms;
      }
      const what = loads.at(0)?.description ?? "a size";
      return unfit(
        `${what} is read only under a condition, so it cannot be read ahead`,
        "read it into a local variable before the loops",
      );
    },
  };
}

/** The first and the last row of a table that the source reads, and when it is sure to read both. */
export function rowsOf(
  pitch: Atom,
  needs: readonly Need[],
  atoms: Atoms,
  ranges: Ranges,
): ReturnType<Grounds["rowsOf"]> {
  const rows = needs.flatMap((need) => (need.kind === "row" && need.base.table?.pitch === pitch ? need : []));
  const base: Base = rows[0].base;
  const when: Form[] = [];
  const [first, last] = (["min", "max"] as const).map((side) => {
    const ends = rows.map(({ index, domain }) => ({
      forms: ranges.ends(
        side,
        atoms.linear(index) ?? unfit(`the row ${atoms.describe(index)} of ${base.name} is not affine`),
        domain,
      ),
      when: ranges.occupancy(domain),
    }));
    const end = atoms.computed(
      side,
      ends.flatMap(({ forms }) => forms),
      `${base.name}_${side}_row`,
    );
    const sure = ends.filter((each) => each.when && each.forms.length === 1);
    if (sure.length === 0)
      unfit(
        `the rows of ${base.name} are read only under a condition, so they cannot be looked at ahead`,
        "keep the matrix in one array",
      );
    when.push(...sure.flatMap((each) => each.when ?? []));
    const reached = atoms.computed(
      side,
      sure.flatMap(({ forms }) => forms),
      `${base.name}_${side}_row`,
    );
    when.push(scaled(difference(end, reached), side === "min" ? 1n : -1n));
    return end;
  });
  return { base, first, last, when: distinct(when) };
}
