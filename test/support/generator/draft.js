/** A program while it is drawn: its arrays and symbols, and the small parts that each feature varies. */
import { DIVISIONS, plus, times } from "./indices.js";
import { withoutUnused } from "./nodes.js";

/** The least and most trips of a loop, by the depth of its nest, so that a nest runs a few hundred statements. */
const TRIPS = [undefined, [5, 17], [4, 9], [3, 6], [2, 4], [2, 3]];

/** Rows are far longer than the loops that walk them, so that a walk down a column is slow. */
const WIDTHS = [[1], [1], [32, 64, 100, 256, 520], [16, 24, 64]];

const VIEWS = ["cast", "subview", "subview", "window", "transpose", "collapse", "expand", "row", "select", "branch"];

export class Draft {
  symbols = {};
  arrays = {};
  #counts = {};
  #sizes = {};

  constructor(random, features) {
    this.random = random;
    this.features = features;
    this.lowered = this.uses("scf", 0.75);
  }

  /** Whether a feature is on and, this time, drawn. */
  uses(feature, probability = 1) {
    return this.features.includes(feature) && this.random.chance(probability);
  }

  finish(body) {
    const { features, symbols, arrays, lowered } = this;
    const isInteger = this.uses("integers") || this.uses("reductions", 0.5) || this.uses("closure", 0.5);
    const element = isInteger ? this.random.pick(["i32", "i32", "i64"]) : this.uses("f32") ? "f32" : "f64";
    const [outlined, narrow] = [this.uses("overlappingArguments"), this.random.chance(0.2)];
    return withoutUnused({ features, element, symbols, arrays, body, outlined, lowered, narrow });
  }

  /** The next unused one of a string of letters. */
  fresh(letters) {
    const count = (this.#counts[letters] = (this.#counts[letters] ?? -1) + 1);
    return letters[count % letters.length] + (Math.floor(count / letters.length) || "");
  }

  symbol(value) {
    const name = this.fresh("nm");
    this.symbols[name] = value;
    return name;
  }

  /** A number of trips for a nest of this depth. Symbols recur, as they do in real code. */
  size(depth) {
    const trips = this.random.integer(...TRIPS[depth]);
    if (this.uses("zeroTrips", 0.25)) {
      const few = this.random.pick([-2, 0, 0, 1]);
      return this.random.chance(0.7) ? this.symbol(few) : few;
    }
    if (!this.uses("symbolicBounds", 0.85)) return trips;
    const known = (this.#sizes[depth] ??= []);
    if (known.length === 0 || this.random.chance(0.5)) known.push(this.symbol(trips));
    return this.random.pick(known);
  }

  /** `{lower, upper, step}` for a loop inside the loops named `outer`, in a nest of this depth. */
  bounds(outer, depth) {
    const { random } = this;
    const step = this.uses("steps", 0.5) ? random.pick([2, 2, 3, 4]) : 1;
    const start = this.uses("negativeBounds", 0.6) ? random.integer(-5, -1) : random.pick([0, 0, 1, 1, 2]);
    const first = start !== 0 && this.uses("symbolicBounds", 0.15) ? this.symbol(start) : start;
    const length = times(this.size(depth), step);
    const [lower, upper] = [[first], [plus(length, start)]];
    if (outer.length > 0 && this.uses("triangular", 0.6)) {
      const edge = plus(random.pick(outer), random.pick([0, 0, 1, 1, -1, 2]));
      const kind = random.pick(["from", "from", "to", "to", "mirrored", "band", "half"]);
      if (kind === "from" || kind === "band") lower[0] = edge;
      if (kind === "to") upper[0] = edge;
      if (kind === "band") upper[0] = plus(edge, length);
      if (kind === "mirrored") upper[0] = plus(upper[0], times(edge, -1));
      if (kind === "half") lower[0] = [random.pick(["floordiv", "ceildiv"]), edge, 2];
    }
    const near = (offset) => (outer.length > 0 && random.chance(0.5) ? plus(random.pick(outer), offset) : undefined);
    if (this.uses("minMaxBounds", 0.4)) lower.push(near(-2) ?? this.symbol(start + random.integer(-1, 1)));
    if (this.uses("minMaxBounds", 0.5)) upper.push(near(3) ?? this.symbol(start + step * TRIPS[depth][0] + 1));
    return { lower, upper, step };
  }

  /** A loop whose body is `drawBody(name)`. */
  loop(bounds, drawBody) {
    const name = this.fresh("ijklpq");
    return { kind: "loop", name, step: 1, ...bounds, form: this.#loopForm(), body: drawBody(name) };
  }

  #loopForm() {
    if (this.lowered) return this.random.pick(["scf", "scf", "scf", "scf", "while", "narrow while"]);
    if (this.uses("scf", 0.35)) return "scf";
    return this.uses("parallel", 0.7) ? "parallel" : "for";
  }

  /**
   * A new array, as `{rank, names, pitch}`: the names are its own and those of its views. With a pitch it is stored
   * flat, and `at` linearizes its subscripts.
   */
  array(rank, storage = this.#storage()) {
    const { random } = this;
    const isFlat = rank === 2 && this.uses("linearized", 0.7);
    const pitch = isFlat ? random.pick([64, 64, 100, 3, Object.keys(this.symbols)[0] ?? this.symbol(9)]) : undefined;
    const name = this.fresh("ABCDEFGH");
    const stored = isFlat ? 1 : rank;
    this.arrays[name] = { rank: stored, width: random.pick(WIDTHS[stored]), storage };
    const views = storage === "local" ? [] : this.#viewKinds(name).map((kind) => this.#view(name, kind));
    return { rank, names: [name, ...views], pitch };
  }

  #storage() {
    if (this.uses("globals", 0.5)) return "global";
    if (this.uses("allocations", 0.5)) return this.random.pick(["alloc", "alloc", "alloca"]);
    return this.uses("dynamicShapes", 0.8) ? this.random.pick(["dynamic", "rows", "strided"]) : "argument";
  }

  #viewKinds(name) {
    const { rank, storage } = this.arrays[name];
    const kinds = [
      ...(this.uses("views", 0.7) ? this.random.several(1, 2, () => this.random.pick([...VIEWS, "call"])) : []),
      ...(this.uses("overlappingArguments", 0.7) ? [this.random.pick(["same", "same", "subview"])] : []),
      ...(storage === "global" && this.random.chance(0.5) ? ["same"] : []),
    ];
    const least = { subview: 1, window: 1, transpose: 2, collapse: 2, expand: 2, row: 2 };
    return kinds.filter((kind) => rank >= (least[kind] ?? 0));
  }

  #view(of, view) {
    const { rank } = this.arrays[of];
    const each = (choices) => Array.from({ length: rank }, () => this.random.pick(choices));
    const details = {
      subview: () => ({ offsets: each([0, 1, 1, 2]), steps: each([1, 1, 1, 2]) }),
      window: () => ({ offset: this.random.integer(0, 2), pitch: this.random.pick([0, 1, 1, 2, "row", "skewed"]) }),
    };
    const name = this.fresh("UVWXYZ");
    this.arrays[name] = { rank, view, of, ...details[view]?.() };
    return name;
  }

  /** An element of an array, under one of its names. */
  at({ names, pitch }, subscripts) {
    const at = pitch === undefined ? subscripts : [plus(times(subscripts[0], pitch), subscripts[1])];
    const applied = at.map((index) => (this.uses("apply", 0.5) ? this.#applied(index) : index));
    return { array: this.random.pick(names), at: applied };
  }

  #applied(index) {
    const detour = this.random.pick([0, 0, 1, 3]);
    return detour === 0 ? ["apply", index] : ["apply", plus(["apply", plus(index, detour)], -detour)];
  }

  /** `index`, or what the subscript features make of it inside the loops named `loops`. */
  varied(index, loops) {
    const { random } = this;
    const other = random.pick(loops) ?? 1;
    if (this.uses("coupled", 0.3))
      return plus(times(index, random.pick([1, 1, 2])), times(other, random.pick([1, -1])));
    if (this.uses("coupled", 0.15)) return times(index, random.pick([2, 2, 3, -1]));
    if (this.uses("divisions", 0.35)) {
      const dividend = plus(index, random.pick([0, 0, 1, -3]));
      return [random.pick(DIVISIONS), dividend, random.integer(2, 4)];
    }
    if (this.uses("symbolicSubscripts", 0.25)) return plus(index, this.symbol(random.integer(-2, 2)));
    if (this.uses("indirect", 0.25)) return ["lookup", plus(index, other)];
    if (this.uses("nonAffine", 0.25)) return ["mod", ["*", index, other], 7];
    return index;
  }

  /** See `computeFloat` in statements.js for the ops. */
  assign(target, op, reads) {
    const node = { kind: "assign", target, op, reads, salt: this.random.integer(1, 30) };
    if (this.uses("vectors", 0.6)) node.lanes = this.random.pick([2, 4]);
    if (this.uses("effects", 0.3)) node.through = this.random.pick(["pure", "stateful"]);
    return node;
  }

  /** `nodes`, perhaps under a guard. `drawPlace` and `drawOther` give a datum to test and the other branch. */
  guarded(nodes, loops, drawPlace, drawOther = () => []) {
    const { random } = this;
    const branches = () => ({ body: nodes, otherwise: random.chance(0.3) ? drawOther() : [] });
    if (loops.length > 0 && this.uses("guards", 0.5)) {
      return [{ kind: "guard", constraints: random.several(1, 2, () => this.constraint(loops)), ...branches() }];
    }
    return this.uses("dataGuards", 0.5) ? [{ kind: "test", reads: [drawPlace()], ...branches() }] : nodes;
  }

  /** A condition on one or two of these loops. */
  constraint(loops) {
    const [a, b = 2] = this.random.shuffled(loops);
    const difference = plus(a, times(b, -1));
    const [index, equality] = this.random.pick([
      [plus(a, -this.random.integer(1, 2)), false],
      [plus(difference, this.random.integer(-1, 2)), false],
      [plus(times(plus(a, b), -1), this.random.integer(4, 9)), false],
      [difference, true],
      [["mod", plus(a, b), 2], true],
    ]);
    return { index, equality };
  }
}
