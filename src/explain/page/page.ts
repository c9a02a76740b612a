/** Explanations as one HTML page. It loads nothing, and its policy forbids that, and any script but its own. */
import type { Raising } from "../../passes/raising.js";
import type { Source } from "../../source.js";
import type { Explanation } from "../explanation.js";
import { plural } from "../phrases.js";
import { raisingVerdict } from "../raising.js";
import { byTime, percentOf } from "../time.js";
import type { Unexamined } from "../unexamined.js";
import { commandOf, type CommandLine } from "./commands.js";
import { ARROWHEADS } from "./draw-plane.js";
import { code, table } from "./facts.js";
import { clipped, markup, type Markup } from "./markup.js";
import { Proofs } from "./proofs.js";
import { SCRIPT, SCRIPT_HASH } from "./script.js";
import { ordersIn, sectionOf, type Explained } from "./section.js";
import { STYLE } from "./style.js";

const MOST_SECTIONS = 12;
const MOST_LISTED = 1000;

/** No section is begun once the earlier ones have this many characters. */
const FULL = 2_000_000;

/** The steps of one group of proofs, shared among the sections. */
const PROOF_STEPS = 2400;

const STATUSES: readonly Explanation["status"][] = ["changed", "skipped", "kept"];

export interface PageOptions {
  readonly raisings?: readonly Raising[];
  readonly unexamined?: readonly Unexamined[];
  /** The nests come costliest first, and the first are explained in full. */
  readonly ranked?: boolean;
  readonly commandLine?: CommandLine;
}

export function renderPage(
  nests: readonly Explained[],
  source: Source,
  whyNot?: readonly string[],
  { raisings = [], unexamined = [], ranked, commandLine = { flags: [] } }: PageOptions = {},
): string {
  const wanted = (ranked ? nests : mostInteresting(nests)).slice(0, MOST_SECTIONS);
  const proofs = new Proofs(Math.floor(PROOF_STEPS / Math.max(1, wanted.length)));
  const generated = new Set(nests.flatMap(({ history }) => history.rewritten ?? []));
  const sections = new Map<Explained, Markup>();
  let size = 0;
  for (const nest of wanted) {
    if (size >= FULL) break;
    const section = sectionOf(nest, { source, whyNot, generated, proofs, commandLine });
    sections.set(nest, section);
    size += section.source.length;
  }
  const cards = nests.map((nest, index) => {
    const { function: name, line, status } = nest.explanation;
    const heading = markup`<h2>${code(`@${name}`)}, line ${line}</h2> ${badge(status)}`;
    const open = sections.size === 1 && markup` open`;
    return (
      sections.has(nest) &&
      markup`<details class="card nest"${open}><summary>${heading}</summary><div id="nest-${index}">${sections.get(nest)}</div></details>\n`
    );
  });
  const counts = STATUSES.flatMap((status) => {
    const { length } = nests.filter(({ explanation }) => explanation.status === status);
    return length > 0 ? [`${length.toLocaleString("en")} ${status}`] : [];
  });
  return markup`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src '${SCRIPT_HASH}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${source.name} · Loopwright</title>
${STYLE}</head><body>
<header><div><h1>${source.name}</h1><p class="note">Loopwright found ${plural(nests.length, "loop nest")}${counts.length > 0 && `: ${counts.join(", ")}`}.</p></div>
<fieldset><legend class="unseen">Colours</legend>
<label><input type="radio" name="theme" id="system" checked> System</label>
<label><input type="radio" name="theme" id="light"> Light</label>
<label><input type="radio" name="theme" id="dark"> Dark</label></fieldset></header>
<main>${ARROWHEADS}${raisings.length > 0 && raisingsOf(raisings)}${nests.length > 1 && summaryOf(nests, sections, commandLine)}${unexamined.length > 0 && unexaminedOf(unexamined)}${cards}${proofs.appendix()}</main>${SCRIPT}
</body></html>
`.source;
}

function costliestFirst(nests: readonly Explained[]): Explained[] {
  return nests.toSorted((a, b) => byTime(a.explanation, b.explanation));
}

/** Those that were asked about come first, then the costliest. A nest that came out like an earlier one waits for all the others. */
function mostInteresting(nests: readonly Explained[]): Explained[] {
  const [costliest] = costliestFirst(nests);
  const seen = new Set<string>();
  const ranked = nests.map((nest) => {
    const { status, reason, loops, order, accesses, whyNot } = nest.explanation;
    const strides = accesses.map((access) => access.loops.map(({ stride }) => stride));
    const key = JSON.stringify([reason, order.map((loop) => loops.indexOf(loop)), strides]);
    const rank = [
      Number(!whyNot),
      Number(nest !== costliest),
      Number(seen.has(key)),
      STATUSES.indexOf(status),
      -loops.length,
    ];
    seen.add(key);
    return { nest, rank };
  });
  return ranked
    .sort((a, b) => a.rank.map((part, index) => part - b.rank[index]).find(Boolean) ?? 0)
    .map(({ nest }) => nest);
}

function badge(status: Explanation["status"]): Markup {
  return markup`<span class="badge ${status}">${status}</span>`;
}

function raisingsOf(raisings: readonly Raising[]): Markup {
  const rows = raisings.map((each) => [
    each.line,
    code(`@${clipped(each.function, 40)}`),
    markup`<div class="reason">${clipped(raisingVerdict(each), 300)}</div>`,
  ]);
  return markup`<section class="card"><h2>Raising</h2>${table("Raising", ["Line", "Function", "Outcome"], rows, MOST_LISTED)}</section>`;
}

function unexaminedOf(ops: readonly Unexamined[]): Markup {
  const rows = ops.map(({ op, count }) => [code(op), count.toLocaleString("en")]);
  return markup`<section class="card"><h2>Not examined</h2><p class="note">These ops stand outside the nests that were judged. The estimates leave out their time.</p>${table("Not examined", ["Op", "Count"], rows)}</section>`;
}

/** Where not all nests fit, it lists those that have a section, and the costliest of the rest. */
function summaryOf(
  nests: readonly Explained[],
  sections: ReadonlyMap<Explained, Markup>,
  commandLine: CommandLine,
): Markup {
  const listed = new Set([...new Set([...sections.keys(), ...costliestFirst(nests)])].slice(0, MOST_LISTED));
  const hasShares = nests.some(({ explanation }) => explanation.share !== undefined);
  const rows = nests.flatMap((nest, index) => {
    if (!listed.has(nest)) return [];
    const { function: name, line, status, reason } = nest.explanation;
    const place = sections.has(nest) ? markup`<a href="#nest-${index}">${line}</a>` : line;
    return [
      [
        place,
        ...(hasShares ? [percentOf(nest.explanation)] : []),
        code(`@${clipped(name, 40)}`),
        badge(status),
        ordersIn(nest.explanation),
        markup`<div class="reason">${clipped(reason, 200)}</div>`,
      ],
    ];
  });
  const note =
    sections.size < nests.length &&
    markup`<p class="note">${sections.size} of these are explained in full below. For another, run ${commandOf(commandLine, "explain", ["--at", "LINE", "--html", "OUT"])}</p>`;
  const rest =
    listed.size < nests.length &&
    markup`<p class="note">And ${(nests.length - listed.size).toLocaleString("en")} more, with less estimated time.</p>`;
  return markup`<section class="card"><h2>Nests</h2>${note}${table("Nests", ["Line", ...(hasShares ? ["Time"] : []), "Function", "Outcome", "Order", "Reason"], rows, MOST_LISTED)}${rest}</section>`;
}
