/** A measurement as text for a terminal. */
import { indented, joined, table } from "../explain/layout.js";
import { fastestOf, median, timingsIn, type Measurement, type Ranking, type Timing } from "./findings.js";

function rounded(value: number): string {
  return value < 999.5 ? value.toPrecision(3) : value.toFixed(0);
}

export function spellSeconds(seconds: number): string {
  const units = { s: 1, ms: 1e-3, us: 1e-6 };
  const [name, unit] = Object.entries(units).find(([, each]) => seconds >= each * 0.9995) ?? ["ns", 1e-9];
  return `${rounded(seconds / unit)} ${name}`;
}

const TIME_HEADINGS = ["median", "spread", "runs"];

function timeCells(timing: Timing, timeLimit: number): string[] {
  const [middle, { seconds }] = [median(timing), timing];
  if (middle === undefined) return [`over ${timeLimit} s`, "", "0"];
  const spread = (50 * (seconds[seconds.length - 1] - seconds[0])) / middle;
  return [spellSeconds(middle), seconds.length > 1 ? `±${spread.toFixed(1)}%` : "", String(seconds.length)];
}

function answerOf({ verdict }: Measurement): string {
  if (!verdict) return "The passes leave this function as it is.";
  const { kind, speedup = 1, isBound, isNoisy, isSame } = verdict;
  if (isSame) return "It made no difference: both versions are the same C, so one program was timed.";
  if (isNoisy) return "It is unclear whether it helped: the machine was too busy. Measure again when it is idle.";
  const factor = `${isBound ? "at least " : ""}${rounded(kind === "slower" ? 1 / speedup : speedup)} times`;
  switch (kind) {
    case "faster":
      return `It helped: ${factor} as fast.`;
    case "slower":
      return `It hurt: ${factor} as slow.`;
    case "unclear":
      return `It is unclear whether it helped: ${rounded(speedup)} times as fast is within the noise.`;
    case "unknown":
      return "Neither version finished.";
  }
}

function resultsOf(measurement: Measurement): string[] {
  const timings = timingsIn(measurement);
  const differences = new Set(
    timings.flatMap(({ results, difference }) => (results === "different" ? [difference] : [])),
  );
  if (differences.size > 0) return [...differences].map((difference) => `The results DIFFER: ${difference}.`);
  const worst = timings.toSorted((a, b) => (a.error ?? 0) - (b.error ?? 0)).at(-1);
  if (worst?.error)
    return [
      `The results are not the same bits, as fast math allows. The greatest error is ${worst.error.toExponential(1)} of the largest value in its buffer:`,
      ...indented([`${worst.difference}.`]),
    ];
  const isCompared = timings.some(({ results }) => results === "same");
  if (timings.every(({ seconds }) => seconds.length > 0))
    return isCompared ? ["The results are the same, bit for bit."] : [];
  const compared = isCompared ? "What finished has the same results, bit for bit" : "The results were not compared";
  return [
    `${compared}. To let every version finish, raise --time-limit${measurement.sizes.length > 0 ? " or lower --size" : ""}.`,
  ];
}

function rankingOf({ line, orders, isComplete, after, without, regret }: Ranking, timeLimit: number): string[] {
  const fastest = fastestOf(orders);
  const rows = orders.map((order) => {
    const seconds = median(order);
    const faster = orders.filter((other) => (median(other) ?? Infinity) < (seconds ?? Infinity));
    const marks = [order.isChosen && "chosen", order.isSource && "source", order.results === "different" && "DIFFERS"];
    return [
      order.order,
      marks.filter(Boolean).join(", "),
      String(order.rank ?? ""),
      seconds === undefined ? "" : String(faster.length + 1),
      seconds === undefined ? "" : rounded(seconds / fastest),
      ...timeCells(order, timeLimit),
    ];
  });
  const count = orders.filter(({ rank }) => rank !== undefined).length;
  const scope = isComplete
    ? `${count} legal ${count === 1 ? "order" : "orders"}`
    : `the ${count} cheapest legal orders`;
  return [
    "",
    `The nest on line ${line}: ${scope}${after.length > 0 ? ` after ${after.join(", ")}` : ""}${count < orders.length ? ", and the source" : ""}`,
    ...indented(table([["order", "", "model", "clock", "slowdown", ...TIME_HEADINGS], ...rows], 2)),
    ...(without.length > 0
      ? [`These are plain loops. To the chosen order, the pass adds: ${without.join(", ")}.`]
      : []),
    ...(regret === undefined ? [] : [`The chosen order takes ${rounded(regret)} times as long as the fastest.`]),
  ];
}

export function renderMeasurement(measurement: Measurement): string {
  const { sizes, compiler, timeLimit, source, transformed, rankings, notes } = measurement;
  const isThreaded = source.threads > 1 || (transformed?.threads ?? 1) > 1;
  const rows = Object.entries(transformed ? { source, transformed } : { source }).map(([name, timing]) => [
    name,
    ...timeCells(timing, timeLimit),
    ...(isThreaded && timing.seconds.length > 0 ? [String(timing.threads)] : []),
  ]);
  return joined([
    `@${measurement.function}, compiled by ${compiler}`,
    ...(sizes.length > 0 ? [`with --size ${sizes.join(",")}`] : []),
    ...indented(table([["", ...TIME_HEADINGS, ...(isThreaded ? ["threads"] : [])], ...rows], 1)),
    answerOf(measurement),
    ...resultsOf(measurement),
    ...notes,
    ...rankings.flatMap((ranking) => rankingOf(ranking, timeLimit)),
  ]);
}
