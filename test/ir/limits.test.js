import test from "ava";
import { optimize } from "#dist/index.js";
import { slow } from "../support/suites.js";
import { faultOf, inFunction, reprint } from "./support.js";

const nested = (open, inside, close, depth) => open.repeat(depth) + inside + close.repeat(depth);
const withAttribute = (value) => `"my.op"() {a = ${value}} : () -> ()`;
const withSubscript = (subscript) => inFunction(`%v = affine.load %A[${subscript}, 0] : memref<8x8xf32>`);
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");

for (const [what, build] of Object.entries({
  modules: (depth) => nested("module {", "", "}", depth),
  "generic regions": (depth) => nested('"my.op"() ({', "", "}) : () -> ()", depth),
  "foreign regions": (depth) => nested("my.op {\n", "my.end %x\n", "}\n", depth),
  arrays: (depth) => withAttribute(nested("[", "", "]", depth)),
  dictionaries: (depth) => withAttribute(nested("{a = ", "1", "}", depth)),
  tuples: (depth) => withAttribute(nested("tuple<", "f32", ">", depth)),
  "function types": (depth) => withAttribute(nested("(", "f32", ") -> f32", depth)),
  parentheses: (depth) => withSubscript(nested("(", "%n", ")", depth)),
  negations: (depth) => withSubscript(nested("-", "%n", "", depth)),
  aliases: (depth) => `#a0 = 1\n${lines(depth, (n) => `#a${n + 1} = [#a${n}]`)}\n${withAttribute(`#a${depth}`)}`,
})) {
  test(`${what} nest 250 deep, and are refused past 256`, (t) => {
    const output = reprint(build(250));
    t.is(reprint(output), output);
    for (const depth of [257, 20_000]) t.regex(faultOf(build(depth)), /nested more than 256 levels/);
  });
}

test("an expression has at most 1000 operators", (t) => {
  const chain = (count) => withSubscript(`%n${" floordiv symbol(%m)".repeat(count)}`).replace("%x: f32", "%m: index");
  t.is(reprint(chain(1000)).match(/floordiv/g).length, 1000);
  t.regex(faultOf(chain(1001)), /^2:\d+: .*more than 1000 operators/);
});

test("a name stands for at most 65536 results", (t) => {
  t.regex(reprint("%r:65536 = my.op"), /%r:65536 = my.op/);
  t.regex(faultOf("%r:65537 = my.op"), /^1:1: .*65536 results/);
});

test("a number has at most 4096 digits", (t) => {
  t.true(reprint(withAttribute(`${"9".repeat(4096)} : i20000`)).includes("9".repeat(4096)));
  t.regex(faultOf(withAttribute(`${"9".repeat(4097)} : i20000`)), /^1:16: .*more than 4096 digits/);
});

test("aliases that double at each step are refused before they are expanded", (t) => {
  t.regex(faultOf(`#a0 = 1\n${lines(60, (n) => `#a${n + 1} = [#a${n}, #a${n}]`)}`), /aliases expand to more than/);
});

slow("an input has at most 2^28 characters", (t) => {
  t.regex(faultOf(" ".repeat(2 ** 28 + 1)), /^1:1: the input has more than 268435456 characters/);
});

const LONG = 200_000;

for (const [what, text] of Object.entries({
  "ops in a block": inFunction(lines(LONG, () => "my.op")),
  "operands of an op": inFunction(`my.op ${Array(LONG).fill("%x").join(", ")}`),
  "elements of an array": withAttribute(`[${Array(LONG).fill("1").join(", ")}]`),
  "dense elements": withAttribute(`dense<[${Array(LONG).fill("1").join(", ")}]> : tensor<${LONG}xi32>`),
  "characters in a foreign string": `#m = affine_map<() -> ()>\nmy.op #m "${"ab".repeat(LONG * 50)}"`,
})) {
  slow(`there is no limit on ${what}`, (t) => {
    const { output, diagnostics } = optimize(text);
    t.deepEqual(diagnostics, []);
    t.true(output.length >= text.length);
  });
}
