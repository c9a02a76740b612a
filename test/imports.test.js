import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";

const importsOf = (file) =>
  [...readFileSync(file, "utf8").matchAll(/(?:from |import[ (])"(\.[^"]*)\.js"/g)].map(([, path]) =>
    join(dirname(file), `${path}.ts`),
  );

function importsItself(file) {
  const reached = new Set(importsOf(file));
  for (const each of reached) for (const next of importsOf(each)) reached.add(next);
  return reached.has(file);
}

test("imports run one way in all of src/, those of types too", (t) => {
  const files = readdirSync("src", { recursive: true }).filter((name) => name.endsWith(".ts"));
  t.deepEqual(files.map((name) => join("src", name)).filter(importsItself), []);
});
