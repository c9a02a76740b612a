// The page in a real browser, opened from a file.
/* global document, getComputedStyle, innerWidth */
import { existsSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import test from "ava";
import { chromium } from "playwright-core";
import { loopwright, temporaryFolder } from "../support/command.js";
import { kernel } from "../support/kernel.js";
import { corpusPath } from "./support/tools.js";

let browser;

test.before(async () => {
  const executablePath = process.env.PATH.split(delimiter)
    .map((folder) => join(folder, "chromium"))
    .find(existsSync);
  if (!executablePath) throw new Error("chromium is not on PATH: install it");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  browser = await chromium.launch({ executablePath, args });
});
test.after.always(() => browser?.close());

/** Opens the page that `explain` writes. `events` gathers each other request, error and dialog. */
async function open(t, args, options = {}) {
  const path = join(temporaryFolder(t), "page.html");
  const { status, stderr } = loopwright(["explain", "--html", path, ...args]);
  t.is(status, 0, stderr);
  const context = await browser.newContext({ offline: true, ...options });
  t.teardown(() => context.close());
  const page = await context.newPage();
  const [url, events] = [pathToFileURL(path).href, []];
  page.on("request", (request) => request.url() === url || events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("dialog", (dialog) => events.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  return { page, events };
}

const unfold = (page) =>
  page.evaluate(() => document.querySelectorAll("details").forEach((each) => (each.open = true)));

async function tabTo(page, selector) {
  for (let presses = 0; presses < 100; presses++) {
    await page.keyboard.press("Tab");
    if (await page.evaluate((wanted) => document.activeElement.matches(wanted), selector)) return;
  }
  throw new Error(`Tab does not reach ${selector}`);
}

test.serial("the page shows each part, and asks for nothing", async (t) => {
  const { page, events } = await open(t, ["examples/matmul.mlir"]);
  for (const part of ["pre", "svg.plane", "svg.lines"]) {
    for (const side of ["source", "chosen"])
      t.true(await page.locator(`figure.${side} ${part}`).first().isVisible(), part);
  }
  const bars = await page
    .locator(".costs .sum")
    .first()
    .locator(".cost")
    .evaluateAll((cells) =>
      cells.map((cell) => [Number(cell.firstChild.value), cell.lastChild.getBoundingClientRect().width]),
    );
  t.true(bars[1][1] < bars[0][1]);
  t.true(Math.abs(bars[1][1] / bars[0][1] - bars[1][0] / bars[0][0]) < 0.02);
  await unfold(page);
  t.deepEqual(events, []);
});

test.serial("proofs unfold, and lead to their rules, by keyboard alone", async (t) => {
  const { page } = await open(t, ["examples/wavefront.mlir"]);
  t.is(await page.locator(".proof li:visible").count(), 0);
  await tabTo(page, "summary:has(+ .proof)");
  await page.keyboard.press("Enter");
  await tabTo(page, ".proof summary");
  const folded = await page.locator(".proof li:visible").count();
  await page.keyboard.press("Space");
  t.true((await page.locator(".proof li:visible").count()) > folded);
  await tabTo(page, ".proof a");
  const [place, outline] = await page.evaluate(() => [
    document.activeElement.textContent,
    getComputedStyle(document.activeElement).outlineStyle,
  ]);
  t.is(outline, "solid");
  await page.keyboard.press("Enter");
  await page.locator(":target").waitFor();
  t.is(await page.locator(":target").textContent(), place);
  t.regex(await page.locator(":target + dd").innerText(), /violation\(.*:-/);
  await page.goBack();
  await page.locator(".proof a:focus").waitFor({ timeout: 10_000 });
  t.is(await page.evaluate(() => document.activeElement.textContent), place);
});

test.serial("at 390 px the deepest proof wraps, and a broken dependence fits", async (t) => {
  const { page } = await open(t, ["examples/wavefront.mlir"], { viewport: { width: 390, height: 740 } });
  await unfold(page);
  const overflows = await page
    .locator(".proof, .witness, html")
    .evaluateAll((all) => all.map((each) => each.scrollWidth - each.clientWidth));
  t.is(Math.max(...overflows), 0);
  t.true((await page.locator(`.proof${" ul".repeat(10)}`).count()) > 0);
  const widths = await page.locator(".proof li").evaluateAll((all) => all.map((each) => each.clientWidth));
  t.true(Math.min(...widths) > 150);
  t.true(await page.locator(".witness").first().isVisible());
});

/** The least contrast of any text against what is behind it, and the luminance of the page. */
function colours() {
  const luminance = (colour) => {
    const [r, g, b] = colour.match(/[\d.]+/g).map((part) => ((part / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const behind = (element) => {
    const { backgroundColor } = getComputedStyle(element);
    return backgroundColor.startsWith("rgba") ? behind(element.parentElement) : luminance(backgroundColor);
  };
  const ratios = [...document.querySelectorAll("body :not(title, input)")]
    .filter((element) => [...element.childNodes].some((node) => node.data?.trim()))
    .map((element) => {
      const { color, fill } = getComputedStyle(element);
      const [a, b] = [luminance(element.closest("svg") ? fill : color) + 0.05, behind(element) + 0.05];
      return Math.max(a / b, b / a);
    });
  return { contrast: Math.min(...ratios), page: behind(document.body) };
}

test.serial("colours follow the system or the switch, and text stays readable", async (t) => {
  const args = ["--why-not", "i,t", corpusPath("course", "interchange_invalid.mlir")];
  const { page } = await open(t, args, { colorScheme: "light" });
  const seen = [await page.evaluate(colours)];
  await page.emulateMedia({ colorScheme: "dark" });
  seen.push(await page.evaluate(colours));
  await tabTo(page, "input");
  await page.keyboard.press("ArrowRight");
  seen.push(await page.evaluate(colours));
  await page.emulateMedia({ colorScheme: "light" });
  await page.keyboard.press("ArrowRight");
  seen.push(await page.evaluate(colours));
  t.deepEqual(
    seen.map((each) => each.page > 0.5),
    [true, false, true, false],
  );
  for (const { contrast } of seen) t.true(contrast >= 4.5, `${contrast}`);
});

test.serial("at a phone's width nothing sticks out, and the summary opens a nest", async (t) => {
  const { page } = await open(t, [corpusPath("polybench", "2mm.mlir")], { viewport: { width: 360, height: 740 } });
  t.is(await page.locator("h3:visible").count(), 0);
  await page.getByRole("region", { name: "Nests" }).getByRole("link").last().click();
  await page.locator(".nest").last().locator("h3").first().waitFor();
  t.is(await page.locator(".nest[open]").count(), 1);
  await unfold(page);
  t.is(await page.evaluate(() => document.documentElement.scrollWidth - innerWidth), 0);
});

test.serial("markup in a file's name, its text and the user's rules is shown as text", async (t) => {
  const text = "</title></pre></code></svg><u id=mine>&amp;'<img src=missing.png><script>alert(1)</script>";
  const folder = temporaryFolder(t);
  const [file, rules] = ['<u id=mine>".mlir', '<u id=mine>".dl'].map((name) => join(folder, name));
  const body = `for i 0 99 { for j 0 99 { \`// ${text}\` A[j, i] = A[j, i]; } }`;
  writeFileSync(file, kernel({ A: "99x99xf64" }, body, { name: `"${text}"` }));
  const term = `"\\"${text}"`;
  writeFileSync(
    rules,
    `/// ${text}\ncharge(${term}, L, 1) :- innermost(L).\nweight(${term}, 0, 1).\nassumption(${term}, ${term}).`,
  );
  const { page, events } = await open(t, ["--rules", rules, file]);
  await unfold(page);
  t.is(await page.locator("#mine, u, img, head script, main script, header script").count(), 0);
  t.is(await page.locator("script").count(), 1);
  t.is(await page.title(), `${file} · Loopwright`);
  for (const place of [".nest h2", "pre", ".costs", ".proof", "dd .note", "dd code", ".nest li"]) {
    t.true(
      (await page.locator(place).allTextContents()).some((each) => each.includes(text)),
      place,
    );
  }
  t.deepEqual(events, []);
});
