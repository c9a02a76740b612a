/** Questions about the nodes of a description. */
import { namesIn, tellsApart } from "./indices.js";

export const childrenOf = (node) => [...(node.body ?? []), ...(node.otherwise ?? [])];

/** These nodes and all below them. */
export const allNodes = (nodes) => nodes.flatMap((node) => [node, ...allNodes(childrenOf(node))]);

export const placesOf = (node) => [...(node.target ? [node.target] : []), ...(node.reads ?? [])];

export function indicesOf(node) {
  const own = [...(node.lower ?? []), ...(node.upper ?? []), ...(node.constraints ?? []).map(({ index }) => index)];
  return [...own, node.stamp ?? 0, ...placesOf(node).flatMap((place) => place.at ?? [])];
}

/** The array that owns the storage of `name`. */
export const rootOf = (arrays, name) => arrays[name].of ?? name;

/** The names of the arrays whose storage these nodes may write. */
export function writtenRoots(arrays, nodes) {
  const written = allNodes(nodes).flatMap((node) => (node.kind === "effect" ? node.reads : (node.target ?? [])));
  return new Set(written.filter((place) => place.array).map((place) => rootOf(arrays, place.array)));
}

/** Those of the SSA variables in `names` that a node reassigns. */
export function reassigned(node, names) {
  const targets = allNodes([node]).map((each) => each.target?.value);
  return names.filter((name) => targets.includes(name));
}

/**
 * Whether no two iterations of a loop can meet in memory: each array that it writes is its own, or is reached under
 * one name, with one subscript that is the same everywhere and tells the iterations apart.
 */
export function isParallel(arrays, loop) {
  const nodes = allNodes(loop.body);
  if (nodes.some((node) => node.kind === "effect" || node.through === "stateful" || node.lanes)) return false;
  const inner = nodes.filter((node) => node.kind === "loop").map((node) => node.name);
  const places = nodes.flatMap(placesOf).filter((place) => place.array);
  return [...writtenRoots(arrays, loop.body)].every((root) => {
    if (nodes.some((node) => node.kind === "local" && node.array === root)) return true;
    const [first, ...rest] = places.filter((place) => rootOf(arrays, place.array) === root);
    if (arrays[first.array].view === "window" || rest.some((place) => place.array !== first.array)) return false;
    const isShared = (index, dim) => rest.every((place) => JSON.stringify(place.at[dim]) === JSON.stringify(index));
    return first.at.some((index, dim) => tellsApart(index, loop.name, inner) && isShared(index, dim));
  });
}

/** The program without the arrays and symbols that nothing mentions. */
export function withoutUnused(program) {
  const nodes = allNodes(program.body);
  const arrays = nodes.flatMap((node) => [node, ...placesOf(node)]).flatMap(({ array }) => array ?? []);
  const names = nodes.flatMap(indicesOf).flatMap(namesIn);
  const used = new Set([...arrays, ...arrays.map((name) => rootOf(program.arrays, name)), ...names]);
  const kept = (table) => Object.fromEntries(Object.entries(table).filter(([name]) => used.has(name)));
  return { ...program, symbols: kept(program.symbols), arrays: kept(program.arrays) };
}

/** `nodes`, with 0 for the loops that are not in `scope`, and without the variables and locals that are not. */
export function closed(program, nodes, outerScope) {
  const scope = [...outerScope];
  const index = (each) => {
    if (Array.isArray(each)) return [each[0], ...each.slice(1).map(index)];
    return typeof each === "string" && !scope.includes(each) ? 0 : each;
  };
  const place = (each) => (each.at ? { ...each, at: each.at.map(index) } : each);
  const exists = ({ array, value }) =>
    scope.includes(array ?? value) || (array && program.arrays[array].storage !== "local");
  return nodes.flatMap((node) => {
    if (node.kind !== "assign" && node.reads?.some((each) => !exists(each))) return [];
    if (node.target?.array && !exists(node.target)) return [];
    const inner = node.kind === "loop" ? [...scope, node.name] : scope;
    const repairs = {
      lower: (indices) => indices.map(index),
      upper: (indices) => indices.map(index),
      constraints: (constraints) => constraints.map((each) => ({ ...each, index: index(each.index) })),
      stamp: index,
      target: place,
      reads: (places) => places.filter(exists).map(place),
      body: (body) => closed(program, body, inner),
      otherwise: (body) => closed(program, body, inner),
    };
    const entries = Object.entries(node).map(([field, value]) => [field, repairs[field]?.(value) ?? value]);
    scope.push(...[node.target?.value, node.array].filter(Boolean));
    return [Object.fromEntries(entries)];
  });
}

/** Whether a cell is sure to be written before it is read: the first node to use it sets it, and precedes the rest. */
export function isSetFirst(arrays, nodes, name) {
  const isCell = ({ array }) => array !== undefined && rootOf(arrays, array) === name;
  const [first, ...later] = nodes.filter((node) => allNodes([node]).flatMap(placesOf).some(isCell));
  if (first?.kind === "loop") return later.length === 0 && isSetFirst(arrays, first.body, name);
  return first?.kind === "assign" && first.op !== "atomic" && !first.reads.some(isCell);
}
