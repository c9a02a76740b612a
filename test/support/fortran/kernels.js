/**
 * A random subroutine of array statements and loop nests, rich in sections that overlap. Each array is `n` or `m` long
 * in each dimension, and every subscript is in bounds for sizes from 3 up.
 *
 * A shape is a list of lengths. A length is `{size, trim}`, for `size - trim` elements, or `{size, isHalf}`.
 */
import { STYLES } from "./procedures.js";
import { plus } from "./text.js";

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
const lengthText = ({ size, trim, isHalf }) => (isHalf ? `${size}/2` : plus(size, -trim));
const isWhole = ({ trim, isHalf }) => !isHalf && trim === 0;

export class Kernel {
  constructor(random, name) {
    Object.assign(this, { random, name, labels: 0, counters: [] });
    this.real = random.pick(["real(dp)", "real(dp)", "real"]);
    this.style = random.pick(STYLES);
    const names = ["a", "b", "u", "v", ...["c", "t", "q", "k", "g"].filter(() => random.chance(0.45))];
    const array = (own, sizes) => ({
      name: own,
      sizes,
      lows: sizes.map(() => (this.style !== "associate" && random.chance(0.15) ? random.pick([0, -2, 3]) : 1)),
      isPadded: own !== "w" && ["assumed size", "common"].includes(this.style),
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
      "product",
      "concurrent",
      "block",
    ];
    return Array.from({ length: count }, () => this[this.random.pick(kinds)]()).flat();
  }

  number() {
    const text = this.random.pick(["0.5", "0.25", "0.3", "0.7", "0.1"]);
    return this.random.chance(0.15)
      ? this.random.pick(["x", "y", "shared", "third"])
      : this.real === "real" || this.random.chance(0.1)
        ? text
        : `${text}_dp`;
  }

  length(size) {
    return this.random.chance(0.1) ? { size, isHalf: true } : { size, trim: this.random.pick([0, 0, 0, 1, 1, 2, 3]) };
  }

  range(length, low, isPadded) {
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
    return random.chance(0.1)
      ? `${last}:${first}:-1`
      : trim === 0 && !isPadded && random.chance(0.7)
        ? ":"
        : `${first}:${last}`;
  }

  subscript(size, low) {
    const counters = this.counters.filter((each) => each.size === size);
    if (counters.length === 0 || this.random.chance(0.08))
      return this.random.pick([String(low), String(low + 1), plus(size, low - 1)]);
    const { name, margin } = this.random.pick(counters);
    return plus(this.random.chance(0.07) ? `${size}+1-${name}` : name, low - 1 + this.random.integer(-margin, margin));
  }

  /** A section of this shape, if the array has one. */
  section({ text, sizes, lows, isPadded }, shape) {
    const rest = [...shape];
    const subscripts = sizes.map((size, dim) =>
      size === rest[0]?.size && (sizes.length - dim === rest.length || this.random.chance(0.7))
        ? this.range(rest.shift(), lows[dim], isPadded)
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
    const text = `spread(${this.value(shape.toSpliced(dim, 1), depth)}, ${dim + 1}, ${lengthText(shape[dim])})`;
    // gfortran's library refuses to spread a scalar straight into an array with a stride.
    return shape.length === 1 ? `abs(${text})` : text;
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
      () =>
        `${random.pick(shape.length > 0 ? ["weighed", "generic"] : ["weighed", "generic", "halved"])}(${this.typed(shape, depth - 1)})`,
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
      () => [...one(), `shared = ${this.typed([], 0)} / 8`],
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
        `if (${this.random.pick(["any", "all"])}(${this.mask(shape)})) total = total + 7`,
        `shared = dot_product(${this.typed(shape.slice(1), 1)}, ${this.typed(shape.slice(1), 1)}) / 256`,
      ]),
    ];
  }

  /** `c = c + a * b`, as dense linear algebra writes it. */
  product() {
    const { random } = this;
    const [a, b] = random.shuffled(this.given.slice(0, 2));
    const at = ({ text, lows }, ...counters) => `${text}(${counters.map((name, dim) => plus(name, lows[dim] - 1))})`;
    const q = this.given.find(({ name }) => name === "q");
    const [isUpper, around] = [random.chance(0.5), random.pick(["", "if (p /= 0) "])];
    const bodies = [
      () => [
        `if (p > 2) then\ndo i = 1, n\n${at(a, "i", "j")} = x * ${at(a, "i", "j")}\nend do\nend if`,
        `do l = 1, n\nif (${at(b, "l", "j")} /= 0) then\ny = ${at(b, "l", "j")} / 16`,
        `do i = 1, n\n${at(a, "i", "j")} = ${at(a, "i", "j")} + y * ${at(q, "i", "l")}\nend do\nend if\nend do`,
      ],
      () => [
        `do i = 1, n\ny = 0\ndo l = 1, ${random.pick(["n", "i"])}\ny = y + ${at(q, ...random.shuffled(["l", "i"]))} * ${at(b, "l", "j")}\nend do`,
        `${at(a, "i", "j")} = y / 16 + x * ${at(a, "i", "j")}\nend do`,
      ],
      () => [
        `do l = ${isUpper ? "n, 1, -1" : "1, n"}`,
        `${around}${at(a, "l", "j")} = ${at(a, "l", "j")} / (8 + ${at(q, "l", "l")}**2)`,
        `do i = ${isUpper ? "1, l-1" : "l+1, n"}`,
        `${at(a, "i", "j")} = ${at(a, "i", "j")} - ${at(a, "l", "j")} * ${at(q, "i", "l")}\nend do\nend do`,
      ],
      () => [
        `do l = 1, n\ny = ${at(a, "l", "j")} / 16\ndo i = 1, l-1`,
        `${at(a, "i", "j")} = ${at(a, "i", "j")} + y * ${at(q, "i", "l")}\nend do`,
        `${at(a, "l", "j")} = y * ${at(q, "l", "l")}\nend do`,
      ],
    ];
    return q
      ? [
          "do j = 1, m",
          ...random
            .pick(bodies)()
            .flatMap((text) => text.split("\n")),
          "end do",
        ]
      : this.nest();
  }

  /** Its iterations are independent, since each reads its target only where it stores. */
  concurrent() {
    return this.within(SIZES.a, ([i, j]) => {
      const [{ text, lows }, all] = [this.random.pick(this.given.slice(0, 2)), this.arrays];
      const element = `${text}(${plus(i.name, lows[0] - 1)}, ${plus(j.name, lows[1] - 1)})`;
      [this.arrays, this.target] = [all.filter(({ name }) => !"ab".includes(name)), undefined];
      const lines = [
        `do concurrent (${this.random.shuffled([i, j]).map(({ name, size, margin }) => `${name} = ${1 + margin}:${plus(size, -margin)}`)})`,
        `${element} = ${element} / 2 + ${this.value([], 1)}`,
        "end do",
      ];
      this.arrays = all;
      return lines;
    });
  }

  /** Its `y` hides the procedure's. */
  block() {
    return ["block", `${this.real} :: y`, "y = 0.25", ...this.statements(1), "end block"];
  }
}
