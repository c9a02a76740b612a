/** How much slower the chosen order runs than the best legal one. docs/regret.md has the method. */
import { readFileSync } from "node:fs";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { format } from "prettier";
import { orders as chosenOrders } from "../test/support/kernel.js";
import { nests } from "./regret/nests.js";
import { legalOrders, textOf } from "./regret/orders.js";
import { nestTable, totalsTable } from "./regret/tables.js";
import { forgetTimes, timesOf } from "./regret/timing.js";
import { TOOLCHAINS } from "./regret/toolchains.js";
import { writeSection } from "./support/docs.js";

const { values: flags } = parseArgs({
  options: {
    write: { type: "boolean" },
    tuning: { type: "boolean" },
    "held-out": { type: "boolean" },
    fresh: { type: "boolean" },
    threads: { type: "string", default: "1" },
    rounds: { type: "string", default: "5" },
    rules: { type: "string", multiple: true, default: [] },
    toolchain: { type: "string", multiple: true, default: Object.keys(TOOLCHAINS) },
  },
});
const [threads, rounds] = [Number(flags.threads), Number(flags.rounds)];
if (threads !== 1 && threads !== 2) throw new Error("--threads takes 1 or 2");
if (!Number.isInteger(rounds) || rounds < 1) throw new Error("--rounds takes a whole number, 1 or more");
if (!flags.toolchain.every((name) => Object.hasOwn(TOOLCHAINS, name)))
  throw new Error(`--toolchain takes ${Object.keys(TOOLCHAINS).join(", ")}`);
if (flags.write && (flags.tuning || flags.rules.length > 0))
  throw new Error("--write reports the built-in rules with the held-out nests: leave out --tuning and --rules");
const rules = flags.rules.map((name) => ({ name, text: readFileSync(name, "utf8") }));

async function score(nest) {
  console.error(`measuring: ${nest.name}`);
  const orders = legalOrders(nest);
  const labels = orders.map(({ order }) => order.join());
  const [chosen] = chosenOrders(textOf(nest), { rules });
  const under = {};
  for (const name of flags.toolchain) {
    const seconds = await timesOf(nest, orders, { toolchain: TOOLCHAINS[name], threads, rounds });
    const least = Math.min(...seconds);
    const regretOf = (label) => seconds[labels.indexOf(label)] / least;
    under[name] = { regret: regretOf(chosen), source: regretOf(labels[0]) };
  }
  return { ...nest, chosen, isChanged: chosen !== labels[0], under };
}

if (flags.fresh) forgetTimes();
const scores = [];
for (const nest of nests) if (!(nest.heldOut ? flags.tuning : flags["held-out"])) scores.push(await score(nest));

const parts = [
  totalsTable(scores, flags.toolchain),
  `${cpus()[0].model}, ${availableParallelism()} cores; the least of ${rounds} rounds.`,
  nestTable(scores, flags.toolchain),
];
const report = await format(parts.join("\n\n"), { parser: "markdown" });
console.log(report);
if (flags.write) writeSection("regret.md", `threads: ${threads}`, report);
