/**
 * The plain meaning of a statement on arrays: evaluate everything, then store. Where the values do not read the array
 * that gets them, they need no temporary. All other temporaries are left for the passes to remove.
 */
import { constantOf, difference, idsIn, shifted, type Form } from "../../kernel/forms.js";
import type { Access } from "../../kernel/needs.js";
import { allNodes, type Node } from "../../kernel/nodes.js";
import { store, temporary, type Section } from "./arrays.js";
import type { Reader } from "./reader.js";
import { isSameElement } from "./speculation.js";
import type { Scalar } from "./values.js";

/** Runs the body for each element that is to be stored. Its point is among the elements of a temporary. */
export type Sweep = (body: (point: readonly Form[]) => void) => void;

export const accessesIn = (nodes: readonly Node[], kind: string): Access[] =>
  allNodes(nodes).flatMap((node) => ("access" in node && node.kind === kind ? node.access : []));

/** Keeps what `read` adds if `isSound` says so of its nodes. */
export function tried(reader: Reader, read: () => void, isSound: (nodes: readonly Node[]) => boolean): boolean {
  const { builder } = reader;
  const { nodes } = builder.aside(builder.domain, () => reader.apart(read));
  if (!isSound(nodes)) return false;
  for (const node of nodes) builder.add(node);
  return true;
}

/** A load of the array that is stored, with the store of its own iteration. */
interface Reread {
  readonly load: Access;
  readonly store: Access;
}

/** The dimensions along which the stores had best run backward, so that the passes find each element read before it is stored. */
function backwardDimensions(rereads: readonly Reread[], point: readonly Form[]): Set<number> {
  const signs = new Map<number, Set<boolean>>();
  for (const { load, store } of rereads) {
    const gaps = (store.subscripts ?? []).map((form, dim) => {
      const at = point.findIndex((counter) => idsIn(counter).some((id) => form.has(id)));
      const gap = constantOf(difference(load.subscripts?.[dim] as Form, form)) ?? 0n;
      return { at, ahead: at < 0 ? 0n : gap * (form.get(idsIn(point[at])[0]) ?? 0n) };
    });
    const first = gaps.find(({ ahead }) => ahead !== 0n);
    if (first) signs.set(first.at, (signs.get(first.at) ?? new Set<boolean>()).add(first.ahead > 0n));
  }
  const isMixed = [...signs.values()].some(({ size }) => size > 1);
  return new Set([...signs].flatMap(([at, own]) => (own.has(true) || isMixed ? [] : at)));
}

/** `parts` gives the target, the point in it and the value, for a point of the sweep. `box` is the shape that it covers, if it is one. */
export function storeAll(
  reader: Reader,
  sweep: Sweep,
  parts: (point: readonly Form[]) => [Section, readonly Form[], () => Scalar],
  box?: readonly Form[],
): void {
  const { builder } = reader;
  const visits: { target: Section; point: readonly Form[]; store: Access; rereads: Reread[] }[] = [];
  const directly = (): void =>
    sweep((point) => {
      const first = builder.nodes.length;
      const [target, own, value] = parts(point);
      const [computed, access] = [value(), target.accessAt(own)];
      const loads = accessesIn(builder.nodes.slice(first), "load").filter(({ base }) => base === target.base);
      visits.push({ target, point, store: access, rereads: loads.map((load) => ({ load, store: access })) });
      store(reader, target, own, computed);
    });
  const isInStep = (): boolean =>
    visits.every(({ rereads }) => rereads.every(({ load, store }) => isSameElement(load, store)));
  // The passes inline only a perfect nest over a box. Any other that reads just the element that it stores is left with no temporary.
  const isPerfect = (nodes: readonly Node[]): boolean =>
    box !== undefined &&
    allNodes(nodes).filter(({ kind }) => kind === "loop" || kind === "if").length === box.length &&
    visits.every(({ store }) =>
      store.subscripts?.every((form) => [...form].every(([id, factor]) => !id || factor * factor === 1n)),
    );
  const isSound = (nodes: readonly Node[]): boolean => {
    const loads = accessesIn(nodes, "load").filter(({ base }) => base === visits[0]?.target.base);
    const isSeen = (load: Access): boolean =>
      visits.some(({ rereads }) => rereads.some((each) => each.load.subscripts === load.subscripts));
    return loads.length === 0 || (loads.every(isSeen) && isInStep() && !isPerfect(nodes));
  };
  if (tried(reader, directly, isSound)) return;

  const [{ target, point, rereads }] = visits;
  const backward = box && visits.length === 1 ? backwardDimensions(rereads, point) : new Set<number>();
  if (!isInStep()) reader.costly.add("overlap");
  const values = temporary(reader, `new_${target.base.name}`, target.type, []);
  sweep((each) => store(reader, values, each, parts(each)[2]()));
  sweep((counters) => {
    const each = counters.map((form, dim) =>
      backward.has(dim) ? shifted(difference(box?.[dim] as Form, form), 1n) : form,
    );
    const [section, own] = parts(each);
    store(reader, section, own, values.at(each));
  });
}
