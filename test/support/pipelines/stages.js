/** The stages of a random pipeline. Each reads arrays that are there, and writes one. */
const atLeast =
  (rows, columns) =>
  ({ size }) =>
    size.length === 2 && size[0] >= rows && size[1] >= columns;
const isWhole = ({ shape, size, of }) => size.length === 2 && `${shape}` === `${size}` && !of;

/** Element by element, from one or two arrays. One may be transposed, reversed or broadcast. */
function map(p, random) {
  const [a, isTurned] = [p.input(), random.chance(0.12)];
  const shape = isTurned ? a.size.toReversed() : a.size;
  const b = random.chance(0.5) ? random.pick(p.arrays.filter(atLeast(...shape))) : undefined;
  const row = random.chance(0.2) ? p.input(({ size }) => size.length === 1 && size[0] >= shape[0]) : undefined;
  const margin = random.chance(0.1) ? 1 : 0;
  const out = margin ? p.temporary(shape.map((size) => size + 2)) : p.output(shape);
  if (margin) Object.assign(out, { first: [1, 1], size: shape });
  const isReversed = random.chance(0.08) && !p.isOpen(shape[1]);
  const isSafe = out !== a && out !== b && !a.of && !b?.of;
  const body = (i, j) => {
    const column = isReversed ? `${shape[1] - 1} - ${j}` : j;
    const values = [
      p.load(a, isTurned ? [j, i] : [i, column]),
      ...(b ? [p.load(b, [i, j])] : []),
      ...(row ? [p.load(row, [i])] : []),
    ];
    p.store(p.mixed([...values, ...(random.chance(0.2) ? [p.stamp(j)] : [])]), out, [i, j]);
  };
  const run = () => p.nest(shape, body, { order: random.chance(0.1) ? [1, 0] : [0, 1], parallel: isSafe });
  if (random.chance(0.1)) p.nest([1], run);
  else run();
  p.written(out);
}

/** A few taps, written out or as a loop, perhaps at every other row or column. */
function filter(p, random) {
  const a = p.input(atLeast(5, 5));
  if (!a) return map(p, random);
  const [dim, taps, stride] = [random.chance(0.7) ? 0 : 1, random.integer(2, 3), random.chance(0.25) ? 2 : 1];
  const shape = a.size.with(dim, Math.floor((a.size[dim] - taps) / stride) + 1);
  const out = p.output(shape);
  const tap = (at, k) => p.load(a, at.with(dim, `${at[dim]} * ${stride} + ${k}`));
  const form = random.pick(["written", "written", "carried", "stored", "filled"]);
  if (form === "filled") p.nest(shape, (...at) => p.store(p.constant(), out, at));
  p.nest(shape, (...at) => {
    if (form === "written") return p.store(p.mixed(Array.from({ length: taps }, (_, k) => tap(at, k))), out, at);
    if (form === "stored") p.store(p.constant(), out, at);
    if (form !== "carried") return p.nest([taps], (k) => p.store(p.mixed([p.load(out, at), tap(at, k)]), out, at));
    const [k, sum, start] = [p.name("k"), p.name("sum"), p.constant()];
    p.loops.push(k);
    const total = p.value(`affine.for %${k} = 0 to ${taps} iter_args(%${sum} = ${start}) -> ${p.element} {`);
    p.emit(`affine.yield ${p.mixed([`%${sum}`, tap(at, `%${k}`)])} : ${p.element}\n}`);
    p.store(total, out, at);
  });
  p.written(out);
}

function rowSums(p, random) {
  const a = p.input();
  const sums = p.temporary([a.size[0]]);
  p.nest([a.size[0]], (i) => p.store(p.constant(), sums, [i]));
  p.nest(a.size, (i, j) => p.store(p.mixed([p.load(sums, [i]), p.load(a, [i, j])]), sums, [i]));
  p.written(sums);
  const b = p.input(atLeast(...a.size));
  if (!b || !p.arrays.includes(sums)) return map(p, random);
  const out = p.output(a.size);
  p.nest(a.size, (i, j) => p.store(p.mixed([p.load(b, [i, j]), p.load(sums, [i])]), out, [i, j]));
  p.written(out);
}

function product(p, random) {
  const a = p.input();
  const columns = random.integer(4, 10);
  const [b, out] = [p.argument([a.size[1], columns]), p.temporary([a.size[0], columns])];
  p.nest(out.shape, (...at) => p.store(p.constant(), out, at), { parallel: true });
  p.nest([...out.shape, a.size[1]], (i, j, k) =>
    p.store(p.mixed([p.load(out, [i, j]), p.load(a, [i, k]), p.load(b, [k, j])]), out, [i, j]),
  );
  p.written(out);
}

/** Each row builds on the one before. The first row, and perhaps the first column, are set up apart. */
function scan(p, random) {
  const a = p.input();
  const [rows, columns] = a.size;
  const table = p.temporary([rows + 1, columns + 1]);
  p.nest([columns + 1], (j) => p.store(p.stamp(j), table, ["0", j]));
  const isApart = random.chance(0.5);
  if (isApart) p.nest([rows + 1], (i) => p.store(p.constant(), table, [i, "0"]));
  p.nest([[1, rows + 1]], (i) => {
    if (!isApart) p.store(p.constant(), table, [i, "0"]);
    p.nest([[1, columns + 1]], (j) => {
      const before = [p.load(table, [`${i} - 1`, j]), p.load(table, [i, `${j} - 1`])];
      p.store(p.mixed([...before, p.load(a, [`${i} - 1`, `${j} - 1`])]), table, [i, j]);
    });
  });
  if (random.chance(0.6)) return p.written(table);
  const [out, last] = [p.argument([columns]), p.isOpen(rows + 1) ? `symbol(%n) + ${rows - p.n}` : `${rows}`];
  p.nest([columns], (j) => p.store(p.load(table, [random.chance(0.8) ? last : "1", j]), out, [j]));
}

function padding(p, random) {
  const a = p.input(isWhole);
  if (!a || p.n) return filter(p, random);
  const out = p.temporary(a.size.map((size) => size + 2));
  p.nest(out.shape, (...at) => p.store(p.constant(), out, at));
  const type = `memref<${a.size.join("x")}x${p.element}, strided<[${out.shape[1]}, 1], offset: ${out.shape[1] + 1}>>`;
  const view = p.value(`memref.subview %${out.name}[1, 1] [${a.size}] [1, 1] : ${out.type} to ${type}`);
  if (random.chance(0.5)) p.emit(`memref.copy %${a.name}, ${view} : ${a.type} to ${type}`);
  else p.nest(a.size, (...at) => p.store(p.load(a, at), { name: view.slice(1), type, first: [0, 0] }, at));
  p.written(out);
}

/** The same elements, in rows of another length. */
function reshape(p, random) {
  const a = p.input(isWhole);
  if (!a || p.n || a.size[1] % 2) return map(p, random);
  const [rows, columns] = a.size;
  const split = `memref<${rows}x2x${columns / 2}x${p.element}>`;
  const wide = p.value(
    `memref.expand_shape %${a.name} [[0], [1, 2]] output_shape [${rows}, 2, ${columns / 2}] : ${a.type} into ${split}`,
  );
  const shape = [2 * rows, columns / 2];
  const view = p.value(`memref.collapse_shape ${wide} [[0, 1], [2]] : ${split} into ${p.typeOf(shape)}`);
  p.arrays.push({
    name: view.slice(1),
    shape,
    type: p.typeOf(shape),
    first: [0, 0],
    size: shape,
    of: a,
    isInTime: p.isInTime,
  });
}

function copy(p, random) {
  const a = p.input(isWhole);
  if (!a) return map(p, random);
  const out = random.chance(0.8) ? p.temporary(a.shape) : p.argument(a.shape);
  p.emit(`memref.copy %${a.name}, %${out.name} : ${a.type} to ${out.type}`);
  p.written(out);
}

/** Each row goes through one scratch array, which may keep something of the row before. */
function scratch(p, random) {
  const a = p.input();
  const [rows, columns] = a.size;
  const [row, out, keeps] = [p.temporary([columns]), p.output(a.size), random.chance(0.25)];
  if (keeps) p.nest([columns], (j) => p.store(p.constant(), row, [j]));
  p.nest([rows], (i) => {
    p.nest([columns], (j) => p.store(p.mixed([p.load(a, [i, j]), keeps ? p.load(row, [j]) : p.constant()]), row, [j]));
    const other = (j) => (p.isOpen(columns) ? `symbol(%n) + ${columns - 1 - p.n} - ${j}` : `${columns - 1} - ${j}`);
    p.nest([columns], (j) => p.store(p.mixed([p.load(row, [j]), p.load(row, [other(j)])]), out, [i, j]));
  });
  p.written(out);
}

/** Something changes a part of an earlier array, which a producer may have read. */
function meddling(p, random) {
  const a = random.pick(p.arrays.filter(({ size }) => size.length === 2));
  const kind = random.pick(["element", "rows", "guarded", "call"]);
  if (kind === "call" && isWhole(a) && a.size.every((size) => size > 1)) {
    const any = `memref<?x?x${p.element}>`;
    const cast = a.type === any ? `%${a.name}` : p.value(`memref.cast %${a.name} : ${a.type} to ${any}`);
    return p.emit(`func.call @touch(${cast}) : (${any}) -> ()`);
  }
  if (kind === "element") return p.store(p.constant(), a, ["0", "0"]);
  p.nest([kind === "rows" ? Math.ceil(a.size[0] / 2) : a.size[0], a.size[1]], (i, j) => {
    if (kind === "guarded") p.emit(`affine.if affine_set<(i, j) : (i - j >= 0)>(${i}, ${j}) {`);
    p.store(p.stamp(i), a, [i, j]);
    if (kind === "guarded") p.emit("}");
  });
}

/** Two results of one nest, which the next combines. */
function pair(p) {
  const a = p.input();
  const both = [p.temporary(a.size), p.temporary(a.size)];
  p.nest(a.size, (...at) => both.forEach((out) => p.store(p.mixed([p.load(a, at), p.constant()]), out, at)), {
    parallel: true,
  });
  const out = p.temporary(a.size);
  p.nest(a.size, (...at) => p.store(p.mixed(both.map((each) => p.load(each, at))), out, at), { parallel: true });
  p.written(out);
}

export const STAGES = [
  map,
  map,
  map,
  map,
  filter,
  filter,
  filter,
  filter,
  rowSums,
  product,
  scan,
  padding,
  reshape,
  copy,
  scratch,
  meddling,
  pair,
];
