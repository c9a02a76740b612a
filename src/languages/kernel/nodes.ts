/** A region while it is being read: IR whose subscripts and bounds are still forms. */
import type { Op, Span, Value } from "../../ir/ir.js";
import type { Atom } from "./atoms.js";
import type { Form } from "./forms.js";
import type { Access, Domain, Need } from "./needs.js";

export interface Carried {
  readonly initial: Value;
  readonly inside: Value;
  readonly next: Value;
  readonly result: Value;
}

export interface Merged {
  readonly then: Value;
  readonly otherwise: Value;
  readonly result: Value;
}

export type Node = { readonly span: Span } & (
  | { readonly kind: "op"; readonly op: Op }
  /** The value of a form, as an index. */
  | { readonly kind: "index"; readonly form: Form; readonly needs: readonly Need[]; readonly result: Value }
  | { readonly kind: "load"; readonly access: Access; readonly result: Value }
  | { readonly kind: "store"; readonly access: Access; readonly value: Value }
  | {
      readonly kind: "loop";
      readonly counter: Atom;
      /** Linear, and each at least zero. */
      readonly bounds: readonly Form[];
      readonly domain: Domain;
      readonly needs: readonly Need[];
      readonly carried: readonly Carried[];
      readonly body: readonly Node[];
    }
  | {
      readonly kind: "if";
      readonly condition: Value;
      /** Present if linear forms say when it holds, or with `isSwapped`, when it does not. */
      readonly guard?: { readonly forms: readonly Form[]; readonly isSwapped: boolean };
      readonly needs: readonly Need[];
      readonly merged: readonly Merged[];
      readonly then: readonly Node[];
      readonly otherwise: readonly Node[];
    }
);

export function allNodes(nodes: readonly Node[]): Node[] {
  return nodes.flatMap((node) => [node, ...allNodes(inside(node))]);
}

function inside(node: Node): readonly Node[] {
  return node.kind === "loop" ? node.body : node.kind === "if" ? [...node.then, ...node.otherwise] : [];
}

export function depthOf(nodes: readonly Node[]): number {
  return Math.max(0, ...nodes.map((node) => Number(node.kind === "loop") + depthOf(inside(node))));
}

/** Only what a store or a value of `live` depends on. `live` gains all values that are used. */
export function pruned(nodes: readonly Node[], live: Set<Value>): Node[] {
  for (;;) {
    const known = live.size;
    const kept = sweep(nodes, live);
    if (live.size === known) return kept;
  }
}

function sweep(nodes: readonly Node[], live: Set<Value>): Node[] {
  return nodes
    .toReversed()
    .flatMap((node) => swept(node, live) ?? [])
    .reverse();
}

function swept(node: Node, live: Set<Value>): Node | undefined {
  const using = (...values: readonly Value[]): Node => (values.forEach((value) => live.add(value)), node);
  switch (node.kind) {
    case "op":
      return live.has(node.op.results[0]) ? using(...node.op.operands) : undefined;
    case "index":
    case "load":
      return live.has(node.result) ? node : undefined;
    case "store":
      return using(node.value);
    case "loop": {
      const carried = node.carried.filter(({ inside, result }) => live.has(inside) || live.has(result));
      using(...carried.flatMap(({ initial, next }) => [initial, next]));
      const body = sweep(node.body, live);
      return body.length + carried.length > 0 ? { ...node, carried, body } : undefined;
    }
    case "if": {
      const merged = node.merged.filter(({ result }) => live.has(result));
      using(...merged.flatMap(({ then, otherwise }) => [then, otherwise]));
      const [then, otherwise] = [sweep(node.then, live), sweep(node.otherwise, live)];
      if (merged.length + then.length + otherwise.length === 0) return undefined;
      // The optimizer reads a branch that gives values only as a test on data.
      const guard = merged.length === 0 ? node.guard : undefined;
      if (!guard) using(node.condition);
      return { ...node, guard, merged, then, otherwise };
    }
  }
}
