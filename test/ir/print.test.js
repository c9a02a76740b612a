import test from "ava";
import { optimize } from "#dist/index.js";
import { PRINTINGS } from "./printings.js";
import { inFunction, reprint } from "./support.js";

for (const [behaviour, [input, output]] of Object.entries(PRINTINGS)) {
  test(behaviour, (t) => {
    t.is(reprint(input), output);
    t.is(reprint(output), output);
  });
}

test("the operands of a foreign op are renumbered with the rest", (t) => {
  t.regex(reprint(inFunction("%y = my.op ins(%x : f32) [%n]")), /%y = my.op ins\(%arg1 : f32\) \[%arg2\]/);
});

test("a function keeps its names if foreign syntax defines one, and its neighbour does not", (t) => {
  const output = reprint(inFunction("my.loop %i to %n {\n  my.use %i, %x\n}") + inFunction("").replace("@f", "@g"));
  t.regex(output, /my.loop %i to %n \{\s+my.use %i, %x/);
  t.regex(output, /@g\(%arg0/);
});

test("the aliases and resources that foreign text needs are kept", (t) => {
  const resources = '{-#\n  dialect_resources: { builtin: { blob: "0x0800000001" } }\n#-}';
  const output = reprint(`#a = #my.a<1>\n#b = #my.b<#a>\n#c = #my.c<3>\nmy.op #b\n${resources}\n`);
  t.is(output, `#a = #my.a<1>\n#b = #my.b<#a>\nmodule {\n  my.op #b\n}\n\n${resources}\n\n`);
});

test("the least index, which has no literal, is printed so that it reads again", (t) => {
  const least = "(-9223372036854775807 - 1)";
  const map = `affine_map<(d0, d1) -> (${least}, d0 + ${least}, d0 + d1 * ${least})>`;
  t.is(reprint(`"my.op"() {a = ${map}} : () -> ()`).split("\n")[0], `#map = ${map}`);
});

const nest = (outer, inner) => `\uFEFF// πίνακες
func.func   @f(%A: memref<900x900xf32>, %x: f32) {
\taffine.for ${outer} = 0 to 900 {
\t\taffine.for ${inner} = 0 to 900 {
\t\t\t// before
\t\t\taffine.store %x, %A[%col,%row] : memref<900x900xf32> // beside
\t\t}
\t}
\treturn  }`;

for (const lineBreak of ["\n", "\r\n"]) {
  test(`a preserved source with ${JSON.stringify(lineBreak)} keeps all but the order of its loops`, (t) => {
    const [before, after] = [nest("%row", "%col"), nest("%col", "%row")].map((text) =>
      text.replaceAll("\n", lineBreak),
    );
    t.is(optimize(before, { preserveSource: true }).output, after);
  });
}
