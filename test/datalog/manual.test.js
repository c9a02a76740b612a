import { readFileSync } from "node:fs";
import test from "ava";
import { Database } from "#dist/datalog/database.js";
import { loadProgram } from "#dist/datalog/load.js";
import { outline, renderOutline } from "#dist/datalog/outline.js";
import { proveAnswer, whyMissing } from "#dist/datalog/prove.js";
import { parseGoal, query } from "#dist/datalog/query.js";

const manual = readFileSync("docs/rule-language.md", "utf8");
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`\`\`\`${language}\n([^\`]*)`, "g"))].map((match) => match[1]);
const [towns, depots] = blocks("prolog").map((text) =>
  loadProgram([{ source: { name: "towns.dl", text }, user: false }]),
);

test("the manual's proofs are those that its example gives", (t) => {
  const db = Database.create(towns);
  const [found, missing] = ["dead_end(T, N)", 'dead_end("Bath", _)'].map((text) =>
    parseGoal(towns, { name: "goal", text }),
  );
  const proofs = [proveAnswer(db, found, query(db, found)[0]), whyMissing(db, missing)];
  t.deepEqual(
    blocks("text"),
    proofs.map((proof) => renderOutline(outline(proof))),
  );
});

test("the manual's choice example runs on a decision", (t) => {
  const db = Database.create(depots).extend({ facts: { town: [["Ayr"], ["Bath"]], depot: [["Ayr"]] } });
  t.deepEqual(db.rows("unserved"), [["Bath"]]);
});
