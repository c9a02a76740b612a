import test from "ava";
import { optimize } from "loopwright";
import { answersByKey, errorsOf, RELEASES } from "./releases.js";

for (const release of RELEASES) {
  const { parameters, terms } = release.recorded("surface.json");
  const { INPUT } = release.module("meanings.js");
  const valuesUnder = (flags) => answersByKey(release, [INPUT, "parameter(Key, Value)", ...flags]);

  test(`${release.name}: each parameter has a value`, (t) => {
    const values = valuesUnder([]);
    t.deepEqual(
      Object.keys(parameters).filter((name) => values[name]?.length !== 1),
      [],
    );
  });

  test(`${release.name}: each parameter can be set`, (t) => {
    const settings = Object.entries(parameters).map(([name, value]) => [name, 2 * value || 1]);
    t.like(
      valuesUnder(settings.map(([name, value]) => `--set=${name}=${value}`)),
      Object.fromEntries(settings.map(([name, value]) => [name, [value]])),
    );
  });

  // A term may go, and a weight for it then gets a warning.
  test(`${release.name}: a file that gives each cost term a weight still loads`, (t) => {
    const text = terms.map((term) => `weight("${term}", 1, 2).`).join("\n");
    t.deepEqual(errorsOf(optimize(release.source(INPUT).text, { rules: [{ name: "weights.dl", text }] })), []);
  });
}
