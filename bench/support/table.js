/**
 * Speedups as Markdown. In a row's `cells`, the first is the untransformed kernel's. A cell is undefined where a tool
 * failed, and null where a peer has no such kernel.
 */
import { format } from "prettier";

/** A tool that fails leaves the kernel as it was. */
export const speedupOf = ({ cells }, column) => (cells[column] ? cells[0].seconds / cells[column].seconds : 1);

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const markdownTable = (head, rows) =>
  [head, head.map(() => "-"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

export const meanSpeedup = (rows, column) => geometricMean(rows.map((row) => speedupOf(row, column)));

export const covers = (rows, column) => rows.every(({ cells }) => cells[column] !== null);

const times = (speedup) => `${speedup.toFixed(2)}×`;

function cellText(row, column) {
  const cell = row.cells[column];
  if (!cell) return cell === null ? "" : "failed";
  if (column === 0) return cell.seconds.toPrecision(3);
  return cell.unchanged ? "=" : `${times(speedupOf(row, column))}${cell.differs ? " !" : ""}`;
}

function familiesOf(rows) {
  const familyOf = ({ name }) => name.split("-")[0];
  return [...new Set(rows.map(familyOf))].map((family) => [family, rows.filter((row) => familyOf(row) === family)]);
}

/** How fast one column is against another. */
function ratioNote(columns, rows, groups, pair) {
  const [a, b] = pair.map((name) => columns.findIndex((column) => column.name === name));
  if (a < 0 || b < 0) return [];
  const ratioOf = (row) => speedupOf(row, a) / speedupOf(row, b);
  const means = groups
    .filter(([, own]) => covers(own, b))
    .map(([name, own]) => `${name} ${times(geometricMean(own.map(ratioOf)))}`);
  const [least] = rows.filter((row) => covers([row], b)).sort((x, y) => ratioOf(x) - ratioOf(y));
  if (!least) return [];
  const figures =
    rows.length > 1
      ? `${means.join(", ")}; the least is ${times(ratioOf(least))}, in ${least.name}`
      : times(ratioOf(least));
  return `“${columns[a].title}” over “${columns[b].title}”: ${figures}.`;
}

function errorNote({ title, inexact }, column, rows) {
  const errors = rows.flatMap(({ name, cells }) => (inexact && cells[column] ? { name, ...cells[column] } : []));
  const [worst] = errors.sort((a, b) => b.error - a.error);
  return worst ? `The greatest error of “${title}” is ${worst.error.toExponential(1)}, in ${worst.name}.` : [];
}

export function tableOf({ hasFamilies, ratios }, columns, rows, notes) {
  const summary = (name, own, figure) => [
    `**${name}**`,
    ...columns.map((_, column) => (column > 0 && covers(own, column) ? times(figure(own, column)) : "")),
  ];
  const worst = (own, column) => Math.min(...own.map((row) => speedupOf(row, column)));
  const families = hasFamilies ? familiesOf(rows) : [];
  const table = [
    ["Kernel", ...columns.map(({ title }, column) => (column > 0 ? title : `${title}, s`))],
    ["-", ...columns.map(() => "-:")],
    ...rows.map((row) => [row.name, ...columns.map((_, column) => cellText(row, column))]),
    ...families.map(([family, own]) => summary(`Mean of ${family}`, own, meanSpeedup)),
    ...(rows.length > 1 ? [summary("Geometric mean", rows, meanSpeedup), summary("Worst", rows, worst)] : []),
  ];
  const weak = rows.filter(({ finite }) => !finite).map(({ name }) => name);
  const paragraphs = [
    table.map((row) => `| ${row.join(" | ")} |`).join("\n"),
    ...ratios.flatMap((pair) => ratioNote(columns, rows, [...families, ["overall", rows]], pair)),
    ...columns.flatMap((each, column) => errorNote(each, column, rows)),
    "`=` is the untransformed executable, byte for byte. `!` marks other results. A failure counts as 1×.",
    ...(weak.length > 0 ? [`Some results are infinite or NaN, so the check proves less, in ${weak.join(", ")}.`] : []),
    ...notes,
  ];
  return format(paragraphs.join("\n\n"), { parser: "markdown" });
}
