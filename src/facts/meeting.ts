/** The integer system whose solutions are the pairs of iterations in which two accesses touch the same element. */
import { add, atLeast, constant, equal, subtract, variable } from "../presburger/linear.js";
import type { Constraint, Linear, System } from "../presburger/linear.js";
import type { Access, Subscript } from "../region/accesses.js";
import { iterationsOf } from "../region/domain.js";
import { stridesOf } from "../region/layout.js";
import { commonDepth, type Nest } from "../region/nest.js";
import { memrefOf } from "../ir/ops.js";
import type { Entities } from "./entities.js";
import { subscriptsByRows } from "./rows.js";

export interface Meeting {
  readonly system: System;
  /** For each loop around both accesses, the second iteration less the first. */
  readonly distances: readonly Linear[];
}

/** The name of a variable in the second of two iterations. */
export function second(name: string): string {
  return `${name}'`;
}

/** That the statement's subscripts lie within their dimensions, as far as they are linear in its loops. */
export function inBounds({ nest, accesses }: Entities, statement: number, rename: (name: string) => string): System {
  return accesses
    .filter((access) => access.statement === statement)
    .flatMap(({ buffer, subscripts = [] }) =>
      subscripts.flatMap(({ form }, dim) => {
        if ([...form.terms.keys()].some((name) => nest.space.get(name).kind !== "loop")) return [];
        const index = { ...form, terms: new Map([...form.terms].map(([name, factor]) => [rename(name), factor])) };
        const size = buffer && memrefOf(buffer)?.shape[dim];
        return [atLeast(index, constant(0n)), ...(size === undefined ? [] : [atLeast(constant(size - 1n), index)])];
      }),
    );
}

/** The first `level` distances are zero, and the next is positive if there is one. */
export function carriedAt(distances: readonly Linear[], level: number): System {
  const zeros = distances.slice(0, level).map((expr) => ({ expr, equality: true }));
  return level < distances.length ? [...zeros, atLeast(distances[level], constant(1n))] : zeros;
}

export class Meetings {
  private readonly domains: [System, System][] = [];

  private readonly nest: Nest;

  constructor(private readonly entities: Entities) {
    this.nest = entities.nest;
  }

  /** Those of an access, or their parts if it is compared "by rows". */
  subscriptsOf(access: Access, compared: string): readonly Subscript[] | undefined {
    return (compared === "by rows" && subscriptsByRows(this.entities, access)) || access.subscripts;
  }

  of(a: Access, b: Access, compared: string): Meeting {
    const [{ loops }, other] = [this.nest.statements[a.statement], this.nest.statements[b.statement]];
    const common = loops.slice(0, commonDepth(loops, other.loops));
    const distances = common.map(({ variable: name }) => subtract(variable(second(name)), variable(name)));
    const system = [...this.domainOf(a.statement)[0], ...this.domainOf(b.statement)[1]];
    const [first, later] = [this.elementOf(a, compared), this.elementOf(b, compared)];
    if (first && later) {
      system.push(...first.constraints, ...later.constraints.map((constraint) => this.inSecond(constraint)));
      first.indices.forEach((index, dim) => system.push(equal(index, this.formInSecond(later.indices[dim]))));
    }
    return { system, distances };
  }

  private domainOf(statement: number): [System, System] {
    if (!this.domains[statement]) {
      const domain = iterationsOf(this.nest.statements[statement], this.nest.space);
      this.domains[statement] = [domain, domain.map((constraint) => this.inSecond(constraint))];
    }
    return this.domains[statement];
  }

  /** What must be equal for two accesses to meet. Nothing, if that cannot be said. */
  private elementOf(access: Access, compared: string): { indices: Linear[]; constraints: System } | undefined {
    const subscripts = this.subscriptsOf(access, compared);
    const type = access.buffer && memrefOf(access.buffer);
    if (compared === "anywhere" || !subscripts || !type) return undefined;
    const constraints = this.nest.space.divisionsIn(subscripts.map(({ form }) => form));
    const indices = subscripts.map(({ form, width }, dim) => {
      if (width === 1n) return form;
      const lane = variable(`lane${dim}`);
      constraints.push(atLeast(lane, constant(0n)), atLeast(constant(width - 1n), lane));
      return add(form, lane);
    });
    if (compared !== "by address") return { indices, constraints };
    const strides = stridesOf(type);
    if (!strides || strides.includes(undefined)) return undefined;
    return {
      indices: [indices.reduce((address, index, dim) => add(address, index, strides[dim]), constant(0n))],
      constraints,
    };
  }

  inSecond({ expr, equality }: Constraint): Constraint {
    return { expr: this.formInSecond(expr), equality };
  }

  formInSecond({ constant: offset, terms }: Linear): Linear {
    const renamed = new Map<string, bigint>();
    for (const [name, value] of terms)
      renamed.set(this.nest.space.variables.get(name)?.invariant ? name : second(name), value);
    return { constant: offset, terms: renamed };
  }
}
