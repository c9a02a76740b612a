/** Suggestions for mistyped names. */

/** "; did you mean 'x'?" for the known name nearest to `name`, or nothing if none is close. */
export function didYouMean(name: string, known: Iterable<string>): string {
  let best: string | undefined;
  let least = Infinity;
  for (const candidate of known) {
    const distance = editDistance(name.toLowerCase(), candidate.toLowerCase());
    const close = distance <= Math.max(2, name.length / 2) || candidate.includes(name);
    if (close && distance < least) [best, least] = [candidate, distance];
  }
  return best === undefined ? "" : `; did you mean '${best}'?`;
}

function editDistance(a: string, b: string): number {
  let previous = Array.from({ length: b.length + 1 }, (_, j) => j);
  for (let i = 0; i < a.length; i++) {
    const row = [i + 1];
    for (let j = 0; j < b.length; j++) {
      row.push(Math.min(row[j] + 1, previous[j + 1] + 1, previous[j] + (a[i] === b[j] ? 0 : 1)));
    }
    previous = row;
  }
  return previous[b.length];
}
