import test from "ava";
import { changeInResults } from "../support/compare.js";
import { kernel } from "../support/kernel.js";
import { COPY, EDITS, PRODUCT, program, scheduled, STAGES } from "./support.js";

function checked(t, text, script, options) {
  const { output, diagnostics } = scheduled(text, script, options);
  t.truthy(output, JSON.stringify(diagnostics));
  for (const n of [0, 1, 4, 9]) t.is(changeInResults(text, output, { args: [n] }), undefined, `n = ${n}`);
  return output;
}

for (const { text, lines, script, shows } of EDITS) {
  test(`'${lines.replaceAll("\n", "; ")}' is made, and keeps the results`, (t) => {
    t.regex(checked(t, text, script), shows);
  });
}

test("one script edits several functions", (t) => {
  const size = "70x70xf32";
  const blur = `func.func @blur(%in: memref<${size}>, %out: memref<${size}>) {
    %tmp = memref.alloc() : memref<${size}>

    affine.for %y = 0 to 10 {
      affine.for %x = 0 to 8 {
        %a = affine.load %in[%y, %x + 1] : memref<${size}>
        affine.store %a, %tmp[%y, %x] : memref<${size}>
      }
    }

    affine.for %y = 0 to 9 {
      affine.for %x = 0 to 8 {
        %a = affine.load %tmp[%y, %x] : memref<${size}>
        %b = affine.load %tmp[%y + 1, %x] : memref<${size}>
        %s = arith.subf %a, %b : f32
        affine.store %s, %out[%y, %x] : memref<${size}>
      }
    }
    memref.dealloc %tmp : memref<${size}>
    return
  }`;
  const product = "for i 0 35 { for j 0 67 { for k 0 3 { C[i, j] = A[i, k] B[k, j] C[i, j]; } } }";
  const text = [
    blur,
    kernel({ A: size, B: size, C: size }, product, { name: "matmul" }),
    kernel({ A: size }, "for p 0 70 { for q 0 70 { A[q, p] = 1.0; } }", { name: "setup" }),
  ].join("\n");
  const script = `function matmul          // the edits below are for this function
  order k, i, j          // loops by their source names; as j@12 where two share one
  tile i 32, j 64
  vectorize j 8
function blur
  fuse y@4, y@11         // with the least shift that is legal, unless one is given
  contract tmp
function setup
  keep                   // leave it as it is
`;
  for (const passes of ["", "affine-loop-interchange"]) {
    const { output } = scheduled(text, script, { passes });
    for (const entry of ["blur", "matmul", "setup"]) t.is(changeInResults(text, output, { entry }), undefined, entry);
    t.regex(output, /memref<2x70xf32>[^]*for %k[^]*step 32[^]*step 64[^]*vector<8xf32>[^]*for %p[^]*for %q/);
  }
});

test("a fusion takes the least shift that is legal", (t) => {
  const fused = (shift) => scheduled(STAGES, `fuse i, j${shift}`).output;
  t.is(fused(""), fused(" shift 2"));
  t.not(fused(""), fused(" shift 3"));
  t.is(fused(" shift 1"), undefined);
});

test("a tree may be illegal on the way to a legal one", (t) => {
  const text = program("for i 1 n { for j 0 n { A[i, j] = A[i - 1, j + 1]; } }");
  t.regex(checked(t, text, "order j, i\norder i, j"), /for %i[^]*for %j/);
});

const TRANSPOSED = program(
  "for i 0 n { for j 0 n { A[j, i] = B[j, i]; } } for p 0 n { for q 0 n { C[q, p] = B[q, p]; } }",
);
const orderOf = (output) => [...output.matchAll(/for %(\w) /g)].map(([, name]) => name).join("");

test("a pass decides for the nests that the script leaves out", (t) => {
  const withPass = (script) => orderOf(checked(t, TRANSPOSED, script, { passes: "affine-loop-interchange" }));
  t.is(withPass(""), "jiqp");
  t.is(withPass("shift i 1"), "ijqp");
  t.is(withPass("keep q"), "jipq");
  t.is(withPass("function kernel\nkeep"), "ijpq");
  t.is(orderOf(checked(t, TRANSPOSED, "order j, i")), "jipq");
});

test("line ends, a byte order mark, tabs and spaces do not matter", (t) => {
  const expected = checked(t, PRODUCT, "function kernel\norder k, i, j\ntile i 2, j 3");
  for (const script of [
    "\ufefffunction kernel\r\n\torder\tk,i,j \t\r\n\r\n  tile i 2 , j 3  // tiles\r\n",
    "function @kernel \rorder %k, %i, %j\rtile i@2 2, j@3#1 3//",
  ])
    t.is(scheduled(PRODUCT, script).output, expected);
});

test("a name fits each copy of a loop, and a number picks one", (t) => {
  const count = (script) => checked(t, COPY, `peel i at 2\n${script}`).match(/step 3/g).length;
  t.is(count("tile j 3"), 3);
  t.is(count("tile j#2 3"), 1);
});
