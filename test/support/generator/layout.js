/**
 * Gives arrays their sizes and types. An array's `storage` is one of:
 *
 * - `argument`, or `rows`, `dynamic` or `strided` for one whose first size, sizes or strides too are unknown;
 * - `global`, `alloc` or `alloca`, which is copied from an argument and back;
 * - `scratch`, a cell that nothing reads afterwards, or `local`, which a node allocates. If `unfilled`, such a cell
 *   is given no first value unless it needs one.
 *
 * A view shares the subscripts of the array that it is `of`, so that their accesses meet.
 */
import { rowMajorStrides } from "../call.js";
import { plus, rangeOf, times } from "./indices.js";
import { childrenOf, placesOf, rootOf } from "./nodes.js";

export function memrefType(element, sizes, strides, offset = 0) {
  const layout = strides ? `, strided<[${strides.join(", ")}], offset: ${offset}>` : "";
  return `memref<${[...sizes, element].join("x")}${layout}>`;
}

/**
 * For each array, its description and `{name, type, sizes, strides, offset, dims, subscripts}`. `dims` are the sizes
 * that its type leaves unknown, and `subscripts(at)` gives what to write for the subscripts `at`.
 */
export function layOut(program) {
  const reach = reachOf(program);
  const layouts = {};
  for (const [name, array] of Object.entries(program.arrays)) {
    if (array.view) continue;
    const views = Object.entries(program.arrays).filter(([, view]) => view.of === name);
    const shifts = reach[name].map(([low]) => -low);
    const extents = reach[name].map(([low, high]) => high - low + 1);
    const subscripts = (at) => at.map((index, dim) => plus(index, shifts[dim]));
    const sizes = sizesOf(
      array,
      extents,
      views.map(([, view]) => view),
    );
    const root = { name, ...array, sizes, strides: rowMajorStrides(sizes), subscripts };
    layouts[name] = { ...root, ...rootType(program.element, views.length > 0 ? "argument" : array.storage, sizes) };
    for (const [viewName, view] of views) {
      const whole = { name: viewName, ...view, type: layouts[name].type, sizes, strides: root.strides, subscripts };
      layouts[viewName] = { ...whole, ...viewLayout(program.element, view, root, extents) };
    }
  }
  return layouts;
}

/** For each array that is no view, the range of each subscript over all accesses. Each range includes 0. */
function reachOf({ arrays, symbols, body }) {
  const entries = Object.entries(arrays);
  const reach = Object.fromEntries(
    entries.map(([name, { rank }]) => [name, Array.from({ length: rank }, () => [0, 0])]),
  );
  const visit = (node, ranges) => {
    for (const { array, at } of placesOf(node).filter((place) => place.array)) {
      const known = reach[rootOf(arrays, array)];
      (arrays[array].view === "transpose" ? at.toReversed() : at).forEach((index, dim) => {
        const [low, high] = rangeOf(index, ranges);
        const overhang = dim === at.length - 1 ? (node.lanes ?? 1) - 1 : 0;
        known[dim] = [Math.min(known[dim][0], low), Math.max(known[dim][1], high + overhang)];
      });
    }
    const inner = node.kind === "loop" ? { ...ranges, [node.name]: loopRange(node, ranges) } : ranges;
    for (const child of childrenOf(node)) visit(child, inner);
  };
  const values = Object.fromEntries(Object.entries(symbols).map(([name, value]) => [name, [value, value]]));
  for (const node of body) visit(node, values);
  return reach;
}

function loopRange({ lower, upper }, ranges) {
  const low = Math.max(...lower.map((index) => rangeOf(index, ranges)[0]));
  const high = Math.min(...upper.map((index) => rangeOf(index, ranges)[1])) - 1;
  return [low, Math.max(low, high)];
}

function sizesOf({ width }, extents, views) {
  const subviews = views.filter(({ view }) => view === "subview");
  const sizes = extents.map((extent, dim) => {
    const ends = subviews.map(({ offsets, steps }) => offsets[dim] + extent * steps[dim]);
    return Math.max(extent, dim === extents.length - 1 ? width : 0, ...ends);
  });
  const strides = rowMajorStrides(sizes);
  for (const window of views.filter(({ view }) => view === "window")) {
    const last = windowStrides(window, strides).reduce((sum, step, dim) => sum + step * (extents[dim] - 1), 0);
    sizes[0] = Math.max(sizes[0], Math.ceil((window.offset + last + 1) / strides[0]));
  }
  return sizes;
}

/** A window's rows may overlap each other, or drift against those of its array. */
function windowStrides({ pitch }, [first, ...rest]) {
  return [{ row: first, skewed: Math.max(first - 1, 1) }[pitch] ?? pitch, ...rest];
}

function rootType(element, storage, sizes) {
  const unknown = { rows: 1, dynamic: sizes.length, strided: sizes.length }[storage] ?? 0;
  const shape = sizes.map((size, dim) => (dim < unknown ? "?" : size));
  const strides = storage === "strided" && sizes.length > 0 ? shape : undefined;
  return { type: memrefType(element, shape, strides, "?"), dims: sizes.slice(0, unknown), ...(strides && { strides }) };
}

function viewLayout(element, view, root, extents) {
  const strided = (sizes, strides, offset) => ({ sizes, strides, type: memrefType(element, sizes, strides, offset) });
  const dot = (values) => values.reduce((sum, value, dim) => plus(sum, times(value, root.strides[dim])), 0);
  switch (view.view) {
    case "cast":
      return { type: rootType(element, "dynamic", root.sizes).type };
    case "subview": {
      const strides = root.strides.map((stride, dim) => stride * view.steps[dim]);
      return strided(extents, strides, dot(view.offsets));
    }
    case "window":
      return strided(extents, windowStrides(view, root.strides), view.offset);
    case "transpose":
      return {
        ...strided(root.sizes.toReversed(), root.strides.toReversed(), 0),
        subscripts: (at) => root.subscripts(at.toReversed()).toReversed(),
      };
    case "collapse": {
      const sizes = [root.sizes[0] * root.strides[0]];
      return { sizes, strides: [1], type: memrefType(element, sizes), subscripts: (at) => [dot(root.subscripts(at))] };
    }
    default:
      return {};
  }
}
