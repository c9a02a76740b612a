import test from "ava";
import { optimize } from "loopwright";
import { errorsOf, RELEASES } from "./releases.js";

for (const release of RELEASES) {
  for (const [pass, options] of Object.entries(release.recorded("surface.json").passes)) {
    test(`${release.name}: ${pass} takes each of its options, with each kind of value`, (t) => {
      const settings = Object.entries(options).flatMap(([name, values]) => values.map((value) => `${name}=${value}`));
      for (const passes of [pass, ...settings.map((setting) => `${pass}{${setting}}`)]) {
        t.deepEqual(errorsOf(optimize("", { passes })), [], passes);
      }
    });
  }

  for (const { passes, input, expect } of release.module("passes.js").USES) {
    test(`${release.name}: ${passes} has its effect on ${input}`, (t) => {
      const result = optimize(release.source(input).text, { passes });
      t.deepEqual(errorsOf(result), []);
      expect(t, result);
    });
  }
}
