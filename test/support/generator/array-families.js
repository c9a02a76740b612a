/** Nests in which bounds and dependences stand in the way, and those that are tiled and fused. Each takes a Kit. */
import { plus, times } from "./indices.js";

/** Triangular nests that update in place. */
export function factorization(kit) {
  const [a, b, n] = [kit.array(2), kit.array(2), kit.size()];
  const over = (from, to, drawBody) => kit.nest([{ from, to }], drawBody);
  const dot = (target, loops, from, to, drawFactors) =>
    kit.summed(target, loops, (sum) => over(from, to, (k) => [kit.add(sum, ...drawFactors(k))]), 0.25);
  const scale = (target, ...pivots) => kit.mix(target, target, ...pivots);
  const lu = (i) => [
    ...over(0, i, (j) => [...dot(a(i, j), [i, j], 0, j, (k) => [a(i, k), a(k, j)]), scale(a(i, j), a(j, j))]),
    ...over(i, n, (j) => dot(a(i, j), [i, j], 0, i, (k) => [a(i, k), a(k, j)])),
  ];
  const rightLooking = (k) => {
    const rest = { from: plus(k, 1), to: n };
    return [
      ...kit.nest([rest], (i) => [scale(a(i, k), a(k, k))]),
      ...kit.shuffledNest([rest, rest], (i, j) => [kit.add(a(i, j), a(i, k), a(k, j))]),
    ];
  };
  const cholesky = (i) => [
    ...over(0, i, (j) => [...dot(a(i, j), [i, j], 0, j, (k) => [a(i, k), a(j, k)]), scale(a(i, j), a(j, j))]),
    ...dot(a(i, i), [i], 0, i, (k) => [a(i, k), a(i, k)]),
    scale(a(i, i)),
  ];
  const trmm = (i) =>
    over(0, kit.size(), (j) => [...dot(b(i, j), [i, j], plus(i, 1), n, (k) => [a(k, i), b(k, j)]), scale(b(i, j))]);
  const trsm = (i) =>
    over(0, kit.size(), (j) => [...dot(b(i, j), [i, j], 0, i, (k) => [a(i, k), b(k, j)]), scale(b(i, j), a(i, i))]);
  const syrk = (i) => [
    ...over(0, plus(i, 1), (j) => [scale(b(i, j))]),
    ...kit.shuffledNest([kit.size(), plus(i, 1)], (k, j) => [kit.add(b(i, j), a(i, k), a(j, k))]),
  ];
  const covariance = (i) =>
    over(i, n, (j) => [
      kit.mix(b(i, j)),
      ...dot(b(i, j), [i, j], 0, kit.size(), (k) => [a(k, i), a(k, j)]),
      kit.copy(b(j, i), b(i, j)),
    ]);
  return over(0, n, kit.random.pick([lu, lu, rightLooking, cholesky, cholesky, trmm, trsm, syrk, covariance]));
}

const DISTANCES = [
  [1, -1],
  [1, -1],
  [1, -1],
  [1, -2],
  [2, -1],
  [1, 1],
  [1, 0],
  [0, 1],
  [0, -1],
  [-1, 1],
];

/** Updates in place at constant distances, which reversal or skewing may make permutable. */
export function wavefront(kit) {
  const { random } = kit;
  const rank = random.pick([2, 2, 2, 3]);
  const a = kit.array(rank);
  const sizes = Array.from({ length: rank }, () => kit.size(rank === 2 ? 9 : 5));
  return kit.nest(sizes, (...loops) => {
    const neighbour = () => {
      const distance = random
        .pick(DISTANCES)
        .toSpliced(random.integer(0, 2), 0, ...kit.perhaps(rank - 2, () => kit.near(0)));
      return a(...loops.map((loop, dim) => plus(loop, -distance[dim])));
    };
    return [
      kit.mix(
        a(...loops),
        ...kit.perhaps(0.5, () => a(...loops)),
        ...random.several(1, random.pick([1, 2, 3]), neighbour),
      ),
    ];
  });
}

/** `A[i, j]` from `A[i, k]` and `A[k, j]`, as in Floyd and Warshall's shortest paths. */
export function closure(kit) {
  const { random } = kit;
  const [a, n] = [kit.array(2), kit.size(8)];
  const update = (target, left, right) => {
    if (random.chance(0.4))
      return [random.chance(0.5) ? kit.add(target, left, right) : kit.mix(target, target, left, right)];
    const path = kit.variable();
    const fold = random.pick(["min", "select less"]);
    return [
      kit.draft.assign(path, "sum", [left, right]),
      { kind: "assign", target, op: "fold", fold, reads: [target, path], salt: 1 },
    ];
  };
  if (random.chance(0.4)) return kit.shuffledNest([n, n, n], (k, i, j) => update(a(i, j), a(i, k), a(k, j)));
  return kit.nest([n, n], (k, i) => {
    const [load, left] = kit.hoisted(a(i, k), 0.25);
    return [...load, ...kit.nest([n], (j) => update(a(i, j), left, a(k, j)))];
  });
}

/** `A[i * n + j]`, where `j` stays within a row, or may leave it at either end. */
export function flatArrays(kit) {
  const { draft, random } = kit;
  const rank = random.pick([2, 2, 2, 3]);
  const pitches = Array.from({ length: rank }, () =>
    draft.symbol(random.chance(0.08) ? random.integer(0, 1) : random.integer(3, 9 - rank)),
  );
  const margin = random.pick([0, 0, 1]);
  const ranges = pitches.map((pitch) => ({
    from: random.chance(0.9) ? margin : margin - 1,
    to: random.chance(0.08) ? kit.size(6) : plus(pitch, random.pick([0, 0, 0, 0, 0, -1, 1]) - margin),
  }));
  const form = random.pick([undefined, undefined, "apply", "arith"]);
  const drawArray = () => {
    const at = kit.array(1, "dynamic");
    return (subscripts) => {
      const index = subscripts.reduce((sum, subscript, dim) => plus(times(sum, pitches[dim]), subscript));
      return at(form ? [form, index] : index);
    };
  };
  const [a, b] = [drawArray(), drawArray()];
  return kit.shuffledNest(ranges, (...loops) => {
    const moved = () => loops.map((loop, dim) => kit.near(loop, dim === 0 || random.chance(0.15) ? 1 : margin));
    const read = () => random.pick([a, b])(random.chance(0.1) ? loops.toReversed() : moved());
    return [kit.mix(a(loops), a(loops), ...random.several(1, 2, read))];
  });
}

/** Products of matrices and vectors, convolutions and transposes. */
export function contraction(kit) {
  const { random } = kit;
  const operand = (rank) => {
    const [at, isFlipped] = [kit.array(rank), random.chance(0.25)];
    return (...subscripts) => at(...(isFlipped ? subscripts.toReversed() : subscripts));
  };
  const contract = (free, bound, target, drawFactors) => {
    if (random.chance(0.45)) {
      return kit.shuffledNest([...free, ...bound], (...all) => [
        kit.add(target(...all.slice(0, free.length)), ...drawFactors(...all)),
      ]);
    }
    return kit.shuffledNest(free, (...outer) => {
      const place = target(...outer);
      const loops = (sum) => kit.nest(bound, (...inner) => [kit.add(sum, ...drawFactors(...outer, ...inner))]);
      return [
        ...kit.perhaps(0.5, () => kit.mix(place, ...kit.perhaps(0.5, () => place))),
        ...kit.summed(place, outer, loops, 0.3),
        ...kit.perhaps(0.2, () => kit.mix(place, place)),
      ];
    });
  };
  const [a, b, c, x, y] = [2, 2, 2, 1, 1].map(operand);
  const [n, m] = [kit.size(), kit.size()];
  const product = (to = c, left = a) => contract([n, m], [kit.size()], to, (i, j, k) => [left(i, k), b(k, j)]);
  const withVector = () => contract([n], [m], y, (i, j) => [a(i, j), x(j)]);
  return random.pick([
    product,
    product,
    product,
    () => [...product(), ...product(operand(2), c)],
    () =>
      contract([kit.size(3), kit.size(6), kit.size(6)], [kit.size(6)], operand(3), (l, i, j, k) => [
        a(i, k),
        b(plus(k, l), j),
      ]),
    withVector,
    () => [...withVector(), ...contract([m], [n], random.pick([x, operand(1)]), (j, i) => [a(i, j), y(i)])],
    () => contract([n], [kit.size(4)], y, (i, p, w = operand(1)) => [x(plus(i, p)), w(p)]),
    () => contract([n, m], [kit.size(3), kit.size(3)], c, (i, j, p, q) => [a(plus(i, p), plus(j, q)), b(p, q)]),
    () => kit.shuffledNest([n, m], (i, j) => [kit.copy(c(i, j), random.pick([a, a, a, c])(j, i))]),
  ])();
}

/** A recurrence along each line of a matrix, forward and perhaps back, as in adi and deriche. */
export function lineSweeps(kit) {
  const { random } = kit;
  const [a, b, c] = [kit.array(2), kit.array(2), kit.array(2)];
  const [lines, length] = [kit.size(), kit.size()];
  const sweep = (i, to, from, direction) => {
    const position = (j) => (direction > 0 ? j : plus(times(j, -1), length));
    if (random.chance(0.5)) {
      const step = (j) => [kit.mix(to(i, j), to(i, plus(j, -direction)), from(kit.near(i, random.pick([0, 0, 1])), j))];
      return [
        ...kit.perhaps(0.5, () => kit.mix(to(i, position(0)))),
        ...kit.nest([{ from: 1, to: length }], (j) => step(position(j))),
      ];
    }
    const [allocation, last] = kit.temporary([i]);
    const step = (j) => [kit.mix(to(i, j), last, from(i, j)), kit.copy(last, random.pick([to, from])(i, j))];
    const start = kit.perhaps(last.value ? 1 : 0.8, () => kit.mix(last));
    return [...allocation, ...start, ...kit.nest([length], (j) => step(position(j)))];
  };
  return kit.nest([lines], (i) => [
    ...sweep(i, b, a, 1),
    ...kit.perhaps(0.5, () => sweep(i, random.pick([a, c]), b, -1)),
  ]);
}

/** Draws sweeps of one rank over nearly the same range. Each computes `to` from elements of `from` within `reach`. */
function sweeper(kit, rank, most) {
  const { random } = kit;
  const sizes = Array.from({ length: rank }, () => kit.size(most));
  return (to, from, reach) => {
    const ranges = sizes.map((size) =>
      random.chance(0.85) ? size : { from: random.integer(0, 1), to: kit.near(size) },
    );
    return kit.nest(ranges, (...loops) => {
      const reads = random.several(1, 3, () => from(...loops.map((loop) => kit.near(loop, reach))));
      return [kit.mix(to(...loops), ...kit.perhaps(0.3, () => to(...loops)), ...reads)];
    });
  };
}

/** Nests side by side, each reading what the one before wrote. */
export function pipeline(kit) {
  const { random } = kit;
  const rank = random.pick([1, 2, 2]);
  const sweep = sweeper(kit, rank, 9);
  const chain = [kit.array(rank), kit.array(rank)];
  chain.push(...random.several(1, 2, () => (random.chance(0.3) ? chain[0] : kit.array(rank))));
  return chain.slice(1).flatMap((to, stage) => sweep(to, chain[stage], random.pick([0, 1, 1, 2])));
}

/** Time steps around two sweeps between two arrays, or around one in place. */
export function timeSteps(kit) {
  const { random } = kit;
  const rank = random.pick([1, 2, 2]);
  const [a, b, sweep] = [kit.array(rank), kit.array(rank), sweeper(kit, rank, rank === 1 ? 9 : 7)];
  const reach = () => random.pick([0, 1, 1, 1, 2]);
  return kit.nest([kit.size(5)], () =>
    random.chance(0.2) ? sweep(a, a, 1) : [...sweep(b, a, reach()), ...sweep(a, b, reach())],
  );
}
