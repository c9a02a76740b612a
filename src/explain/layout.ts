/** Lines of text, arranged for a terminal. */

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

/** Nothing, if it has no lines. */
export function section(heading: string, lines: readonly string[]): string[] {
  return lines.length > 0 ? ["", heading, ...indented(lines)] : [];
}

/** A section whose one line, if it has only one, stands beside its heading. */
export function note(heading: string, lines: readonly string[]): string[] {
  return lines.length === 1 ? [`${heading}: ${lines[0]}`] : section(heading, lines).slice(1);
}

/** Columns from `firstNumber` on are set flush right. */
export function table(rows: readonly (readonly string[])[], firstNumber = Infinity): string[] {
  const widths: number[] = [];
  for (const row of rows) row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, cell.length)));
  const pad = (cell: string, column: number): string =>
    column >= firstNumber ? cell.padStart(widths[column]) : cell.padEnd(widths[column]);
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

/** The lines of the first few items, and how many are left, unless that saves no line. */
export function atMost<T>(most: number, items: readonly T[], linesOf: (shown: readonly T[]) => string[]): string[] {
  const left = items.length - most;
  if (left <= 0) return linesOf(items);
  const cut = [...linesOf(items.slice(0, most)), `... and ${left} more, which --json lists`];
  const whole = left === 1 ? linesOf(items) : undefined;
  return whole && whole.length <= cut.length ? whole : cut;
}

/** Names come from the user's file, and must not drive the terminal or break a line. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, "\uFFFD");
}

export function joined(lines: readonly string[]): string {
  return lines.map((line) => `${printable(line)}\n`).join("");
}
