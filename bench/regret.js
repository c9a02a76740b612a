/** How much slower the chosen order runs than the best legal one. docs/cost-model.md has the method. */
import { readFileSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { format } from "prettier";
import { orders as chosenOrders } from "../test/support/kernel.js";
import { nests } from "./regret/nests.js";
import { legalOrders, textOf } from "./regret/orders.js";
import { FLAGS, forgetTimes, HOPELESS, timesOf } from "./regret/timing.js";
import { geometricMean, markdownTable } from "./support/table.js";

const DOC = new URL("../docs/cost-model.md", import.meta.url);

const { values: flags } = parseArgs({
  options: {
    write: { type: "boolean" },
    tuning: { type: "boolean" },
    "held-out": { type: "boolean" },
    fresh: { type: "boolean" },
    threads: { type: "string", default: "1" },
    rounds: { type: "string", default: "5" },
    rules: { type: "string", multiple: true, default: [] },
  },
});
const [threads, rounds] = [Number(flags.threads), Number(flags.rounds)];
if (threads !== 1 && threads !== 2) throw new Error("--threads takes 1 or 2");
if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a whole number, 1 or more");
if (flags.write && (flags.tuning || flags.rules.length > 0))
  throw new Error("--write reports the built-in rules with the held-out nests: leave out --tuning and --rules");
const rules = flags.rules.map((name) => ({ name, text: readFileSync(name, "utf8") }));

async function score(nest) {
  console.error(`measuring: ${nest.name}`);
  const orders = legalOrders(nest);
  const seconds = await timesOf(nest, orders, { threads, rounds });
  const labels = orders.map(({ order }) => order.join());
  const least = Math.min(...seconds);
  const [chosen] = chosenOrders(textOf(nest), { rules });
  const regretOf = (label) => seconds[labels.indexOf(label)] / least;
  const best = labels[seconds.indexOf(least)];
  return { ...nest, labels, least, best, chosen, regret: regretOf(chosen), source: regretOf(labels[0]) };
}

/** An order that was stopped counts as just hopeless, so a figure that rests on one is a lower bound. */
function summary(regrets, combine) {
  const figure = combine(regrets.map((regret) => (regret === Infinity ? HOPELESS : regret))).toFixed(2);
  return regrets.includes(Infinity) ? `≥ ${figure}` : figure;
}

const worst = (values) => Math.max(...values);

function totalsRow(name, scores) {
  const figures = ["regret", "source"].flatMap((field) => {
    const regrets = scores.map((each) => each[field]);
    return [summary(regrets, geometricMean), summary(regrets, worst)];
  });
  return [name, scores.length, scores.flatMap(({ labels }) => labels).length, ...figures];
}

function nestRow({ name, element, trips, heldOut, least, best, chosen, regret }) {
  const loops = Object.entries(trips).map((loop) => loop.join(" "));
  const figures = [(least * 1000).toPrecision(2), chosen, summary([regret], worst)];
  return [`${name}, ${element}`, loops.join(", "), heldOut ? "yes" : "", best, ...figures];
}

if (flags.fresh) forgetTimes();
const scores = [];
for (const nest of nests) if (!(nest.heldOut ? flags.tuning : flags["held-out"])) scores.push(await score(nest));

const [tuning, heldOut] = [false, true].map((side) => scores.filter((each) => each.heldOut === side));
const parts = [
  markdownTable(
    ["Set", "Nests", "Orders", "Regret, mean", "Worst", "Source order, mean", "Worst"],
    Object.entries({ Tuning: tuning, "Held out": heldOut }).flatMap(([name, set]) =>
      set.length > 0 ? [totalsRow(name, set)] : [],
    ),
  ),
  `${cpus()[0].model}, ${availableParallelism()} cores; \`clang ${FLAGS.join(" ")}\`; the least of ${rounds} rounds.`,
  markdownTable(["Nest", "Loops", "Held out", "Best", "ms", "Chosen", "Regret"], scores.map(nestRow)),
];
const report = await format(parts.join("\n\n"), { parser: "markdown" });
console.log(report);
if (flags.write) {
  const place = new RegExp(`(?<=<!-- threads: ${threads} -->\n).*?(?=<!-- end -->)`, "s");
  writeFileSync(
    DOC,
    readFileSync(DOC, "utf8").replace(place, () => `\n${report}\n`),
  );
}
