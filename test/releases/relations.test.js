import test from "ava";
import { optimize } from "loopwright";
import { answersByKey, printed, RELEASES } from "./releases.js";

function partsOf({ signature, traits }) {
  const [, name, columns] = /^(\w+)\((.*)\)$/.exec(signature);
  const row = `(${columns.split(", ").map((_, index) => `X${index}`)})`;
  const has = (trait) => traits.some((each) => each.startsWith(trait));
  return { name, columns, row, has };
}

/** What a user's file may do with a relation. Each line is an error or a warning if it may not. */
function usesOf(relation) {
  const { name, columns, row, has } = partsOf(relation);
  return [
    `.decl copy_of_${name}(${columns})`,
    `copy_of_${name}${row} :- ${name}${row}.`,
    ...(has("open") ? [`.decl more_${name}(${columns})`, `${name}${row} :- more_${name}${row}.`] : []),
    ...(has("replaceable") ? [`.override ${name}`] : []),
    ...(has("depends on the decision")
      ? []
      : [`.decl count_of_${name}(rows: number)`, `count_of_${name}(N) :- N = count : { ${name}${row} }.`]),
  ];
}

/** The relations that are added have no rows, so that they promise nothing. */
const isOfEmptyHelper = ({ severity, message }) => severity === "warning" && /'more_\w+'/.test(message);

for (const release of RELEASES) {
  const { relations } = release.recorded("surface.json");
  const { INPUT, QUERY } = release.module("meanings.js");

  test(`${release.name}: each public relation is listed with its columns, their types and its key`, (t) => {
    const listing = printed(release, { args: ["rules"] }).split("\n");
    for (const { signature, traits } of relations) {
      const line = listing.find((each) => each.trim().startsWith(signature));
      t.truthy(line, signature);
      const [key] = /replaced by .*/.exec(traits.join("\n")) ?? [];
      if (key) t.true(line.includes(key), `${signature} is ${key}`);
    }
  });

  test(`${release.name}: a rule file reads, counts, adds to and overrides each public relation as it could`, (t) => {
    const rules = [{ name: "uses.dl", text: relations.flatMap(usesOf).join("\n") }];
    const { diagnostics } = optimize(release.source(INPUT).text, { rules });
    t.deepEqual(
      diagnostics.filter((each) => !isOfEmptyHelper(each)),
      [],
    );
  });

  test(`${release.name}: each public relation has the rows that it had for fixed nests`, (t) => {
    const meanings = release.recorded("meanings.json");
    t.deepEqual(Object.keys(meanings).sort(), relations.map((relation) => partsOf(relation).name).sort());
    t.deepEqual(answersByKey(release, QUERY), meanings);
  });
}
