/** Generated inputs for bench/tool.js. The same arguments always give the same text. */
import { Random } from "../../test/support/generator/random.js";

const range = (count) => Array.from({ length: count }, (_, index) => index);

/**
 * A function with one nest. An access is `{buffer, subscripts}`, and a statement is `{depth, loads, store}`: it follows
 * the loops that are deeper than it.
 */
function render(name, { trips, buffers, element, statements }) {
  const typeOf = (buffer) => `memref<${buffers[buffer].join("x")}x${element}>`;
  const at = ({ buffer, subscripts }) => `%m${buffer}[${subscripts.join(", ")}] : ${typeOf(buffer)}`;
  const add = element.startsWith("f") ? "arith.addf" : "arith.addi";
  const linesOf = ({ loads, store }, s) => [
    ...loads.map((load, n) => `%v${s}_${n} = affine.load ${at(load)}`),
    ...loads.map((_, n) => `%t${s}_${n} = ${add} %v${s}_${n}, ${n ? `%t${s}_${n - 1}` : "%x"} : ${element}`),
    `affine.store %t${s}_${loads.length - 1}, ${at(store)}`,
  ];
  const loop = (level) => [
    `affine.for %i${level} = 0 to ${trips[level]} {`,
    ...(level + 1 < trips.length ? loop(level + 1) : []),
    ...statements.flatMap((statement, s) => (statement.depth === level + 1 ? linesOf(statement, s) : [])),
    "}",
  ];
  const parameters = buffers.map((_, buffer) => `%m${buffer}: ${typeOf(buffer)}`).join(", ");
  return [`func.func @${name}(%x: ${element}, ${parameters}) {`, ...loop(0), "return", "}", ""].join("\n");
}

/** One to three loads and a store; one nest in five is imperfect. Some subscripts are shifted or add two loops. */
function randomNest(random, depth) {
  const trips = range(depth).map(() => random.integer(8, depth > 3 ? 100 : 1000));
  const buffers = [];
  const access = (loops) => {
    const used = random.shuffled(range(loops)).slice(0, random.integer(Math.max(1, loops - 2), loops));
    const terms = used.map((loop) => (random.chance(0.1) ? [loop, random.integer(0, loops - 1)] : [loop]));
    buffers.push(terms.map((sum) => sum.reduce((size, loop) => size + trips[loop], 2)));
    return { buffer: buffers.length - 1, subscripts: terms.map((sum) => sum.map((loop) => `%i${loop}`).join(" + ")) };
  };
  const shifted = ({ buffer, subscripts }) => ({
    buffer,
    subscripts: subscripts.map((subscript) =>
      random.chance(0.2) ? `${subscript} + ${random.integer(1, 2)}` : subscript,
    ),
  });
  const statement = (loops) => {
    const store = access(loops);
    const loads = range(random.integer(1, 2)).map(() => shifted(access(loops)));
    return { depth: loops, loads: random.chance(0.6) ? [...loads, shifted(store)] : loads, store };
  };
  const statements = [statement(depth), ...(random.chance(0.2) ? [statement(depth - 1)] : [])];
  return { trips, buffers, element: random.pick(["f32", "f64", "i32"]), statements };
}

/** Nests of depth 2 to 5 in equal shares, no two alike. */
export function differentNests(count) {
  const random = new Random(1);
  const nests = new Map();
  while (nests.size < count) {
    const nest = randomNest(random, 2 + (nests.size % 4));
    nests.set(JSON.stringify(nest), nest);
  }
  return [...nests.values()].map((nest, index) => render(`nest${index}`, nest)).join("");
}

/** A tensor contraction, with each operand's loops in an order of its own. */
export function deepNest(depth) {
  const random = new Random(2);
  const trips = range(depth).map(() => random.integer(4, 12));
  const third = Math.floor(depth / 3);
  const loops = random.shuffled(range(depth));
  const operands = [0, 1, 2].map((n) => random.shuffled(loops.toSpliced(n * third, third)));
  const accesses = operands.map((used, buffer) => ({ buffer, subscripts: used.map((loop) => `%i${loop}`) }));
  const buffers = operands.map((used) => used.map((loop) => trips[loop]));
  return render("deep", {
    trips,
    buffers,
    element: "f32",
    statements: [{ depth, loads: accesses, store: accesses[0] }],
  });
}

/** A stencil of depth 3 over five buffers, column by column. One access in ten is a store. */
export function wideNest(accesses) {
  const random = new Random(3);
  const access = () => ({
    buffer: random.integer(0, 4),
    subscripts: [`%i2 + ${random.integer(0, 4)}`, `%i1 + ${random.integer(0, 4)}`, `%i0 + ${random.integer(0, 4)}`],
  });
  const statements = range(accesses / 10).map(() => ({ depth: 3, loads: range(9).map(access), store: access() }));
  const buffers = range(5).map(() => [104, 104, 104]);
  return render("wide", { trips: [100, 100, 100], buffers, element: "f32", statements });
}
