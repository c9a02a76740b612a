/** The scores of the regret suite as Markdown. */
import { geometricMean, markdownTable } from "../support/table.js";
import { HOPELESS } from "./timing.js";

const capped = (regret) => (regret === Infinity ? HOPELESS : regret);
const worst = (values) => Math.max(...values);

/** An order that was stopped counts as just hopeless, so a figure that rests on one is a lower bound. */
function summary(regrets, combine) {
  const figure = combine(regrets.map(capped)).toFixed(2);
  return regrets.includes(Infinity) ? `≥ ${figure}` : figure;
}

/** How many times as fast as the source the chosen order runs. */
const speedOf = ({ regret, source }) => capped(source) / capped(regret);

export function totalsTable(scores, toolchains) {
  const rows = toolchains.flatMap((toolchain) =>
    Object.entries({ Tuning: false, "Held out": true }).flatMap(([name, side]) => {
      const set = scores.filter(({ heldOut }) => heldOut === side).map(({ under }) => under[toolchain]);
      if (set.length === 0) return [];
      const [regrets, sources] = ["regret", "source"].map((field) => set.map((each) => each[field]));
      const figures = [summary(regrets, geometricMean), summary(regrets, worst), summary(sources, geometricMean)];
      return [[toolchain, name, set.length, ...figures, Math.min(...set.map(speedOf)).toFixed(2)]];
    }),
  );
  const heading = ["Regret, mean", "Worst", "Source's regret, mean", "Least speed against the source"];
  return markdownTable(["Toolchain", "Set", "Nests", ...heading], rows);
}

export function nestTable(scores, toolchains) {
  const rows = scores.map(({ name, element, trips, heldOut, chosen, isChanged, under }) => {
    const loops = Object.entries(trips).map((loop) => loop.join(" "));
    const cells = toolchains.map((toolchain) => {
      const { regret, source } = under[toolchain];
      return summary([regret], worst) + (isChanged ? ` (${summary([source], worst)})` : "");
    });
    return [`${name}, ${element}`, loops.join(", "), heldOut ? "yes" : "", isChanged ? chosen : "kept", ...cells];
  });
  return markdownTable(["Nest", "Loops", "Held out", "Chosen", ...toolchains], rows);
}
