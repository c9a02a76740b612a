/**
 * A random subroutine of array statements and loop nests, rich in sections that overlap. Each array is `n` or `m` long
 * in each dimension, and every subscript is in bounds for sizes from 3 up.
 *
 * A shape is a list of lengths. A length is `{size, trim}`, for `size - trim` elements, or `{size, isHalf}`.
 */
const SIZES = {
  a: ["n", "m"],
  b: ["n", "m"],
  c: ["n", "m"],
  t: ["m", "n"],
  q: ["n", "n"],
  k: ["n", "m"],
  u: ["n"],
  v: ["m"],
  g: ["n", "m", "n"],
};
const plus = (text, amount) =>
  amount === 0
    ? text
    : /^-?\d+$/.test(text)
      ? String(Number(text) + amount)
      : `${text}${amount < 0 ? "-" : "+"}${Math.abs(amount)}`;
const lengthText = ({ size, trim, isHalf }) => (isHalf ? `${size}/2` : plus(size, -trim));
const isWhole = ({ trim, isHalf }) => !isHalf && trim === 0;

export class Kernel {
  constructor(random, name) {
    Object.assign(this, { random, name, labels: 0, counters: [] });
    this.real = random.pick(["real(dp)", "real(dp)", "real"]);
    this.style = random.pick(["explicit", "explicit", "assumed", "allocatable", "pointer", "component"]);
    const names = ["a", "b", "u", "v", ...["c", "t", "q", "k", "g"].filter(() => random.chance(0.45))];
    const array = (own, sizes) => ({
      name: own,
      sizes,
      lows: sizes.map(() => (random.chance(0.15) ? random.pick([0, -2, 3]) : 1)),
      type: own === "k" ? "integer" : this.real,
      text: this.style === "component" && own !== "w" ? `f%${own}` : own,
    });
    this.given = names.map((own) => array(own, SIZES[own]));
    this.local = random.chance(0.4) ? [{ ...array("w", SIZES.a), isAllocated: random.chance(0.5) }] : [];
    this.arrays = this.given;
    const first = this.local.map(
      () =>
        `w = ${this.value(
          SIZES.a.map((size) => ({ size, trim: 0 })),
          2,
        )}`,
    );
    this.arrays = [...this.given, ...this.local];
    const body = [...first, ...this.statements(random.integer(1, 3))];
    this.body = random.chance(0.25) ? ["do step = 1, 3", ...body, "end do"] : body;
  }

  statements(count) {
    const kinds = [
      "assignment",
      "assignment",
      "assignment",
      "assignment",
      "where",
      "forall",
      "nest",
      "nest",
      "sweep",
      "scalar",
    ];
    return Array.from({ length: count }, () => this[this.random.pick(kinds)]()).flat();
  }

  number() {
    const text = this.random.pick(["0.5", "0.25", "0.3", "0.7", "0.1"]);
    return this.random.chance(0.15)
      ? this.random.pick(["x", "y"])
      : this.real === "real" || this.random.chance(0.1)
        ? text
        : `${text}_dp`;
  }

  length(size) {
    return this.random.chance(0.1) ? { size, isHalf: true } : { size, trim: this.random.pick([0, 0, 0, 1, 1, 2, 3]) };
  }

  range(length, low) {
    const { random } = this;
    const { size, trim, isHalf } = length;
    if (isHalf)
      return random.pick([
        `${low}:${plus(size, low - 2)}:2`,
        `${low + 1}:${plus(size, low - 1)}:2`,
        `${low}:${plus(`${size}/2`, low - 1)}`,
        `${plus(size, low - 1)}:${low + 1}:-2`,
      ]);
    const offset = random.integer(0, trim);
    const [first, last] = [String(low + offset), plus(size, low - 1 - trim + offset)];
    return random.chance(0.1) ? `${last}:${first}:-1` : trim === 0 && random.chance(0.7) ? ":" : `${first}:${last}`;
  }

  subscript(size, low) {
    const counters = this.counters.filter((each) => each.size === size);
    if (counters.length === 0 || this.random.chance(0.08))
      return this.random.pick([String(low), String(low + 1), plus(size, low - 1)]);
    const { name, margin } = this.random.pick(counters);
    return plus(this.random.chance(0.07) ? `${size}+1-${name}` : name, low - 1 + this.random.integer(-margin, margin));
  }

  /** A section of this shape, if the array has one. */
  section({ text, sizes, lows }, shape) {
    const rest = [...shape];
    const subscripts = sizes.map((size, dim) =>
      size === rest[0]?.size && (sizes.length - dim === rest.length || this.random.chance(0.7))
        ? this.range(rest.shift(), lows[dim])
        : this.subscript(size, lows[dim]),
    );
    if (rest.length > 0) return undefined;
    return subscripts.every((each) => each === ":") && this.random.chance(0.8)
      ? text
      : `${text}(${subscripts.join(", ")})`;
  }

  operand(shape) {
    const { random } = this;
    const own = this.target && random.chance(0.45) ? [this.target] : [];
    for (const array of [...own, ...random.shuffled(this.arrays)]) {
      const text = this.section(array, shape);
      if (text) return array.type === "integer" ? `(${this.number()} * mod(${text}, 3))` : text;
    }
    return shape.map(({ size }) => size).join() === "m,n"
      ? `transpose(${this.operand(shape.toReversed())})`
      : this.spread(shape, 0);
  }

  spread(shape, depth) {
    const dim = this.random.integer(0, shape.length - 1);
    return `spread(${this.value(shape.toSpliced(dim, 1), depth)}, ${dim + 1}, ${lengthText(shape[dim])})`;
  }

  /** An expression of the real type. */
  typed(shape, depth) {
    return `real(${this.value(shape, depth)}, ${this.real === "real" ? 4 : 8})`;
  }

  mask(shape) {
    const test = () => `${this.value(shape, 0)} ${this.random.pick([">", ".lt.", ">="])} ${this.number()}`;
    return this.random.chance(0.2) ? `${test()} ${this.random.pick([".and.", ".or. .not."])} ${test()}` : test();
  }

  value(shape, depth) {
    const { random } = this;
    if (depth <= 0) return this.operand(shape);
    const inner = () => this.value(shape, depth - 1);
    const dim = () => random.integer(1, shape.length);
    const reduced = () => {
      const at = random.integer(0, shape.length);
      const whole = shape.toSpliced(at, 0, this.length(random.pick(["n", "m"])));
      const mask = random.chance(0.15) ? `, mask=${this.mask(whole)}` : "";
      return `(sum(${this.value(whole, depth - 1)}${shape.length > 0 ? `, ${at + 1}` : ""}${mask}) / 64)`;
    };
    const plain = [
      () => `(${inner()} ${random.pick(["+", "-"])} ${this.number()} * ${inner()})`,
      () => `(${this.number()} * ${inner()} + ${inner()} - ${inner()})`,
      () => `(${inner()} * ${this.operand([])} / 4)`,
      () => `(${inner()} / (2 + abs(${inner()})))`,
      () => `(${this.number()} * ${inner()})**${random.integer(2, 3)}`,
      () => `${random.pick(["max", "min"])}(${this.typed(shape, depth - 1)}, ${this.typed(shape, 0)})`,
      () => `merge(${this.typed(shape, depth - 1)}, ${this.typed(shape, 1)}, ${this.mask(shape)})`,
      () => `blend(${this.typed(shape, depth - 1)}, ${this.typed(shape, 0)})`,
    ];
    const moved = [
      () => `cshift(${inner()}, ${random.pick([1, -1, 2, -2, "p", "-p"])}, ${dim()})`,
      () => `eoshift(${inner()}, ${random.pick([1, -1, 2, -3, "p"])}, dim=${dim()})`,
      () => this.spread(shape, depth - 1),
      () => (shape.length === 2 ? `transpose(${this.value(shape.toReversed(), depth - 1)})` : inner()),
    ];
    if (shape.length < 2 && this.counters.length < 3 && random.chance(0.15)) return reduced();
    return random.pick(shape.length > 0 && random.chance(0.3) ? moved : [plain[0], plain[0], ...plain])();
  }

  /** Of this shape, or of any. */
  assignment(given) {
    const { random } = this;
    for (;;) {
      const target = random.pick(this.arrays);
      const shape =
        given ??
        target.sizes
          .filter(() => target.sizes.length === 1 || this.counters.length === 0 || random.chance(0.6))
          .map((size) => this.length(size));
      const text = this.section(target, shape);
      if (!text) continue;
      this.target = target;
      const value = this.value(shape, random.integer(shape.every(isWhole) ? 1 : 0, 2));
      return [`${text} = ${target.type === "integer" ? `9 * ${value}` : value}`];
    }
  }

  where() {
    const { random } = this;
    const shape = SIZES.a.map((size) => (random.chance(0.6) ? { size, trim: 0 } : this.length(size)));
    const some = () => Array.from({ length: random.integer(1, 2) }, () => this.assignment(shape)).flat();
    if (random.chance(0.3)) return [`where (${this.mask(shape)}) ${this.assignment(shape)}`];
    const others = [
      ...(random.chance(0.3) ? [`elsewhere (${this.mask(shape)})`, ...some()] : []),
      ...(random.chance(0.6) ? ["elsewhere", ...some()] : []),
    ];
    return [`where (${this.mask(shape)})`, ...some(), ...others, "end where"];
  }

  within(sizes, write) {
    const outer = this.counters;
    const own = sizes.map((size, at) => ({
      name: ["i", "j", "l"][outer.length + at],
      size,
      margin: this.random.integer(0, 1),
    }));
    this.counters = [...outer, ...own];
    const lines = write(own);
    this.counters = outer;
    return lines;
  }

  forall() {
    return this.within(SIZES.a, ([i, j]) => {
      const header = [i, j].map(({ name, size, margin }) => `${name} = ${1 + margin}:${plus(size, -margin)}`);
      const store = () => {
        this.target = this.random.pick(this.given.slice(0, 2));
        return `${this.target.text}(${[i, j].map(({ name }, dim) => plus(name, this.target.lows[dim] - 1)).join(", ")}) = ${this.value([], 1)}`;
      };
      const mask = this.random.chance(0.3) ? [this.mask([])] : [];
      return [
        `forall (${[...header, ...mask].join(", ")})`,
        store(),
        ...(this.random.chance(0.3) ? [store()] : []),
        "end forall",
      ];
    });
  }

  loop(size, body) {
    const { random } = this;
    return this.within([size], ([{ name, margin }]) => {
      const outer = this.counters.slice(0, -1).find((each) => each.size === size && each.margin >= margin);
      const [first, last] = [outer && random.chance(0.4) ? outer.name : String(1 + margin), plus(size, -margin)];
      const range = random.pick([
        `${first}, ${last}`,
        `${first}, ${last}`,
        `${first}, ${last}`,
        `${last}, ${first}, -1`,
        `${first}, ${last}, 2`,
      ]);
      const label = random.chance(0.2) && (this.labels += 10);
      return label
        ? [`do ${label} ${name} = ${range}`, ...body(), `${label} continue`]
        : [`do ${name} = ${range}`, ...body(), "end do"];
    });
  }

  elements() {
    const { random } = this;
    const one = () => this.assignment([]);
    return random.pick([
      one,
      one,
      () => [...one(), ...one()],
      () => [`y = ${this.typed([], 1)} / 8`, ...one()],
      () => [`if (${this.mask([])}) then`, ...one(), ...(random.chance(0.6) ? ["else", ...one()] : []), "end if"],
      () => [
        `if (${this.counters.at(-1).name} ${random.pick([">", "==", "/="])} ${random.pick(["3", "p", this.counters[0].name])}) cycle`,
        ...one(),
      ],
      () => {
        const target = this.section(random.pick(this.given.slice(0, 2)), []);
        return [
          `if (${this.mask([])}) then`,
          `${target} = ${this.value([], 1)}`,
          "else",
          `${target} = ${this.value([], 1)}`,
          "end if",
        ];
      },
      () => {
        const target = this.section(random.pick(this.given.slice(0, 2)), []);
        return [`${target} = ${target} + ${this.operand([])} * ${this.operand([])} / 64`];
      },
      () => ["total = total + 1", ...one()],
    ])();
  }

  nest() {
    const { random } = this;
    const [outer, inner] = random.shuffled(SIZES.a);
    const innermost = () =>
      random.chance(0.35) ? this.loop(random.pick(SIZES.a), () => this.elements()) : this.elements();
    return this.loop(outer, () => [...(random.chance(0.2) ? this.assignment([]) : []), ...this.loop(inner, innermost)]);
  }

  /** Array statements in a loop. */
  sweep() {
    return this.loop(this.random.pick(SIZES.a), () => [
      ...this.assignment(),
      ...(this.random.chance(0.4) ? this.assignment() : []),
    ]);
  }

  scalar() {
    const shape = SIZES.a.map((size) => ({ size, trim: 0 }));
    const whole = this.value(shape, 1);
    return [
      this.random.pick([
        `x = sum(${whole}) / 4096`,
        `x = ${this.random.pick(["maxval", "minval"])}(${whole}) / 64`,
        `total = total + count(${this.mask(shape)})`,
      ]),
    ];
  }

  /** The subroutine, and one that calls it and adds its results to the hash. */
  get lines() {
    const { name, style, given, local, real, random } = this;
    const bounds = ({ sizes, lows }) =>
      sizes.map((size, dim) => (lows[dim] === 1 ? size : `${lows[dim]}:${plus(size, lows[dim] - 1)}`)).join(", ");
    const open = ({ sizes }) => sizes.map(() => ":").join();
    const deferred = (attribute) => given.map((each) => `${each.type}, ${attribute} :: ${each.name}(${open(each)})`);
    const dummies = {
      explicit: given.map((each) => `${each.type} :: ${each.name}(${bounds(each)})`),
      assumed: given.map((each) => `${each.type} :: ${each.name}(${each.lows.map((low) => `${low}:`).join()})`),
      allocatable: deferred("allocatable"),
      pointer: deferred("pointer"),
      component: ["type(state) :: f"],
    }[style];
    const args = `n, m, p, x, total, ${style === "component" ? "f" : given.map((each) => each.name).join(", ")}`;
    const [a, b] = given;
    const isAliased = style === "pointer" && a.lows.join() === b.lows.join();
    return [
      `module ${name}_module`,
      "use support",
      "implicit none",
      ...(style === "component" ? ["type state", ...deferred("allocatable"), "end type"] : []),
      "contains",
      `elemental ${real} function blend(a, b)`,
      `${real}, intent(in) :: a, b`,
      "blend = a - b / 2",
      "if (blend > 1) blend = 1",
      "end function",
      `subroutine kernel(${args})`,
      `integer${random.chance(0.7) ? ", intent(in)" : ""} :: n, m, p`,
      "integer :: total, i, j, l, step",
      `${real} :: x, y`,
      ...dummies,
      ...local.map((each) => (each.isAllocated ? `${real}, allocatable :: w(:,:)` : `${real} :: w(${bounds(each)})`)),
      ...local.flatMap((each) => (each.isAllocated ? `allocate (w(${bounds(each)}))` : [])),
      "y = 0.5; i = -1; j = -2; l = -3; step = 0",
      ...this.body,
      ...(random.chance(0.3) ? ["total = total + i + 3 * j + 5 * l"] : []),
      ...(random.chance(0.2) ? ["x = x + y"] : []),
      "end subroutine",
      `subroutine ${name}(n, m, p)`,
      "integer :: n, m, p, total",
      `${real} :: x`,
      ...(style === "component" ? dummies : deferred(style === "pointer" ? "pointer" : "allocatable")),
      ...given.flatMap((each) => [`allocate (${each.text}(${bounds(each)}))`, `call fill(${each.text})`]),
      ...(isAliased ? ["if (p == 1) b => a"] : []),
      "x = 0.375; total = 0",
      `call kernel(${args})`,
      ...[...given.map(({ text }) => text), "x", "total"].map((text) => `call mix(${text})`),
      "end subroutine",
      "end module",
    ];
  }
}
