import test from "ava";
import { faultOf, inFunction, reprint, unitOf } from "./support.js";

const members = (op) => op.regions[0].blocks[0].ops;
const bodyOf = (body, aliases = "") => members(members(unitOf(aliases + inFunction(body)).module)[0]);

test("a use is the very value that was defined", (t) => {
  const [loop] = bodyOf("affine.for %i = 0 to %n {\n%v = affine.load %A[%i, %i] : memref<8x8xf32>\nmy.use %v\n}");
  const [load, use, terminator] = members(loop);
  t.is(load.operands[1], loop.regions[0].blocks[0].args[0]);
  t.is(use.operands[0], load.results[0]);
  t.is(terminator.name, "affine.yield");
});

test("subscripts become a map over dimensions and then symbols, with exact constants", (t) => {
  const [loop] = bodyOf(
    "affine.for %i = 0 to 8 { affine.store %x, %A[symbol(%n), %i * 9007199254740993] : memref<8x8xf32> }",
  );
  const [{ operands, attributes }] = members(loop);
  const product = {
    kind: "mul",
    left: { kind: "dim", position: 0 },
    right: { kind: "constant", value: 9007199254740993n },
  };
  t.deepEqual(
    operands.map(({ name }) => name),
    ["x", "A", "i", "n"],
  );
  t.deepEqual(attributes.get("map").map, { dims: 1, symbols: 1, results: [{ kind: "symbol", position: 0 }, product] });
});

test("a memref has its shape and its layout, through aliases", (t) => {
  const aliases = "#layout = strided<[1, ?], offset: 3>\n!matrix = memref<4x?xf16, #layout>\n";
  const { shape, layout, element } = bodyOf('%m = "my.op"() : () -> !matrix', aliases)[0].results[0].type;
  t.deepEqual([shape, element.bits], [[4n, undefined], 16]);
  t.deepEqual(layout, { kind: "strided", strides: [1n, undefined], offset: 3n });
});

test("an op's span is its text", (t) => {
  const written = '%y = arith.negf %x : f32 loc("a.c":1:2)';
  const text = inFunction(`  ${written} // why`);
  const [{ span }] = members(members(unitOf(text).module)[0]);
  t.is(text.slice(span.start, span.end), written);
});

const PLAIN = "affine.for %i = 0 to %n step 2 {\naffine.store %x, %A[%i, 1] : memref<8x8xf32>\n}";

for (const [form, body] of Object.entries({
  "in generic form": `
    "affine.for"(%n) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 1, 0>,
                       step = 2 : index, upperBoundMap = affine_map<()[s0] -> (s0)>}> ({
    ^bb0(%i: index):
      "affine.store"(%x, %A, %i) <{map = affine_map<(d0) -> (d0, 1)>}> : (f32, memref<8x8xf32>, index) -> ()
      "affine.yield"() : () -> ()
    }) : (index) -> ()`,
  "with locations": `${PLAIN.replace("f32>", 'f32> loc(fused["a.c":1:2, "b"])')} loc(unknown)`,
  "with a comment between any two tokens": PLAIN.replaceAll(" ", ' // a "(\uFFFD\n'),
  "with old Mac line ends": PLAIN.replaceAll("\n", " // note\r"),
})) {
  test(`a loop ${form} is the same loop`, (t) => {
    t.is(reprint(inFunction(body)), reprint(inFunction(PLAIN)));
  });
}

for (const [plain, commented] of [
  ["dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>", 'dense<[[1, 2], // 1) 5" \uFFFD\n [3, 4]]> : tensor<2x2xi8>'],
  ["dense<[1.5, 2.5]> : tensor<2xf32>", "dense<[1.5, // 7, 8\n 2.5]> : tensor<2xf32>"],
  ["sparse<[[0]], [1]> : tensor<2xi8>", "sparse<[[0]], // :-) \uFFFD\n [1]> : tensor<2xi8>"],
]) {
  test(`a comment inside ${plain} is only a comment`, (t) => {
    const flat = (value) => reprint(`"my.op"() {a = ${value}} : () -> ()\nmy.op ${value}`).replace(/\s+/g, " ");
    t.is(flat(commented), flat(plain));
  });
}

test("slashes in the body of a dialect's attribute are no comment", (t) => {
  for (const op of ['"my.op"() {a = #my.link<a://b>} : () -> ()', "my.op #my.link<a://b>", "my.op(!my.link<a://b>)"]) {
    t.is(reprint(op), `module {\n  ${op}\n}\n\n`);
  }
});

for (const op of [
  '%r = llvm.call_intrinsic "llvm.round"(%x) : (f32) -> f32',
  '%r = emitc.call_opaque "round"(%x) : (f32) -> f32',
  '%r = my.constant wraps "my.add"(%x, %x) : (f32, f32) -> f32',
  '%r = my.call @"a b"(%x) : (f32) -> f32',
]) {
  test(`${op} is one op, on a line of its own or not`, (t) => {
    const text = inFunction(op);
    for (const layout of [text, text.replaceAll("\n", " ")])
      t.true(reprint(layout).includes(op.replace("%r = ", "").split("(")[0] + "(%arg1"));
  });
}

test("a known op in generic form ends the foreign op on its line", (t) => {
  const ops = bodyOf('my.tick "memref.dealloc"(%A) : (memref<8x8xf32>) -> ()');
  t.like(ops, [{ name: "my.tick" }, { name: "memref.dealloc" }]);
});

test("a foreign op ends where the next op starts", (t) => {
  const ops = bodyOf(`
    %a = my.first %x,
           %n : f32
    my.second ins(%a : f32) { size = 2 }
    my.loop %i = %n {
      %v = affine.load %A[0, 0] : memref<8x8xf32>
    }
    %b = arith.negf %a : f32`);
  t.deepEqual(
    ops.map(({ name, operands, regions }) => [name, operands.length, regions.length]),
    [
      ["my.first", 2, 0],
      ["my.second", 1, 0],
      ["my.loop", 1, 1],
      ["arith.negf", 1, 0],
      ["func.return", 0, 0],
    ],
  );
  t.is(members(ops[2])[0].name, "affine.load");
});

test("a value may be used above its definition, in a block that the definition dominates", (t) => {
  const blocks = (entry) => inFunction(`cf.br ${entry}\n^a:\n%z = arith.negf %y : f32\nreturn\n^b:\n${definition}`);
  const definition = "%y = arith.negf %x : f32\ncf.br ^a\n^c:";
  t.is(faultOf(blocks("^b")), "no error");
  t.regex(faultOf(blocks("^a")), /^4:17: %y is not defined on every path/);
});
