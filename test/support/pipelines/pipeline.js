/**
 * The text of a random function, as it grows. An array is `{name, shape, type, first, size}`: so many elements from
 * `first` on have been written, in each dimension. Subscripts are text.
 */
export class Pipeline {
  arrays = [];
  loops = [];
  outermost = [];
  #lines = [];
  #parameters = [];
  #dims = [];
  #allocated = [];
  #hoisted;
  #count = 0;
  #depth = 0;

  constructor(random) {
    this.random = random;
    this.element = random.pick(["i32", "i32", "f32", "f64"]);
    this.n = random.chance(0.25) ? random.integer(8, 12) : undefined;
    this.isParallel = random.chance(0.08);
  }

  name(prefix) {
    return `${prefix}${this.#count++}`;
  }

  emit(line) {
    this.#lines.push(line);
  }

  value(op) {
    const name = `%${this.name("v")}`;
    this.emit(`${name} = ${op}`);
    return name;
  }

  /** Long dimensions are left open if the function has a size. */
  isOpen(size) {
    return this.n !== undefined && size > 5;
  }

  typeOf(shape) {
    return `memref<${[...shape.map((size) => (this.isOpen(size) ? "?" : size)), this.element].join("x")}>`;
  }

  argument(shape) {
    const array = {
      name: this.name("A"),
      shape,
      type: this.typeOf(shape),
      first: shape.map(() => 0),
      size: shape,
      isArgument: true,
    };
    this.#parameters.push(`%${array.name}: ${array.type}`);
    this.#dims.push(...shape.filter((size) => this.isOpen(size)));
    this.arrays.push(array);
    return array;
  }

  /** In a time loop, it is mostly allocated before the loop. */
  temporary(shape) {
    const array = { name: this.name("T"), shape, type: this.typeOf(shape), first: shape.map(() => 0), size: shape };
    const sizes = shape.filter((size) => this.isOpen(size)).map((size) => [`%${this.name("s")}`, size]);
    const lines = [
      ...sizes.map(([name, size]) => `${name} = affine.apply affine_map<()[s] -> (s + ${size - this.n})>()[%n]`),
      `%${array.name} = memref.alloc(${sizes.map(([name]) => name)}) : ${array.type}`,
    ];
    array.isLocal = this.#hoisted !== undefined && this.random.chance(0.3);
    (this.#hoisted && !array.isLocal ? this.#hoisted : this.#lines).push(...lines);
    this.#allocated.push(array);
    return array;
  }

  /** Mostly a new temporary. It can be read once `written` is called. */
  output(shape) {
    const alike = this.arrays.filter((array) => `${array.shape}` === `${shape}` && `${array.size}` === `${shape}`);
    if (alike.length > 0 && this.random.chance(0.15)) return this.random.pick(alike);
    return this.random.chance(0.12) ? this.argument(shape) : this.temporary(shape);
  }

  written(array) {
    this.arrays = [...this.arrays.filter((other) => other !== array), array];
    const done = this.arrays
      .slice(0, -1)
      .filter((other) => this.#allocated.includes(other) && !this.arrays.some(({ of }) => of === other));
    if (done.length > 0 && !this.#hoisted && this.random.chance(0.2)) this.#free(this.random.pick(done));
  }

  /** Mostly the latest array that fits. */
  input(fits = ({ size }) => size.length === 2) {
    const all = this.arrays.filter(fits);
    return this.random.chance(0.75) ? all.at(-1) : this.random.pick(all);
  }

  bound(size) {
    return this.isOpen(size) ? `affine_map<()[s] -> (s + ${size - this.n})>()[%n]` : `${size}`;
  }

  /** `body` gets the variables. A range is an end, or a start and an end. The loops of `order` go from the outside in. */
  nest(ranges, body, { order = [...ranges.keys()], parallel = false } = {}) {
    const names = ranges.map(() => this.name("i"));
    const base = this.#depth;
    for (const at of order) {
      const [start, end] = Array.isArray(ranges[at]) ? ranges[at] : [0, ranges[at]];
      this.loops.push(names[at]);
      if (this.#depth++ === 0) this.outermost.push(names[at]);
      const limit = this.isOpen(end) ? `symbol(%n) + ${end - this.n}` : end;
      this.emit(
        parallel && this.isParallel
          ? `affine.parallel (%${names[at]}) = (${start}) to (${limit}) {`
          : `affine.for %${names[at]} = ${start} to ${this.bound(end)} {`,
      );
    }
    body(...names.map((name) => `%${name}`));
    for (; this.#depth > base; this.#depth--) this.emit("}");
  }

  /** Subscripts count from the first written element. */
  load(array, subscripts) {
    return this.value(`affine.load ${this.#element(array, subscripts)}`);
  }

  store(value, array, subscripts) {
    this.emit(`affine.store ${value}, ${this.#element(array, subscripts)}`);
  }

  constant() {
    const number = 2 * this.random.integer(1, 9) + 1;
    return this.value(`arith.constant ${this.element === "i32" ? number : (number / 16).toFixed(4)} : ${this.element}`);
  }

  /** A value that depends on each of these, and on their order. */
  mixed(values) {
    const [times, plus] = this.element === "i32" ? ["muli", "addi"] : ["mulf", "addf"];
    return values.reduce((sum, value) => {
      const scaled = this.value(`arith.${times} ${sum}, ${this.constant()} : ${this.element}`);
      return this.value(`arith.${plus} ${scaled}, ${value} : ${this.element}`);
    });
  }

  /** A loop variable as a number. */
  stamp(variable) {
    const cast = this.value(`arith.index_cast ${variable} : index to i32`);
    return this.element === "i32" ? cast : this.value(`arith.sitofp ${cast} : i32 to ${this.element}`);
  }

  /** The last result is written back to an array from before, so that each step depends on the one before. */
  inTimeLoop(body) {
    const [start, before] = [this.#lines.length, this.arrays.filter(({ size }) => size.length === 2)];
    this.#hoisted = [];
    this.emit(this.random.chance(0.8) ? "affine.for %t = 0 to 3 {" : "scf.for %t = %zero to %two step %one {");
    this.loops.push("t");
    body();
    const [from, to] = [this.input(), this.random.pick(before)];
    const shape = to.size.map((size, dim) => Math.min(size, from.size[dim]));
    this.nest(shape, (...at) => this.store(this.mixed([this.load(from, at), this.load(to, at)]), to, at));
    for (const array of this.#allocated.filter(({ isLocal }) => isLocal)) this.#free(array);
    this.arrays = this.arrays.filter(({ of, isInTime }) => !(of && isInTime));
    this.emit("}");
    this.#lines.splice(start, 0, ...this.#hoisted);
    this.#hoisted = undefined;
  }

  get isInTime() {
    return this.#hoisted !== undefined;
  }

  finish() {
    const last = this.arrays.at(-1);
    const result = this.argument(last.size);
    this.nest(last.size, (...at) => this.store(this.load(last, at), result, at), { parallel: true });
    const buffers = this.#lines.flatMap((line) => /^%(\w+) = memref.alloc/.exec(line)?.[1] ?? []);
    for (const array of [...this.#allocated]) this.#free(array);
    const text = [
      `func.func private @touch(%x: memref<?x?x${this.element}>) {`,
      `%a = affine.load %x[1, 1] : memref<?x?x${this.element}>`,
      `affine.store %a, %x[0, 0] : memref<?x?x${this.element}>`,
      "return\n}",
      `func.func @kernel(${[...(this.n ? ["%n: index"] : []), ...this.#parameters].join(", ")}) {`,
      ...["zero", "one", "two"].map((name, value) => `%${name} = arith.constant ${value} : index`),
      ...this.#lines,
      "return\n}\n",
    ].join("\n");
    const { loops, outermost } = this;
    return {
      text,
      call: { args: this.n ? [this.n] : [], dims: this.#dims },
      loops,
      outermost,
      buffers: buffers.length > 0 ? buffers : ["none"],
    };
  }

  #element({ name, type, first }, subscripts) {
    return `%${name}[${subscripts.map((text, dim) => (first[dim] ? `${text} + ${first[dim]}` : text)).join(", ")}] : ${type}`;
  }

  #free(array) {
    this.emit(`memref.dealloc %${array.name} : ${array.type}`);
    this.#allocated = this.#allocated.filter((other) => other !== array);
    this.arrays = this.arrays.filter((other) => other !== array && other.of !== array);
  }
}
