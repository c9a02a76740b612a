/** Finds what the writer has added to a file before, so that the file can be written again from its own statements. */
import { locate, type Source } from "../../../source.js";
import type { Scanned } from "../scan.js";

export const NOTICE = "Loopwright:";

/** Each addition runs from the first statement to the second, as the scanner spells them. */
const ADDITIONS: readonly (readonly [RegExp, RegExp])[] = [
  [/^lw_\w+:block$/, /^endblocklw_\w+_test$/],
  [/^endblocklw_\w+$/, /^/],
  [/^(pure)?subroutinelw_\w+_loops\(/, /^endsubroutinelw_/],
  [/^elementalreal\(\d\)functionlw_pick/, /^endfunctionlw_pick/],
];

/** Counted from 0. A `contains` stays, since it needs nothing after it. */
export function addedLines(source: Source, scanned: readonly Scanned[]): Set<number> {
  const lines = (source.expansion?.written ?? "").split("\n");
  const indexAt = (offset: number): number => locate({ source, offset }).line - 1;
  const added = new Set<number>();
  for (let at = 0; at < scanned.length; at++) {
    const kind = ADDITIONS.find(([first]) => first.test(scanned[at].text));
    const last = kind ? scanned.findIndex(({ text }, other) => other >= at && kind[1].test(text)) : -1;
    if (last < 0 || locate({ source, offset: scanned[at].start }).file !== source.name) continue;
    let first = indexAt(scanned[at].start);
    if (kind === ADDITIONS[0]) {
      const before = scanned[scanned[at - 1]?.text.startsWith("if(.false..and.") ? at - 2 : at - 1] as
        Scanned | undefined;
      const notice = lines.findLastIndex((line, index) => index < first && line.includes(NOTICE));
      if (before && notice > indexAt(before.end - 1)) first = notice;
    }
    for (let index = first; index <= indexAt(scanned[last].end - 1); index++) added.add(index);
    at = last;
  }
  return added;
}
