/** Functions of line solves, cycling buffers, stencils and tables: one plain one of each kind, and random cousins. */
import { Random } from "./generator/random.js";
import { kernel } from "./kernel.js";

/** Parameters under which grids of a few hundred elements overflow every cache. */
export const SMALL_MACHINE = {
  l1_bytes: 128,
  l2_bytes: 256,
  l3_bytes: 384,
  line_bytes: 16,
  assumed_size: 10,
  least_executions: 16,
  least_chunked_accesses: 16,
  least_reused_bytes: 16,
  open_chunk: 2,
  least_panel: 3,
  short_row_vectors: 1,
  separate_lines: 2,
  adjacent_lines: 4,
};

const ROW = "memref<12xf64>";

/** Each line of A goes forward into the scratch array T, and back. `at` gives the subscripts of a line and a step. */
export function lineSolve({ at = (i, j) => `${i}, ${j}`, lines = "0 n", start, first = "", last = "", inside } = {}) {
  const [allocation, release] = [`\`%T = memref.alloc() : ${ROW}\``, `\`memref.dealloc %T : ${ROW}\``];
  const solve = `${start ?? `T[0] = B[${at("i", 0)}];`}
    for j 1 12 { T[j] = T[j - 1] A[${at("i", "j")}] B[${at("i", "j")}]; }
    for k 1 12 { A[${at("i", "11 - k")}] = A[${at("i", "12 - k")}] T[11 - k]; }`;
  const body = inside
    ? `for i ${lines} { ${allocation} ${solve} ${release} }`
    : `${allocation} ${first} for i ${lines} { ${solve} } ${last} ${release}`;
  return kernel({ n: "index", m: "index", A: "12x12xf64", B: "12x12xf64", T: "12xf64" }, body);
}

const GRID = "memref<10x10xf64>";

const sweep = (to, from, also = "") =>
  `for i 1 9 { for j 1 9 { ${to}i, j] = ${from}i - 1, j] ${from}i + 1, j] ${from}i, j + 1] ${also}; } }`;

/** The loop carries A, B and C as P, Q and R, and passes on those that `yields` names. Its results are used afterwards. */
export function swapping({ steps = "0 to %m", yields = "QPR", counts = false } = {}) {
  const types = [GRID, GRID, GRID, ...(counts ? ["f64"] : [])].join(", ");
  const scale = (value) => `\`affine.store ${value}, %P[0, 1] : ${GRID}\``;
  const body = `\`%one = arith.constant 1.0 : f64\`
    \`%X, %Y, %Z${counts ? ", %total" : ""} = affine.for %t = ${steps}
      iter_args(%P = %A, %Q = %B, %R = %C${counts ? ", %sum = %one" : ""}) -> (${types}) {\`
    ${counts ? `\`%next = arith.addf %sum, %one : f64\` ${scale("%next")}` : ""} ${sweep("Q[", "P[", "R[i, j]")}
    \`affine.yield ${[...yields, ...(counts ? ["next"] : [])].map((name) => `%${name}`).join(", ")} : ${types}\` }
    X[0, 0] = Y[1, 1] Z[2, 2]; ${counts ? `\`affine.store %total, %A[9, 9] : ${GRID}\`` : ""}`;
  const grids = Object.fromEntries([..."ABCPQRXYZ"].map((name) => [name, "10x10xf64"]));
  return kernel({ n: "index", m: "index", ...grids }, body).replace(/, %[PQRXYZ]: memref<[^>]*>/g, "");
}

/** The time levels are planes of one array. */
export function alternating({ steps = "0 m", period = 2 } = {}) {
  const level = (ahead) => `U[(t + ${ahead}) mod ${period}, `;
  const body = `for t ${steps} { ${sweep(level(1), level(0), period > 2 ? `${level(2)}i, j]` : "")} }`;
  return kernel({ n: "index", m: "index", U: `${period}x10x10xf64` }, body);
}

const STAR = ["z - 1, y, x", "z + 1, y, x", "z, y - 1, x", "z, y + 1, x"];

/** Each sweep is `[to, from, subscripts]`, and perhaps the bounds of `y`. */
export function cube(
  sweeps = [
    ["B", "A", STAR],
    ["A", "B", STAR],
  ],
) {
  const nests = sweeps.map(
    ([to, from, subscripts, range = "2 n"]) =>
      `for z 2 16 { for y ${range} { for x 0 8 { ${to}[z, y, x] = ${subscripts.map((at) => `${from}[${at}]`).join(" ")}; } } }`,
  );
  return kernel({ n: "index", m: "index", A: "18x14x8xf64", B: "18x14x8xf64" }, `for t 0 m { ${nests.join(" ")} }`);
}

/** A cell takes the best of a neighbour, and then of all ways to split it. Each choice is a branch that loads again. */
export function bestSplit({ neighbour = "%i, %j - 1", single = "sge", looped = "sge", from = "0" } = {}) {
  const type = "memref<12x12xi32>";
  const choice = (id, predicate, terms) => {
    const sum = (name) => `${terms.map((at, k) => `%${name}${k} = affine.load %D[${at}] : ${type}`).join("\n")}
      %${name} = arith.addi %${name}0, %${name}1 : i32`;
    return `%old${id} = affine.load %D[%i, %j] : ${type}
      ${sum(`new${id}`)}
      %keep${id} = arith.cmpi ${predicate}, %old${id}, %new${id} : i32
      %best${id} = scf.if %keep${id} -> (i32) {
        %again = affine.load %D[%i, %j] : ${type}
        scf.yield %again : i32
      } else {
        ${sum("other")}
        scf.yield %other : i32
      }
      affine.store %best${id}, %D[%i, %j] : ${type}`;
  };
  return `func.func @kernel(%n: index, %m: index, %D: ${type}) {
    affine.for %i = 1 to %n {
      affine.for %j = 1 to 12 {
        ${choice("a", single, [neighbour, "%i - 1, %j"])}
        affine.for %k = ${from} to affine_map<(j) -> (j)>(%j) {
          ${choice("b", looped, ["%i, %k", "%i - 1, %j"])}
        }
      }
    }
    return
  }`;
}

/** Each cell needs the three before it. `total` names an op that also folds every cell into one of B. */
export function table({ total, cell = "0" } = {}) {
  const folding = `%cell = affine.load %D[%i, %j] : memref<40x40xi32>
    %old = affine.load %B[${cell}] : memref<40xi32>
    %new = arith.${total} %cell, %old : i32
    affine.store %new, %B[${cell}] : memref<40xi32>`;
  const body = `D[i, j] = D[i, j - 1] D[i - 1, j] D[i - 1, j - 1] D[0, j]; ${total ? `\`${folding}\`` : ""}`;
  return kernel(
    { n: "index", m: "index", D: "40x40xi32", B: "40xi32" },
    `for i 1 (n + 20) { for j 1 (m + 30) { ${body} } }`,
  );
}

const KINDS = [
  (random) =>
    lineSolve({
      at: random.pick([undefined, (i, j) => `${j}, ${i}`]),
      lines: random.pick(["0 n", "1 n", "0 12", "3 10", "m n"]),
      ...random.pick([
        {},
        { inside: true },
        { first: "T[0] = B[0, 0];", start: "" },
        { first: "T[5] = B[0, 0];", start: "T[0] = T[5];" },
        { first: "T[5] = B[0, 0];", last: "B[0, 0] = T[5];" },
        { last: "for p 0 n { T[0] = A[p, 1]; for q 1 12 { T[q] = T[q - 1] A[p, q]; B[p, q] = T[q]; } }" },
      ]),
    }),
  (random) =>
    swapping({
      steps: random.pick(["0 to %m", "0 to 6", "1 to 6", "%n to %m", "4 to 2", "0 to 7 step 2"]),
      yields: random.pick(["QPR", "QRP", "RPQ", "PQR", "QQP", "QAR"]),
      counts: random.chance(0.3),
    }),
  (random) => alternating({ steps: random.pick(["0 m", "1 m", "0 6", "1 8", "n m"]), period: random.integer(2, 4) }),
  (random) => {
    const near = () =>
      `z + ${random.integer(-2, 2)}, y + ${random.integer(-2, 2)}, ${random.pick(["x", "x", "7 - x"])}`;
    const subscripts = () => random.several(1, 3, () => (random.chance(0.05) ? "z, 13 - y, x" : near()));
    const range = () => random.pick(["2 n", "2 n", "3 n", "2 (n - 1)", "2 12", "z 12", "2 (z floordiv 2)"]);
    const buffers = () => random.pick(["AB", "BA", "AB", "BA", "AA"]);
    return cube(random.several(1, 3, () => [...buffers(), subscripts(), range()]));
  },
  (random) =>
    bestSplit({
      neighbour: random.pick(["%i, %j - 1", "%i - 1, %j - 1", "%i, %j", "%i, 11 - %j"]),
      single: random.pick(["sge", "sge", "sle", "uge"]),
      looped: random.pick(["sge", "sgt", "sle"]),
      from: random.pick(["0", "2"]),
    }),
  (random) => table({ total: random.pick(["maxsi", "addi", "subi"]), cell: random.pick(["0", "0", "%j", "%i"]) }),
];

/** Gives `{text, call}`. */
export function randomSweeps(seed) {
  const random = new Random(seed);
  const text = KINDS[seed % KINDS.length](random);
  return { text, call: { args: [`${random.pick([0, 1, 5, 9, 11, 12])}`, `${random.integer(0, 7)}`], dims: [] } };
}
