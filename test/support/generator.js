/**
 * Random programs for tests. `randomProgram` draws a description, `render` turns it into MLIR and a call, and `shrink`
 * makes a failing description smaller. A description states no sizes: `render` fits each array to its accesses, so
 * every description is in bounds. It is JSON:
 *
 *     program   {features, element, symbols: {n: 5}, arrays: {A: array}, body: [node], outlined, lowered, narrow}
 *     array     {rank, width, storage} or {rank, view, of, ...}; see generator/layout.js
 *     node      {kind: "loop", name, lower: [index], upper: [index], step, form, body}
 *               {kind: "assign", target: place, op, reads: [place], salt, stamp: index, lanes, through}
 *               {kind: "assign", target: place, op: "fold", fold, flagged, reads: [place], salt}; see generator/folds.js
 *               {kind: "guard", constraints: [{index, equality}], body, otherwise}
 *               {kind: "test", reads: [place], body, otherwise}            branches on data
 *               {kind: "local", array}                                     allocates, for the nodes after it
 *               {kind: "effect", op: "call" | "copy" | "prefetch", reads: [place]}
 *     place     {array, at: [index]} or {value}, an SSA variable that loops and branches carry once it is reassigned
 *     index     3, "i", [operator, index, index], or [operator, index]; see generator/indices.js
 */
import { Draft } from "./generator/draft.js";
import { drawFamily } from "./generator/families.js";
import { Random } from "./generator/random.js";
import { drawNests } from "./generator/shapes.js";

export { render } from "./generator/render.js";
export { shrink } from "./generator/shrink.js";

/** Each feature, and the share of programs that may use it. With none, a program is one perfect, rectangular nest. */
const TRAITS = {
  // Loops
  imperfect: 0.4,
  siblings: 0.1,
  symbolicBounds: 0.55,
  steps: 0.12,
  negativeBounds: 0.1,
  minMaxBounds: 0.07,
  zeroTrips: 0.04,
  triangular: 0.1,
  parallel: 0.1,
  scf: 0.07,
  // Subscripts
  coupled: 0.12,
  linearized: 0.08,
  divisions: 0.1,
  apply: 0.1,
  symbolicSubscripts: 0.08,
  indirect: 0.04,
  nonAffine: 0.03,
  vectors: 0.05,
  // Memory
  dynamicShapes: 0.25,
  views: 0.12,
  globals: 0.05,
  allocations: 0.05,
  overlappingArguments: 0.05,
  locals: 0.06,
  scalarCells: 0.08,
  // Statements
  f32: 0.15,
  integers: 0.12,
  inductionValues: 0.3,
  ssaFlow: 0.08,
  iterArgs: 0.08,
  effects: 0.05,
  guards: 0.07,
  dataGuards: 0.05,
  // Whole nests
  product: 0.08,
  solver: 0.05,
  stencil: 0.06,
  producerConsumer: 0.07,
};

/** Each family of nests, and its share of programs. A program has one at most, unless more are switched on. */
const FAMILIES = {
  reductions: 0.08,
  temporaries: 0.04,
  hoistedLoads: 0.03,
  sharedLoads: 0.04,
  branches: 0.03,
  factorization: 0.06,
  wavefront: 0.04,
  closure: 0.02,
  flatArrays: 0.04,
  contraction: 0.07,
  lineSweeps: 0.03,
  pipeline: 0.03,
  timeSteps: 0.03,
};

export const FEATURES = { ...TRAITS, ...FAMILIES };

/** Switches for `randomProgram` that turn these features on and all others off. */
export function only(...names) {
  return Object.fromEntries([...Object.keys(FEATURES).map((name) => [name, false]), ...names.map((n) => [n, true])]);
}

/** The program for an integer seed. `features` switches some on or off, as `{guards: false}`; the rest are drawn. */
export function randomProgram(seed, features = {}) {
  const unknown = Object.keys(features).find((name) => !(name in FEATURES));
  if (unknown) throw new Error(`the generator has no feature named ${unknown}`);
  const random = new Random(seed);
  const drawn = Object.keys(TRAITS).filter((name) => random.chance(TRAITS[name]));
  if (!Object.keys(FAMILIES).some((name) => features[name])) drawn.push(familyOf(seed));
  const chosen = Object.keys(FEATURES).filter((name) => features[name] ?? drawn.includes(name));
  const draft = new Draft(random, chosen);
  const families = chosen.filter((name) => name in FAMILIES);
  return draft.finish(families.length > 0 ? families.flatMap((name) => drawFamily(draft, name)) : drawNests(draft));
}

/** Drawn from a stream of its own, so that the shares of the families have no say in the other programs. */
function familyOf(seed) {
  let rest = new Random(~seed).next();
  return Object.keys(FAMILIES).find((name) => (rest -= FAMILIES[name]) < 0);
}
