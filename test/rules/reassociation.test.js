import test from "ava";
import { changeInResults, checkTransform } from "../support/compare.js";
import { loopwright } from "../support/command.js";
import { EAGER, whim } from "../support/eager.js";
import { kernel, optimized, orders, models } from "../support/kernel.js";
import { enough, long, scaled, slow } from "../support/suites.js";
import { transformer } from "../support/transformer.js";

/** A walk down the columns of A, whose body has `%t = A[j, i]` and `%u = B[j, i]`. */
function columns(type, lines, after = "") {
  const loads = [
    `%t = affine.load %A[%j, %i] : memref<40x64x${type}>`,
    `%u = affine.load %B[%j, %i] : memref<40x64x${type}>`,
  ];
  const typed = (line) => {
    const [, buffer] = /%([scd])\[/.exec(line) ?? [];
    return `${line} : ${buffer ? `memref<${buffer === "c" ? "4x" : ""}${type}>` : type}`;
  };
  const buffers = { A: `40x64x${type}`, B: `40x64x${type}`, s: type, d: type, c: `4x${type}` };
  return kernel(buffers, `for i 0 64 { for j 0 40 { \`${[...loads, ...lines.map(typed)].join("\n")}\` } ${after} }`);
}

const intoCell = (type, ...lines) => columns(type, ["%x = affine.load %s[]", ...lines, "affine.store %y, %s[]"]);
const withOption = (option) => ({ passes: `affine-loop-interchange{${option}}` });
const REDUCTIONS = withOption("reductions");

const EXACT = {
  ...Object.fromEntries(
    "addi subi muli andi ori xori minsi maxsi minui maxui"
      .split(" ")
      .map((op) => [op, intoCell("i32", `%y = arith.${op} %x, %t`)]),
  ),
  "a total on the right": intoCell("i64", "%y = arith.addi %t, %x"),
  "a chain": intoCell("i32", "%z = arith.addi %x, %t", "%y = arith.subi %z, %u"),
  "a minimum by select": intoCell("i32", "%p = arith.cmpi slt, %x, %t", "%y = arith.select %p, %x, %t"),
  "a select and an op of one kind": intoCell(
    "i32",
    "%p = arith.cmpi ule, %t, %x",
    "%z = arith.select %p, %x, %t",
    "%y = arith.maxui %z, %u",
  ),
  "two sums in one cell": intoCell(
    "i32",
    "%z = arith.addi %x, %t",
    "affine.store %z, %s[]",
    "%w = affine.load %s[]",
    "%y = arith.addi %w, %u",
  ),
  "two cells with their loads first": intoCell(
    "i32",
    "%w = affine.load %d[]",
    "%z = arith.xori %w, %u",
    "affine.store %z, %d[]",
    "%y = arith.addi %x, %t",
  ),
  "cells of an array": columns("i32", [
    "%x = affine.load %c[(%i + %j) mod 4]",
    "%y = arith.addi %x, %t",
    "affine.store %y, %c[(%i + %j) mod 4]",
  ]),
  "a float maximum under reassoc": intoCell("f32", "%y = arith.maximumf %x, %t fastmath<reassoc>"),
};

for (const [name, text] of Object.entries(EXACT)) {
  test(`reductions regroups ${name}, and keeps the result`, (t) => {
    t.deepEqual(orders(text), ["i,j"]);
    t.deepEqual(orders(text, REDUCTIONS), ["j,i"]);
    t.is(changeInResults(text, optimized(text, REDUCTIONS).output, {}), undefined);
  });
}

const NEAR_MISSES = {
  "a total that is subtracted": intoCell("i32", "%y = arith.subi %t, %x"),
  "a chain of two kinds": intoCell("i32", "%z = arith.addi %x, %t", "%y = arith.xori %z, %u"),
  "two kinds in one cell": intoCell(
    "i32",
    "%z = arith.addi %x, %t",
    "affine.store %z, %s[]",
    "%w = affine.load %s[]",
    "%y = arith.xori %w, %u",
  ),
  "a total that is used twice": intoCell("i32", "%z = arith.addi %x, %t", "%y = arith.addi %z, %x"),
  "a total that is loaded twice": intoCell(
    "i32",
    "%w = affine.load %s[]",
    "%z = arith.addi %x, %t",
    "%y = arith.addi %z, %w",
  ),
  "a total that is kept": intoCell("i32", "%y = arith.addi %x, %t", "affine.store %y, %B[%j, %i]").replace(
    /(store %y, %B.*: ).*/,
    "$1memref<40x64xi32>",
  ),
  "a total that is loaded again": intoCell(
    "i32",
    "%w = affine.load %s[]",
    "%z = arith.xori %w, %t",
    "%y = arith.addi %x, %z",
  ),
  "a select of what was not compared": intoCell("i32", "%p = arith.cmpi slt, %x, %t", "%y = arith.select %p, %x, %u"),
  "a select by inequality": intoCell("i32", "%p = arith.cmpi ne, %x, %t", "%y = arith.select %p, %t, %x"),
  "a minimum and a maximum": intoCell(
    "i32",
    "%p = arith.cmpi slt, %x, %t",
    "%z = arith.select %p, %t, %x",
    "%y = arith.minsi %z, %u",
  ),
  "a store to another cell": columns("i32", [
    "%x = affine.load %c[%j mod 4]",
    "%y = arith.addi %x, %t",
    "affine.store %y, %c[(%i + %j) mod 4]",
  ]),
  "a float sum": intoCell("f32", "%y = arith.addf %x, %t"),
  "a float chain with one flag": intoCell(
    "f32",
    "%z = arith.addf %x, %t fastmath<fast>",
    "%y = arith.addf %z, %u fastmath<nnan>",
  ),
};

/** The other order, with no regard for legality. */
const swapped = (text) => text.replace(/(affine.for %i .*)(\s+)(affine.for %j .*)/, "$3$2$1");

slow("reductions leaves what does not commute, even when the rules want a swap", (t) => {
  for (const [name, text] of Object.entries(NEAR_MISSES))
    t.deepEqual(orders(text, { ...REDUCTIONS, ...EAGER[0] }), ["i,j"], name);
  const shown = Object.values(NEAR_MISSES).filter((text) => changeInResults(text, swapped(text), {}));
  t.true(shown.length >= 8, `a swap changes the results of only ${shown.length}`);
});

test("a float sum is regrouped under its flag or under reassociate, and not by -affine-loop-optimize", (t) => {
  const plain = NEAR_MISSES["a float sum"];
  t.deepEqual(orders(plain.replace("%x, %t", "$& fastmath<fast>"), REDUCTIONS), ["j,i"]);
  t.deepEqual(orders(plain, withOption("reassociate")), ["j,i"]);
  t.is(changeInResults(swapped(plain), optimized(plain, withOption("reassociate")).output, {}), undefined);
  t.is(changeInResults(plain, optimized(plain, { passes: "affine-loop-optimize" }).output, {}), undefined);
});

test("a regrouped sum loses its overflow flags, and its terms keep theirs", (t) => {
  const text = intoCell("i32", "%z = arith.muli %t, %u overflow<nsw>", "%y = arith.addi %x, %z overflow<nsw, nuw>");
  t.deepEqual(optimized(text, REDUCTIONS).output.match(/arith.\w+(?=.*overflow)/g), ["arith.muli"]);
  t.regex(optimized(text).output, /addi.*overflow/);
});

test("a loop that carries a commuting precedence is not parallel, and a step is taken only if one is reversed", (t) => {
  const [{ database }] = models(EXACT.addi, { enabled: ["reductions"] });
  const reordered = database.extend({ facts: { swapped: [["S0.L0", "S0.L1"]] } });
  t.deepEqual([database.rows("parallel"), reordered.rows("parallel")], [[], []]);
  t.deepEqual(database.rows("taken_step"), []);
  t.deepEqual(
    reordered.rows("taken_step").map(([step]) => step),
    ["regroup"],
  );
});

test("statements that add to one cell may be parted", (t) => {
  const more = "`%a = affine.load %s[] : memref<i32>\n%b = arith.OP %a, %k : i32\naffine.store %b, %s[] : memref<i32>`";
  const sum = ["%x = affine.load %s[]", "%y = arith.addi %x, %t", "affine.store %y, %s[]"];
  const text = (op) => columns("i32", sum, `\`%k = arith.constant 5 : i32\` ${more.replace("OP", op)}`);
  t.deepEqual(orders(text("subi"), REDUCTIONS), ["j,i", "i"]);
  t.is(changeInResults(text("subi"), optimized(text("subi"), REDUCTIONS).output, {}), undefined);
  t.deepEqual(orders(text("muli"), REDUCTIONS), ["i,j"]);
});

slow("explain names the option that would allow the better order", (t) => {
  const explained = (input) => loopwright(["explain"], { input }).stdout;
  t.regex(explained(EXACT.addi), /'reductions=1'/);
  t.regex(explained(NEAR_MISSES["a float sum"]), /'reassociate=1'/);
  t.notRegex(explained(NEAR_MISSES["a chain of two kinds"]), /run with/);
});

long("random reductions keep their results", (t) => {
  for (const [seed, { rules }] of [EAGER[2], whim(1)].entries()) {
    const transform = transformer("affine-loop-interchange{reductions guards non-rectangular}", { files: rules });
    const features = { reductions: true, integers: true, scf: false };
    const { changed, failure } = checkTransform(transform, { count: scaled(150), first: 150 * seed, features });
    t.is(failure, undefined);
    t.true(changed > enough(15), `only ${changed} were changed`);
  }
});
