/** What the families of nests are built from. Sizes and shapes are mostly symbolic, so that costs take them as large. */
import { plus } from "./indices.js";

export class Kit {
  /** Nodes for after the nest. */
  epilogue = [];
  #sizes = [];

  constructor(draft) {
    this.draft = draft;
    this.random = draft.random;
    this.isColumnMajor = this.random.chance(0.4);
    this.isSymbolic = this.random.chance(0.8);
  }

  /** From 0 to `most`: none, part of a tile, or a few tiles and a rest. */
  size(most = 9) {
    const { draft, random } = this;
    const known = this.#sizes.filter((name) => draft.symbols[name] <= most);
    if (known.length > 0 && random.chance(0.35)) return random.pick(known);
    const value = random.chance(0.08) ? random.integer(0, 1) : random.integer(Math.min(3, most - 1), most);
    if (!this.isSymbolic || random.chance(0.1)) return value;
    this.#sizes.push(draft.symbol(value));
    return this.#sizes.at(-1);
  }

  /** A new array, as a function from subscripts to a place. */
  array(rank, storage = this.#storage()) {
    const array = this.draft.array(rank, storage);
    return (...subscripts) => this.draft.at(array, this.isColumnMajor ? subscripts.toReversed() : subscripts);
  }

  #storage() {
    return this.isSymbolic && this.random.chance(0.8) ? "dynamic" : undefined;
  }

  loop(lower, upper, drawBody) {
    const step = this.draft.uses("steps", 0.25) ? 2 : 1;
    return this.draft.loop({ lower: [lower], upper: [upper], step }, drawBody);
  }

  /** A perfect nest. Each range is a size or `{from, to}`; `order` lists their positions, outermost first. */
  nest(ranges, drawBody, order = [...ranges.keys()], names = []) {
    if (order.length === 0) return drawBody(...names);
    const [position, ...rest] = order;
    const { from = 0, to = ranges[position] } = ranges[position];
    const inner = (name) => this.nest(ranges, drawBody, rest, Object.assign([...names], { [position]: name }));
    return [this.loop(from, to, inner)];
  }

  /** The same, with its loops in any order. */
  shuffledNest(ranges, drawBody) {
    return this.nest(ranges, drawBody, this.random.shuffled([...ranges.keys()]));
  }

  /** `index`, moved by at most `reach`. */
  near(index, reach = 1) {
    return plus(index, this.random.integer(-reach, reach));
  }

  /** `draw()`, or no nodes. */
  perhaps(probability, draw) {
    return this.random.chance(probability) ? [draw()].flat() : [];
  }

  mix(target, ...reads) {
    return this.draft.assign(target, "mix", reads);
  }

  copy(target, source) {
    return this.draft.assign(target, "copy", [source]);
  }

  /** `target += product of the factors` */
  add(target, ...factors) {
    return this.draft.assign(target, factors.length > 1 ? "product" : "sum", [target, ...factors]);
  }

  variable() {
    return { value: this.draft.fresh("xy") };
  }

  /** `[nodes, place]`: perhaps `place` is loaded ahead, into a variable. */
  hoisted(place, probability = 0.5) {
    if (!this.random.chance(probability)) return [[], place];
    const variable = this.variable();
    return [[this.copy(variable, place)], variable];
  }

  /** `nodes` under a condition on `loops`, or on the datum at `place`. */
  guard(nodes, loops, place, otherwise = []) {
    const { draft, random } = this;
    if (loops.length === 0 || random.chance(0.35)) return { kind: "test", reads: [place], body: nodes, otherwise };
    const constraints = random.several(1, random.pick([1, 1, 2]), () => draft.constraint(loops));
    return { kind: "guard", constraints, body: nodes, otherwise };
  }

  /** `[nodes, place]`: a temporary inside the loops named `loops`, and the nodes that allocate it. */
  temporary(loops) {
    const { draft, random } = this;
    const kind = random.pick(["variable", "variable", "variable", "scratch", "scratch", "local", "argument", "array"]);
    if (kind === "variable") return [[], this.variable()];
    const place = kind === "array" ? this.array(1)(random.pick(loops) ?? 0) : this.array(0, kind)();
    const root = draft.arrays[place.array].of ?? place.array;
    if (random.chance(0.6)) draft.arrays[root].unfilled = true;
    if (kind === "local") return [[{ kind: "local", array: root }], place];
    if (random.chance(0.2))
      this.epilogue.push(this.copy(this.array(0, "argument")(), { ...place, at: place.at.map(() => 0) }));
    return [[], place];
  }

  /**
   * A sum into `target`, made there or in a temporary. `drawLoops` takes the place to add to. A temporary in memory may
   * be set only under a guard, or not at all, and then carries a value from one sum to the next.
   */
  summed(target, loops, drawLoops, probability = 0.5) {
    const { random } = this;
    if (!random.chance(probability)) return drawLoops(target);
    const [allocation, sum] = this.temporary(loops);
    const continues = random.chance(0.5);
    const start = continues ? this.copy(sum, target) : this.mix(sum);
    const starts =
      sum.value || random.chance(0.8) ? [start] : this.perhaps(0.5, () => this.guard([start], loops, target));
    const end = continues || random.chance(0.5) ? this.copy(target, sum) : this.mix(target, target, sum);
    return [...allocation, ...starts, ...drawLoops(sum), end];
  }
}
