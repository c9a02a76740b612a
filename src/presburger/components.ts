/** Splits a system and its distances into parts that share no variable, and so can be solved apart. */
import { floorDiv } from "./integers.js";
import type { Linear, System } from "./linear.js";

/** What is known of a variable. It is also a node of a union-find forest. */
class Variable {
  /** Whether a distance, or a constraint with other variables, may be upset by a larger or a smaller value. */
  resistsUp = false;
  resistsDown = false;
  /** The bounds from constraints on this variable alone. */
  min: bigint | undefined;
  max: bigint | undefined;
  parent: Variable | undefined;
  component: Component | undefined;
  /** Its number within its component. */
  index = -1;

  constructor(readonly name: string) {}
}

interface Term {
  readonly variable: Variable;
  readonly coefficient: bigint;
}

/** A distance or a constraint, with its variables looked up once, since this is the hot path. */
interface Entry {
  readonly kind: "distance" | "equality" | "inequality";
  readonly constant: bigint;
  readonly terms: readonly Term[];
}

export class Component {
  /** Where each of its distances stands among all. */
  readonly positions: number[] = [];
  /** Spells out the entries with variables numbered, so components that differ only in names have the same key. */
  key = "";
  private readonly entries: Entry[] = [];
  private variables = 0;

  add(entry: Entry): void {
    this.entries.push(entry);
    this.key += entry.kind[0] + entry.constant;
    for (const { variable, coefficient } of entry.terms) {
      if (variable.index < 0) variable.index = this.variables++;
      this.key += (coefficient === 1n ? "+" : coefficient === -1n ? "~" : `,${coefficient}*`) + variable.index;
    }
  }

  get system(): System {
    const constraints = this.entries.filter(({ kind }) => kind !== "distance");
    return constraints.map((entry) => ({ expr: toLinear(entry), equality: entry.kind === "equality" }));
  }

  get distances(): Linear[] {
    return this.entries.filter(({ kind }) => kind === "distance").map(toLinear);
  }
}

/** The components' integer points, combined freely, give the distances exactly the values that the system's do. */
export function components(system: System, distances: readonly Linear[]): Component[] {
  const variables = new Map<string, Variable>();
  const all = distances.map((form) => toEntry("distance", form, variables));
  for (const { expr, equality } of system) all.push(toEntry(equality ? "equality" : "inequality", expr, variables));
  all.forEach(observe);
  const entries = all.map(relax).filter((entry) => entry !== undefined);
  entries.forEach(connect);

  const found: Component[] = [];
  entries.forEach((entry, position) => {
    const owner = entry.terms.length > 0 ? root(entry.terms[0].variable) : undefined;
    const component = owner?.component ?? new Component();
    if (component !== owner?.component) found.push(component);
    if (owner) owner.component = component;
    if (entry.kind === "distance") component.positions.push(position);
    component.add(entry);
  });
  return found;
}

function toEntry(kind: Entry["kind"], form: Linear, variables: Map<string, Variable>): Entry {
  const terms: Term[] = [];
  for (const [name, coefficient] of form.terms) {
    let variable = variables.get(name);
    if (!variable) variables.set(name, (variable = new Variable(name)));
    terms.push({ variable, coefficient });
  }
  return { kind, constant: form.constant, terms };
}

function toLinear({ constant, terms }: Entry): Linear {
  return { constant, terms: new Map(terms.map(({ variable, coefficient }) => [variable.name, coefficient])) };
}

function observe({ kind, constant, terms }: Entry): void {
  for (const { variable, coefficient } of terms) {
    if (kind === "distance" || terms.length > 1) {
      variable.resistsUp ||= kind !== "inequality" || coefficient < 0n;
      variable.resistsDown ||= kind !== "inequality" || coefficient > 0n;
    } else if (!variable.resistsUp || !variable.resistsDown) {
      narrow(variable, coefficient, constant);
      if (kind === "equality") narrow(variable, -coefficient, -constant);
    }
  }
}

/** Records `coefficient * variable + constant >= 0`. */
function narrow(variable: Variable, coefficient: bigint, constant: bigint): void {
  if (coefficient > 0n) {
    const min = -floorDiv(constant, coefficient);
    if (variable.min === undefined || min > variable.min) variable.min = min;
  } else {
    const max = floorDiv(constant, -coefficient);
    if (variable.max === undefined || max < variable.max) variable.max = max;
  }
}

/**
 * Unties loops that share only a size. In `i < N, j < N` nothing resists a larger N, so whatever is possible at all is
 * possible at its own upper bound, which replaces it. If it has none, both constraints can always be met, and go.
 */
function relax(entry: Entry): Entry | undefined {
  if (entry.terms.length < 2 || entry.terms.every(isTied)) return entry;
  let constant = entry.constant;
  for (const term of entry.terms) {
    if (isTied(term)) continue;
    const extreme = term.coefficient > 0n ? term.variable.max : term.variable.min;
    if (extreme === undefined) return undefined;
    constant += term.coefficient * extreme;
  }
  return { kind: entry.kind, constant, terms: entry.terms.filter(isTied) };
}

function isTied({ variable }: Term): boolean {
  return variable.resistsUp && variable.resistsDown;
}

function root(variable: Variable): Variable {
  while (variable.parent) variable = variable.parent;
  return variable;
}

function connect({ terms }: Entry): void {
  for (let index = 1; index < terms.length; index++) {
    const first = root(terms[0].variable);
    const other = root(terms[index].variable);
    if (other !== first) other.parent = first;
  }
}
