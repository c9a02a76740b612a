/** Nests that some transformation is made for. Half of them are then changed a little, which may make it wrong. */
import * as arrays from "./array-families.js";
import { plus } from "./indices.js";
import { Kit } from "./kit.js";
import { childrenOf, closed, placesOf } from "./nodes.js";
import * as scalars from "./scalar-families.js";

const DRAW = { ...arrays, ...scalars };

export function drawFamily(draft, name) {
  const { random } = draft;
  const kit = new Kit(draft);
  // The copy shares no place between two nodes, so that a mutation changes only what it means to.
  const body = JSON.parse(JSON.stringify([...DRAW[name](kit), ...kit.epilogue]));
  for (let count = random.pick([0, 0, 0, 1, 1, 2]); count > 0; count--) {
    const sites = sitesIn(body, []);
    const assignments = sites.filter(({ node, loops }) => node.kind === "assign" && loops.length > 0);
    if (assignments.length > 0) random.pick(MUTATIONS)(kit, random.pick(assignments), sites);
  }
  return closed(draft, body, Object.keys(draft.symbols));
}

/** Each node, with the list that holds it and the loops around it. */
function sitesIn(siblings, loops) {
  return siblings.flatMap((node) => {
    const inner = node.kind === "loop" ? [...loops, node.name] : loops;
    const below = childrenOf(node).length > 0 ? [node.body, node.otherwise ?? []] : [];
    return [{ node, siblings, loops }, ...below.flatMap((nodes) => sitesIn(nodes, inner))];
  });
}

/** Changes the subscripts of one access. An update of an element usually stays one. */
const inSubscripts = (change) => (kit, site) => {
  const places = placesOf(site.node).filter(({ at }) => at?.length > 0);
  if (places.length === 0) return;
  const place = kit.random.pick(places);
  const equal = places.filter((other) => JSON.stringify(other) === JSON.stringify(place));
  const at = change(kit, place.at, kit.random.integer(0, place.at.length - 1), site.loops);
  for (const each of kit.random.chance(0.6) ? equal : [place]) each.at = at;
};

const shift = inSubscripts(({ random }, at, dim) => at.with(dim, plus(at[dim], random.pick([-1, 1]))));
const transpose = inSubscripts((_, at) => at.toReversed());
const useOtherLoop = inSubscripts(({ random }, at, dim, loops) => at.with(dim, random.pick([...loops, 0])));
const vary = inSubscripts(({ draft }, at, dim, loops) => at.with(dim, draft.varied(plus(at[dim], 1), loops)));

/** The statement also reads something that is written, somewhere near. */
function readWritten(kit, { node, loops }, sites) {
  const { random } = kit;
  const { target } = random.pick(sites.filter((site) => site.node.target)).node;
  const at = target.at?.map(() => kit.near(random.pick(loops), random.pick([0, 1])));
  node.reads.push(at ? { ...target, at } : target);
  if (node.op === "copy") node.op = "mix";
}

function moveBound({ random }, _, sites) {
  const { node, loops } = random.pick(sites.filter((site) => site.node.kind === "loop"));
  const bounds = random.pick([node.lower, node.upper]);
  bounds[0] = loops.length > 0 && random.chance(0.4) ? random.pick(loops) : plus(bounds[0], random.pick([-1, 1]));
}

function moveStatement({ random }, { node, siblings }) {
  siblings.splice(siblings.indexOf(node), 1);
  siblings.splice(random.integer(0, siblings.length), 0, node);
}

function guardStatement(kit, { node, siblings, loops }) {
  const datum = structuredClone(kit.random.pick(placesOf(node)));
  siblings[siblings.indexOf(node)] = kit.guard([node], loops, datum);
}

const MUTATIONS = [
  shift,
  shift,
  transpose,
  useOtherLoop,
  vary,
  readWritten,
  readWritten,
  readWritten,
  moveBound,
  moveStatement,
  guardStatement,
];
