/** The graph of which relation reads which: finds the cycles, and refuses those that have no meaning. */
import { UserError } from "../source.js";
import { named, spelling } from "./program.js";
import type { Conjunction, Declaration, Relation, Rule } from "./program.js";
import type { Atom } from "./syntax.js";

interface Node extends Relation {
  readonly rules: Rule[];
  readonly readers: Node[];
  readonly reads: Read[];
  readonly sources: Set<Node>;
  readonly calls: Set<string>;
  choice: boolean;
  dependsOnChoices: boolean;
  cycle: readonly Node[];
  /** The most conditions that can be under way at once while it is evaluated, each relation counted as a few more. */
  height: number;
}

interface Read {
  readonly node: Node;
  readonly rule: Rule;
  readonly atom: Atom;
  readonly aggregated: boolean;
  /** How many conditions of the rule are under way when this one runs. */
  readonly depth: number;
}

/** A relation is evaluated from within the rule that first reads it, so the call stack limits chains of them. */
const MOST_HEIGHT = 2000;
const HEIGHT_OF_RELATION = 4;

export interface Graph {
  readonly relations: ReadonlyMap<string, Relation>;
  readonly callers: ReadonlyMap<string, readonly Relation[]>;
}

export function stratify(declarations: ReadonlyMap<string, Declaration>, rules: readonly Rule[]): Graph {
  const nodes = new Map<string, Node>();
  for (const declaration of declarations.values()) {
    nodes.set(declaration.name, {
      id: nodes.size,
      declaration,
      rules: [],
      readers: [],
      reads: [],
      sources: new Set(),
      calls: new Set(),
      choice: false,
      dependsOnChoices: false,
      cycle: [],
      height: 0,
    });
  }
  for (const rule of rules) addRule(rule, nodes);
  for (const component of components(nodes.values())) checkComponent(component);

  const callers = new Map<string, Node[]>();
  for (const node of nodes.values()) {
    if (node.choice) continue;
    for (const read of node.reads) if (read.node.readers.at(-1) !== node) read.node.readers.push(node);
    for (const functor of node.calls) callers.set(functor, [...(callers.get(functor) ?? []), node]);
  }
  return { relations: nodes, callers };
}

function addRule(rule: Rule, nodes: ReadonlyMap<string, Node>): void {
  const head = named(nodes, rule.head.relation);
  if (head.rules.length > 0 && head.choice !== rule.choice) {
    throw new UserError(`'${nameOf(head)}' cannot have both '.choice' rules and ordinary ones`, rule.position);
  }
  head.choice = rule.choice;
  head.rules.push(rule);
  const addReads = (alternatives: readonly Conjunction[], outer: number): void => {
    for (const conjunction of alternatives) {
      let depth = outer;
      for (const condition of conjunction) {
        depth++;
        if (condition.kind === "aggregate") addReads(condition.alternatives, depth);
        if (condition.kind === "call") head.calls.add(condition.functor);
        if (condition.kind !== "atom") continue;
        const node = named(nodes, condition.relation);
        head.sources.add(node);
        head.reads.push({ node, rule, atom: condition, aggregated: outer > 0, depth });
      }
    }
  };
  addReads(rule.alternatives, 0);
}

/** Tarjan's strongly connected components, each after those that it reads. */
function components(nodes: Iterable<Node>): Node[][] {
  const found: Node[][] = [];
  const stack: Node[] = [];
  const depths = new Map<Node, number>();
  const visit = (node: Node): number => {
    const known = depths.get(node);
    if (known !== undefined) return known;
    const depth = stack.push(node) - 1;
    if (depth > MOST_HEIGHT) throw tooDeep(node);
    depths.set(node, depth);
    let lowest = depth;
    for (const read of node.reads) lowest = Math.min(lowest, visit(read.node));
    if (lowest < depth) return lowest;
    const component = stack.splice(depth);
    for (const member of component) depths.set(member, Infinity);
    found.push(component);
    return Infinity;
  };
  for (const node of nodes) visit(node);
  return found;
}

function checkComponent(component: readonly Node[]): void {
  const reads = component.flatMap((node) => node.reads);
  const inner = reads.filter((read) => component.includes(read.node));
  const dependsOnChoices = component.some((node) => node.choice) || reads.some((read) => read.node.dependsOnChoices);
  const height = reads.reduce((most, read) => Math.max(most, read.node.height + read.depth), 0) + HEIGHT_OF_RELATION;
  if (height > MOST_HEIGHT) throw tooDeep(component[0]);
  for (const node of component) {
    node.height = height;
    node.dependsOnChoices = dependsOnChoices;
    if (inner.length > 0) node.cycle = component;
  }
  if (inner.length > 0) checkCycle(component, inner, reads);
  const counted = reads.find((read) => read.aggregated && read.node.dependsOnChoices);
  if (counted) {
    throw errorAt(blame(counted), `'${nameOf(counted.node)}' depends on a choice, so no aggregate may range over it`);
  }
}

function checkCycle(component: readonly Node[], inner: readonly Read[], reads: readonly Read[]): void {
  // The base rules load on their own, so a user's rule in the cycle is the one to change.
  const latest = inner.reduce((a, b) => (b.rule.rank > a.rule.rank ? b : a));
  const among = component.length > 1 ? ` (the cycle holds ${component.map(nameOf).join(", ")})` : "";
  const negative = inner.find((read) => read.aggregated || read.atom.negated);
  if (negative) {
    const message = `'${nameOf(negative.node)}' depends on itself through ${negative.aggregated ? "an aggregate" : "a negation"}`;
    throw errorAt(
      negative.rule.rank === latest.rule.rank ? negative : latest,
      `${message}, so the rules cannot be stratified${among}`,
    );
  }
  const keyed = component.find((node) => node.declaration.key);
  if (keyed) throw errorAt(latest, `'${nameOf(keyed)}' has a key, so it cannot depend on itself${among}`);
  if (latest.node.dependsOnChoices) {
    const cause = reads.find((read) => read.node.dependsOnChoices && !component.includes(read.node));
    const blamed = cause && blame(cause).rule.rank > latest.rule.rank ? blame(cause) : latest;
    throw errorAt(blamed, `'${nameOf(latest.node)}' depends on a choice, so it cannot be recursive${among}`);
  }
}

/** Follows a dependence on a choice down to a user's rule, if one brought it in. */
function blame(read: Read): Read {
  const reached = new Set([read]);
  for (const each of reached) {
    if (each.rule.rank > 0) return each;
    for (const next of each.node.reads) if (next.node.dependsOnChoices) reached.add(next);
  }
  return read;
}

function tooDeep(node: Node): UserError {
  return new UserError(`'${nameOf(node)}' is in too long a chain of relations`, node.declaration.position);
}

function nameOf(node: Node): string {
  return spelling(node.declaration.name);
}

function errorAt({ rule, atom }: Read, message: string): UserError {
  return new UserError(message, { source: rule.position.source, offset: atom.at });
}
