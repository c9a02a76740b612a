/** The programs that random scripts are tried on. Each is `{text, call}`. */
import { randomProgram, render } from "../generator.js";
import { Random } from "../generator/random.js";
import { kernel } from "../kernel.js";

/** Some edits fit few programs, so those get a greater share than they have by themselves. */
const FAVOURED = [
  { pipeline: true },
  { pipeline: true },
  { timeSteps: true },
  { timeSteps: true },
  { contraction: true },
  { siblings: true },
  { temporaries: true },
  { branches: true },
  { reductions: true },
];

export function programFor(seed) {
  const random = new Random(seed ^ 0x51ed270b);
  if (random.chance(0.1)) return random.pick([throughTemporary, throughTemporary, productWithEnds])(random);
  const program = randomProgram(seed, random.chance(0.4) ? random.pick(FAVOURED) : {});
  // Short loops hide wrong orders. Whether a loop may be parallel can depend on the sizes.
  if (program.features.includes("parallel") || random.chance(0.3)) return render(program);
  const longer = Object.entries(program.symbols).map(([name, size]) => [name, size >= 0 && size < 4 ? size + 4 : size]);
  return render({ ...program, symbols: Object.fromEntries(longer) });
}

const shifted = (name, by) => `${name} + ${by}`;

/** A producer fills a temporary, and a consumer reads some of it. Nothing is read that was not written. */
function throughTemporary(random) {
  const [rows, columns] = [random.integer(0, 3), random.integer(0, 2)];
  const isDynamic = random.chance(0.5);
  const type = isDynamic ? "?x?xf64" : "12x12xf64";
  const near = (y, x) => `${shifted(y, random.integer(0, rows))}, ${shifted(x, random.integer(0, columns))}`;
  const nest = (y, x, height, width, body) => {
    const loops = [`${y} 0 (n + ${height})`, `${x} 0 (m + ${width})`].map(
      (range) => `${random.chance(0.1) ? "pfor" : "for"} ${range} {`,
    );
    return `${(random.chance(0.15) ? loops.toReversed() : loops).join(" ")} ${body} } }`;
  };
  const reads = random.several(1, 3, () => `T[${near("y", "x")}]`).join(" ");
  const body = [
    nest("y", "x", rows, columns, `T[y, x] = A[y, x] A[y + 1, x];`),
    ...(random.chance(0.3) ? [nest("y", "x", rows, columns, `T[y, x] = T[y, x] A[y, x + 1];`)] : []),
    nest("y", "x", 0, 0, `${random.chance(0.15) ? "A" : "B"}[y, x] = ${reads} B[y, x];`),
    `\`memref.dealloc %T : memref<${type}>\``,
  ];
  const before = `%side = arith.constant 12 : index\n%T = memref.alloc(${isDynamic ? "%side, %side" : ""}) : memref<${type}>`;
  const buffers = { A: "14x14xf64", B: "14x14xf64", T: type, n: "index", m: "index" };
  return {
    text: kernel(buffers, body.join(" "), { before }),
    call: { args: random.several(2, 2, () => random.integer(0, 9)) },
  };
}

/** A product of matrices, between nests that prepare and finish its result. */
function productWithEnds(random) {
  const loops = random.shuffled(["i 0 n", "j 0 m", `k 0 ${random.pick(["p", "5", "8"])}`]);
  const end = () => {
    const read = random.pick(["C[i, j]", "C[i, j]", "C[i, j]", "C[i + 1, j]", "C[j, i]", "A[i, j]"]);
    return random.chance(0.7)
      ? `for i 0 n { for j 0 m { ${random.pick(["C", "C", "C", "A"])}[i, j] = ${read} D[i, j]; } }`
      : "";
  };
  const product = `${loops.map((range) => `for ${range} {`).join(" ")} C[i, j] = A[i, k] B[k, j] C[i, j]; } } }`;
  const buffers = {
    ...Object.fromEntries([..."ABCD"].map((name) => [name, "10x10xf64"])),
    n: "index",
    m: "index",
    p: "index",
  };
  return {
    text: kernel(buffers, end() + product + end()),
    call: { args: random.several(3, 3, () => random.integer(0, 9)) },
  };
}
