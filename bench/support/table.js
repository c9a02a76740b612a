/** Speedups as Markdown. In a row's `cells`, the first is the untransformed kernel's. */
import { format } from "prettier";

/** A tool that fails leaves the kernel as it was. */
export const speedupOf = ({ cells }, column) => (cells[column] ? cells[0].seconds / cells[column].seconds : 1);

export const geometricMean = (values) =>
  Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

export const markdownTable = (head, rows) =>
  [head, head.map(() => "-"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");

export const meanSpeedup = (rows, column) => geometricMean(rows.map((row) => speedupOf(row, column)));

const times = (speedup) => `${speedup.toFixed(2)}×`;

function cellText(row, column) {
  const cell = row.cells[column];
  if (!cell) return "failed";
  if (column === 0) return cell.seconds.toPrecision(3);
  return cell.unchanged ? "=" : `${times(speedupOf(row, column))}${cell.differs ? " !" : ""}`;
}

export function tableOf(columns, rows, notes) {
  const summary = (name, figure) => [name, ...columns.map((_, column) => (column > 0 ? times(figure(column)) : ""))];
  const table = [
    ["Kernel", ...columns.map(({ title }, column) => (column > 0 ? title : `${title}, s`))],
    ["-", ...columns.map(() => "-:")],
    ...rows.map((row) => [row.name, ...columns.map((_, column) => cellText(row, column))]),
    summary("**Geometric mean**", (column) => meanSpeedup(rows, column)),
    summary("**Worst**", (column) => Math.min(...rows.map((row) => speedupOf(row, column)))),
  ];
  const weak = rows.filter(({ finite }) => !finite).map(({ name }) => name);
  const paragraphs = [
    table.map((row) => `| ${row.join(" | ")} |`).join("\n"),
    "`=` is the untransformed executable, byte for byte. `!` marks other results. A failure counts as 1×.",
    ...(weak.length > 0 ? [`Some results are infinite or NaN, so the check proves less, in ${weak.join(", ")}.`] : []),
    ...notes,
  ];
  return format(paragraphs.join("\n\n"), { parser: "markdown" });
}
