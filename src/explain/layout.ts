/** Lines of text, arranged for a terminal. */

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Nothing, if it has no lines. */
export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", heading, ...indented(lines)] : [];
}

/** Columns from `firstNumber` on are set flush right. */
export function table(rows: readonly (readonly string[])[], firstNumber = Infinity): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const pad = (cell: string, column: number): string =>
    column >= firstNumber ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

/** The lines of the first few items, and how many are left. */
export function atMost<T>(most: number, items: readonly T[], linesOf: (shown: readonly T[]) => string[]): string[] {
  const left = items.length - most;
  return left > 0 ? [...linesOf(items.slice(0, most)), `... and ${left} more, which --json lists`] : linesOf(items);
}

/** Names come from the user's file, and must not drive the terminal or break a line. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, "\uFFFD");
}

export function joined(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
