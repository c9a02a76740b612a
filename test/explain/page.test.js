import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { explain } from "#dist/explain/explain.js";
import { markup } from "#dist/explain/page/markup.js";
import { renderPage } from "#dist/explain/page/page.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { run } from "#dist/passes/run.js";
import { loopwright, temporaryFolder } from "../support/command.js";
import { randomProgram, render } from "../support/generator.js";
import { kernel } from "../support/kernel.js";
import { long, scaled, slow } from "../support/suites.js";

const rules = loadRules({ files: [], parameters: {} });
const example = (name) => readFileSync(`examples/${name}.mlir`, "utf8");

function explained(text, { whyNot, pipeline = "affine-loop-interchange" } = {}) {
  const [source, nests] = [{ name: "input.mlir", text }, []];
  const record = (history) => nests.push({ history, explanation: explain(history, source, whyNot) });
  run({ source, passes: parsePipeline(pipeline), rules: () => rules, record });
  return { source, nests, page: renderPage(nests, source, whyNot) };
}

const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);
const figures = (page, role) => all(page, new RegExp(`<figure class="${role}">(.*?)</figure>`, "gs")).join("");
const loopsIn = (html) => all(html, /affine\.for %(\w+)/g).join();

function checkLinks(t, page) {
  const ids = all(page, / id="([^"]*)"/g);
  t.is(new Set(ids).size, ids.length);
  t.deepEqual(
    all(page, / href="([^"]*)"/g).filter((link) => !ids.includes(link.slice(1))),
    [],
  );
}

test("only the literal parts of a template are markup", (t) => {
  const inner = markup`<b title="${'"><'}">${["&", markup`<br>`, 0, false, undefined]}\t${"\0\u202E"}</b>`;
  t.is(markup`${inner}`.source, '<b title="&quot;&gt;&lt;">&amp;<br>0\t\uFFFD\uFFFD</b>');
});

test("the page has the code before and after, and every cost of the explanation", (t) => {
  const { page, nests } = explained(example("matmul"));
  const { loops, order, source, chosen } = nests[0].explanation;
  t.deepEqual([loopsIn(figures(page, "source")), loopsIn(figures(page, "chosen"))], [loops.join(), order.join()]);
  const values = all(page, /<data value="([^"]*)"/g).map(Number);
  t.deepEqual(
    [...source.terms, ...chosen.terms, ...chosen.tiers].filter(({ cost }) => !values.includes(cost)),
    [],
  );
  const [before, after] = all(page, /class="total">(\d+) lines/g).map(Number);
  t.true(after < before);
  t.regex(page, /see its proof/);
  t.regex(page, /<dt id="rule-\d+">rules\/cost\/caches.dl:\d+/);
  checkLinks(t, page);
});

test("an illegal order is drawn with reversed arrows, and its violation is proved", (t) => {
  for (const [role, whyNot] of [
    ["asked", ["i", "j"]],
    ["illegal", undefined],
  ]) {
    const { page } = explained(example("wavefront"), { whyNot });
    t.regex(figures(page, role), /arrow reversed/);
    t.notRegex(figures(page, "source"), /arrow reversed/);
    t.regex(page, /<summary><code>violation\(&quot;reverses a dependence/);
  }
});

test("a second pass starts from the code that the first one left", (t) => {
  const { page, nests } = explained(example("matmul"), { pipeline: "affine-loop-interchange,affine-loop-interchange" });
  t.is(loopsIn(figures(page, "source")), nests.flatMap(({ explanation }) => explanation.loops).join());
});

test("the steps of a pass are listed", (t) => {
  const {
    nests: [nest],
    source,
  } = explained(example("wavefront"));
  const steps = [
    { step: "skew", taken: true, reason: "it <frees> j" },
    { step: "tile", taken: false, reason: "all fits" },
  ];
  const page = renderPage([{ ...nest, explanation: { ...nest.explanation, steps } }], source);
  t.regex(page, /skew<\/code> taken: it &lt;frees&gt; j.*tile<\/code> not taken: all fits/);
});

long("random programs get a sound page, with no reversed arrow in the source's order or the chosen one", (t) => {
  let arrows = 0;
  for (let seed = 0; seed < scaled(15); seed++) {
    const { page } = explained(render(randomProgram(seed)).text);
    const legal = figures(page, "(?:source|chosen|runner-up)");
    arrows += all(legal, /(class="arrow)/g).length;
    t.notRegex(legal, /arrow reversed/, `seed ${seed}`);
    t.notRegex(page, /NaN|undefined|Infinity|\[object/, `seed ${seed}`);
    checkLinks(t, page);
  }
  t.true(arrows > 0);
});

slow("a file of many nests gets a page of bounded size, which shows each kind of nest", (t) => {
  const copy = (name) => kernel({ A: "900x900xf64" }, "for i 0 900 { for j 0 900 { A[j, i] = A[j, i]; } }", { name });
  const {
    nests: [common, rare],
    source,
  } = explained(`${copy("common")}\n${example("wavefront")}`);
  const pageOf = (count) => renderPage([...Array.from({ length: count }, () => ({ ...common })), rare], source);
  const [large, larger] = [pageOf(2000), pageOf(8000)];
  t.true(large.length < 3_000_000 && larger.length - large.length < 100);
  t.regex(larger, /<h2><code>@wavefront/);
  t.regex(larger, /--at LINE/);
  checkLinks(t, larger);
});

slow("--html writes a file or standard output, and leaves no file after an error", (t) => {
  const path = join(temporaryFolder(t), "page.html");
  t.is(loopwright(["explain", "--html", path], { input: "func.func @f( {" }).status, 1);
  t.false(existsSync(path));
  t.regex(loopwright(["explain", "--html", path, "--json"]).stderr, /--html.*--json/);
  t.like(loopwright(["explain", "--html", path]), { status: 0, stdout: "" });
  t.regex(readFileSync(path, "utf8"), /found 0 loop nests/);
  t.regex(
    loopwright(["explain", "--html", "-", "examples/wavefront.mlir"]).stdout,
    /^<!doctype html>.*<svg class="plane"/s,
  );
});
