/** One random function of C that is rich in loop nests. It has no undefined behaviour for sizes from 0 to `GLOBAL / 2 - 3`. */
import { Arr, isReal } from "./arrays.js";

const SIZES = ["n", "m", "p"];
const STYLES = ["flat", "flat", "column", "vla", "struct", "accessor", "rows", "global"];
const COUNTER_TYPES = ["int", "int", "int", "long", "unsigned", "size_t", "short", "unsigned char"];

export class Kernel {
  constructor(random, name) {
    Object.assign(this, { random, name, arrays: [], counters: [], locals: [], names: 0 });
    this.type = random.pick([
      "double",
      "double",
      "float",
      "float",
      "unsigned",
      "unsigned char",
      "short",
      "unsigned long",
    ]);
    this.wide = isReal(this.type) ? this.type : this.type === "unsigned long" ? this.type : "unsigned";
    /** Variables that outlive the loops. */
    this.outer = [{ type: this.wide, name: "total" }];
    const lines = random.several(1, 3, () => this.nest()).flat();
    const temporaries = this.arrays.filter(({ style }) => style === "temporary");
    const kept = this.outer.filter(() => random.chance(0.4));
    this.body = [
      ...this.outer.map(({ type, name }) => `${type} ${name} = 3;`),
      ...temporaries.map(
        ({ name, type }) => `${type} *${name} = calloc(${name}_count, sizeof *${name});\nif (!${name}) abort();`,
      ),
      ...lines,
      ...kept.map(({ type, name }) =>
        isReal(type) ? `{ double last = ${name}; hash_f64(&last, 1); }` : `note((unsigned long)${name});`,
      ),
      ...this.outer
        .filter((each) => !kept.includes(each))
        .map(({ name }) => `(void)sizeof ${name}; ${name} = 0; note((unsigned long)${name});`),
      ...temporaries.map(({ name }) => `free(${name});`),
    ];
  }

  fresh(stem) {
    return `${stem}${this.names++}`;
  }

  array(rank) {
    const { random } = this;
    const fitting = this.arrays.filter((each) => each.rank === rank);
    if (fitting.length > 0 && random.chance(0.2 + 0.12 * fitting.length)) return random.pick(fitting);
    const style = random.chance(0.1) ? "temporary" : rank === 3 ? random.pick(["flat", "vla"]) : random.pick(STYLES);
    const type = isReal(this.type) && random.chance(0.1) ? random.pick(["float", "double"]) : this.type;
    this.arrays.push(new Arr(`${this.name}_${this.fresh("a")}`, type, rank, style));
    return this.arrays.at(-1);
  }

  subscript({ name, size }) {
    const { random } = this;
    if (random.chance(0.7)) return { text: name, extent: size };
    const [other, offset] = [random.pick(this.counters), random.integer(1, 2)];
    return random.pick([
      { text: `${name} + ${offset}`, extent: `${size} + ${offset}` },
      { text: `${name} + ${offset}`, extent: `${size} + ${offset}` },
      { text: `${size} - 1 - ${name}`, extent: size },
      { text: `${name} + ${other.name}`, extent: `${size} + ${other.size}` },
      { text: `2 * ${name} + 1`, extent: `2 * ${size}` },
      { text: `${name} / 2`, extent: size },
      { text: `${name} % 3`, extent: "3" },
      { text: `${offset}`, extent: "3" },
    ]);
  }

  element() {
    const { random, counters } = this;
    const rank = Math.min(counters.length, random.pick([1, 2, 2, 2, 2, 3]));
    return this.array(rank).at(
      random
        .shuffled(counters)
        .slice(0, rank)
        .map((counter) => this.subscript(counter)),
    );
  }

  operand() {
    const { random, locals, wide } = this;
    const kind = random.next();
    if (kind < 0.66) return isReal(wide) ? this.element() : `(${wide})${this.element()}`;
    if (kind < 0.82 && locals.length > 0) return random.pick(locals);
    if (kind < 0.88) return `(${wide})${random.pick(this.counters).name}`;
    return random.pick(["alpha", isReal(wide) ? random.pick(["0.25", "0.5f", "3"]) : "5u"]);
  }

  value(depth = this.random.integer(0, 2)) {
    const { random, wide } = this;
    if (depth === 0) return this.operand();
    const [a, b] = [() => this.value(depth - 1), () => this.operand()];
    const forms = [
      () => `${b()} * ${b()}`,
      () => `${b()} * ${b()}`,
      () => `(${a()} + ${b()})`,
      () => `(${a()} - ${b()})`,
    ];
    const rare = [
      () => `(${this.test()} ? ${a()} : ${b()})`,
      () => `clamp_${this.name}(${a()})`,
      () => (isReal(wide) ? `fabs(${a()})` : `(${a()} >> 3)`),
      () => (isReal(wide) ? `${b()} / (2 + fabs(${b()}))` : `(${a()} ^ ${b()})`),
    ];
    return random.pick(random.chance(0.75) ? forms : rare)();
  }

  test() {
    const { random, counters } = this;
    const [a, b] = [random.pick(counters).name, random.pick(counters).name];
    return random.pick([
      () => `(long)${a} ${random.pick(["<", ">=", "==", "!="])} (long)${a === b ? 2 : b}`,
      () => `${a} > 1 && (int)${b} < m - 1`,
      () => `${a} == 0 || ${this.element()} > 1`,
      () => `${this.element()} ${random.pick(["!= 0", "!= 0", "> 1"])}`,
      () => random.pick(["flag", "alpha == 2", "!flag"]),
    ])();
  }

  statement() {
    const { random, locals } = this;
    const kind = random.next();
    const store = () => `${this.element()} ${random.pick(["=", "+=", "+=", "-="])} ${this.value()};`;
    if (kind < 0.6) return store();
    if (kind < 0.78)
      return `${random.pick([...locals, ...locals, "total"])} ${random.pick(["+=", "+=", "="])} ${this.value()};`;
    if (kind < 0.9) return `if (${this.test()}) ${store()}${random.chance(0.4) ? ` else ${store()}` : ""}`;
    const row = this.fresh("w");
    return `{ ${this.wide} ${row}[2] = { ${this.value()} }; ${row}[1] += ${this.value()}; ${this.element()} += ${row}[0] * ${row}[1]; }`;
  }

  nest() {
    return this.loop(this.random.pick([2, 3, 3, 3, 4]));
  }

  block(depth) {
    const { random, locals } = this;
    if (depth === 0) return random.several(1, 2, () => this.statement());
    const kind = random.next();
    if (kind < 0.4) return this.loop(depth);
    if (kind < 0.5) return [`if (${this.test()}) {`, ...this.loop(depth), "}"];
    if (kind < 0.6) return [...this.loop(depth), ...this.loop(random.integer(1, depth))];
    if (kind < 0.7) return [this.statement(), ...this.loop(depth)];
    const name = this.fresh("s");
    const isOuter = random.chance(0.3);
    if (isOuter) this.outer.push({ type: this.wide, name });
    const first = `${isOuter ? "" : `${this.wide} `}${name} = ${random.chance(0.5) ? "0" : this.value(1)};`;
    locals.push(name);
    const lines = [first, ...this.loop(depth), `${this.element()} ${random.pick(["=", "+="])} ${name};`];
    locals.pop();
    return lines;
  }

  /** The counter takes values from 0 to below its size. */
  loop(depth) {
    const { random, counters } = this;
    const [name, type, size] = [
      this.fresh("i"),
      random.pick(COUNTER_TYPES),
      random.chance(0.12) ? String(random.integer(2, 9)) : random.pick(SIZES),
    ];
    const isOuter = random.chance(0.35);
    if (isOuter) this.outer.push({ type, name });
    const [start, end, around] = [
      isOuter ? name : `${type} ${name}`,
      `(${type})${size}`,
      counters.findLast((each) => each.size === size)?.name,
    ];
    const walked = random.chance(0.15) ? this.arrays.find((each) => each.rank === 1 && each.isFlat) : undefined;
    counters.push({ name, size });
    const body = this.block(depth - 1);
    const skip = depth === 1 && random.chance(0.1) ? [`if (${this.test()}) continue;`] : [];
    counters.pop();
    const plain = (head) => [`for (${head}) {`, ...skip, ...body, "}"];
    if (walked) {
      const pointer = this.fresh("q");
      walked.at([{ text: name, extent: size }]);
      return [
        `{ ${walked.type} *${pointer} = ${walked.name}, *${pointer}_end = ${pointer} + ${size}; ${start} = 0;`,
        `while (${pointer} != ${pointer}_end) {`,
        ...body,
        `total += *${pointer}++; ${name}++; } }`,
      ];
    }
    const styles = [
      () => plain(`${start} = 0; ${name} != ${end}; ++${name}`),
      () => plain(`${start} = 1; ${name} < ${end}; ${name} += ${random.integer(1, 3)}`),
      () => plain(`${start} = ${size}; ${name}-- > 0;`),
      () =>
        plain(
          /unsigned|size_t/.test(type)
            ? `${start} = 0; ${name} + 1 <= ${end}; ${name}++`
            : `${start} = ${size} - 1; ${name} >= 0; ${name}--`,
        ),
      () => plain(`${start} = 0; ${name} < ${end} && ${name} < (${type})m; ${name}++`),
      () => [`{ ${start} = 0; while (${name} < ${end}) {`, ...body, `${name} = ${name} + 1; } }`],
      () => [`if (${size} > 0) { ${start} = 0; do {`, ...body, `} while (++${name} < ${end}); }`],
      ...(around
        ? [
            () => plain(`${start} = 0; ${name} <= (${type})${around}; ${name}++`),
            () => plain(`${start} = ${around} + 1; ${name} < ${end}; ${name}++`),
          ]
        : []),
      ...(around
        ? [() => plain(`${start} = ${around}; ${name} < (${type})MIN((int)${around} + 9, ${size}); ${name}++`)]
        : []),
    ];
    return random.chance(0.55) ? plain(`${start} = 0; ${name} < ${end}; ${name}++`) : random.pick(styles)();
  }

  /** The function, and `run_NAME(n, m, p, odd)`, which calls it and hashes all that it may have changed. */
  get text() {
    const { name, arrays, wide } = this;
    const parameters = [
      "int n",
      "int m",
      "int p",
      "int flag",
      `${wide} alpha`,
      ...arrays.flatMap((each) => each.parameters("s_")),
    ];
    const calls = arrays.map((each, at) =>
      each.passing(
        "s_",
        arrays.slice(0, at).findLast((other) => other.type === each.type && !/global|temporary/.test(other.style)),
      ),
    );
    return [
      ...arrays.flatMap((each) => each.declarations("s_")),
      `static inline __attribute__((unused)) ${wide} clamp_${name}(${wide} x) { if (x > 2) return 2; return x; }`,
      `__attribute__((noinline)) void ${name}(${parameters.join(", ")})\n{`,
      ...this.body,
      `}\n__attribute__((noinline)) static void run_${name}(int n, int m, int p, int odd)\n{`,
      ...calls.flatMap(({ before }) => before),
      `${name}(${["n", "m", "p", "n & 1", "2 + (m & 1)", ...calls.flatMap(({ args }) => args)].join(", ")});`,
      ...calls.flatMap(({ after }) => after.slice(0, 1)),
      ...calls.flatMap(({ after }) => after.slice(1)),
      "}",
    ].join("\n");
  }
}
