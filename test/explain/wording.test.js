import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { explain } from "#dist/explain/explain.js";
import { renderPage } from "#dist/explain/page/page.js";
import { renderText } from "#dist/explain/text.js";
import { loadRules } from "#dist/passes/rules.js";
import { catalogOf } from "#dist/passes/rules/catalog.js";
import { loopwright, temporaryFolder } from "../support/command.js";
import { kernel } from "../support/kernel.js";
import { slow } from "../support/suites.js";
import { accounted } from "./support.js";

function told(text, { rules, whyNot } = {}) {
  const { histories, source } = accounted(text, { rules });
  const explanation = explain(histories[0], source, whyNot);
  const page = renderPage([{ history: histories[0], explanation }], source, whyNot);
  return { explanation, page, text: renderText([explanation], source.name) };
}

test("each built-in term has a meaning on one line, and a unit", (t) => {
  const { weights } = catalogOf(loadRules({ files: [], parameters: {} }).database);
  t.true(weights.length > 50);
  t.deepEqual(
    weights.filter(({ doc }) => !/^.+\. Unit: one .+\.$/.test(doc)).map(({ name }) => name),
    [],
  );
});

const ROWS = kernel({ A: "99x99xf64" }, "for i 0 99 { for j 0 99 { A[i, j] = A[i, j]; } }");
const outer = (term, name, tier) =>
  `/// Outside is ${name}.\nweight("${term}", ${tier}, 1). charge("${term}", L, 5) :- outermost(L), loop_name(L, "${name}").\n`;
/** Only the user's terms, and the built-in tie-breaks, have a price. */
const TIMELESS = catalogOf(loadRules({ files: [], parameters: {} }).database)
  .weights.filter(({ name }) => name !== "swap")
  .map(({ name, values: [tier] }) => `weight("${name}", ${tier}, 0).\n`)
  .join("");

test("the page gives the meaning of built-in terms and of the user's", (t) => {
  const { page } = told(ROWS, { rules: outer("mine", "j", 0) });
  t.regex(page, /class="meaning"><td[^>]*>Outside is j\./);
  t.regex(page, /class="meaning"><td[^>]*>Loads that step from one element to the next\. Unit/);
});

slow("an order that wins only a tie is said to take the same time", (t) => {
  const changed = told(ROWS, { rules: TIMELESS + outer("taste", "i", 97) });
  t.regex(changed.explanation.reason, /takes the same time as the source order, and wins the tie on "taste"$/);
  t.regex(changed.text, /\(i, j\) takes the same time, and loses the tie on "taste"/);
  t.regex(changed.page, /taste <span[^>]*>breaks the tie with source/);
  const kept = told(ROWS, { rules: TIMELESS });
  t.regex(kept.text, /tie +\(j, i\) takes the same time, and loses the tie on "swap"/);
  t.notRegex(told(ROWS).text, /\btie\b/);
});

test("a tier whose terms cancel is not named as the reason", (t) => {
  const { explanation } = told(ROWS, {
    rules: TIMELESS + outer("a", "i", 3) + outer("b", "j", 3) + outer("c", "i", 4),
  });
  t.regex(explanation.reason, /saves most on "c"$/);
  t.is(explanation.source.difference.term, "c");
});

test("a broken dependence is drawn, though it is longer than a picture's window", (t) => {
  const far = kernel({ A: "200x200xf64" }, "for i 0 99 { for j 20 99 { A[i + 20, j - 20] = A[i, j]; } }");
  const { page } = told(far, { whyNot: ["j", "i"] });
  const [witness] = /<div class="witness">.*?arrow reversed.*?<\/div>/s.exec(page);
  const points = [...witness.matchAll(/<code>i = (\d+), j = (\d+)/g)].map(([, i, j]) => [Number(i), Number(j)]);
  const [[i, j]] = points;
  const later = [i + 20, j - 20];
  t.deepEqual(points, [[i, j], later, later, [i, j]]);
});

slow("a shell reads the user's flags back from a suggested command", (t) => {
  const folder = temporaryFolder(t);
  const [file, rules] = ["it's $HOME.mlir", "a b;*.dl"].map((name) => join(folder, name));
  writeFileSync(file, ROWS);
  writeFileSync(rules, "");
  const flags = ["-affine-loop-optimize=raise=1 tile=0", "--rules", rules, "--set", "cores=2"];
  const { stdout } = loopwright(["explain", "--html", "-", ...flags, file]);
  const [, command] = /class="command">loopwright ([^<]*)/.exec(stdout);
  const words = spawnSync("sh", ["-c", `printf '%s\\n' ${command}`], { encoding: "utf8" })
    .stdout.trimEnd()
    .split("\n");
  t.deepEqual(words, ["query", ...flags, "--at", words.at(-4), "--proof", file, "GOAL"]);
  t.regex(loopwright(words.with(-1, 'parameter("cores", N)')).stdout, /N = 2/);
});
