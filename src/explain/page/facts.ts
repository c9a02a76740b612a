/** The parts of an explanation that are words and tables. */
import type { AccessName, Candidate, DependenceReport, Explanation, Finding, Integer } from "../explanation.js";
import { comparisonOf, editVerdict, isSame, plural, reasonOf } from "../phrases.js";
import { drawWitness } from "./draw-witness.js";
import { clipped, markup, type Content, type Markup } from "./markup.js";

const MOST_ROWS = 60;
const MOST_FINDINGS = 6;

export const code = (text: string): Markup => markup`<code>${clipped(text, 120)}</code>`;
export const sentence = (text: string): string => `${text.charAt(0).toUpperCase()}${clipped(text.slice(1), 400)}.`;

export function table(
  name: string,
  heads: readonly string[],
  rows: readonly (readonly Content[])[],
  most = MOST_ROWS,
): Markup {
  const body = rows.slice(0, most).map((cells) => markup`<tr>${cells.map((cell) => markup`<td>${cell}</td>`)}</tr>\n`);
  return markup`<div class="scroll" tabindex="0" role="region" aria-label="${name}"><table>
<thead><tr>${heads.map((head) => markup`<th scope="col">${clipped(head, 40)}</th>`)}</tr></thead><tbody>${body}</tbody></table></div>${rest(rows.length - most)}`;
}

function rest(count: number): Content {
  return count > 0 && markup`<p class="note">And ${count.toLocaleString("en")} more.</p>`;
}

function access({ text, line }: AccessName): Markup {
  return markup`${code(text)} at line&nbsp;${line}`;
}

function direction({ loops, direction: signs }: DependenceReport): Content {
  return loops.length === 0 ? "no common loop" : code(loops.map((loop, depth) => `${loop} ${signs[depth]}`).join(", "));
}

export function findings(list: readonly Finding[], role: string): Content {
  const spell = (point: Readonly<Record<string, Integer>>): Markup =>
    code(
      Object.entries(point)
        .map(([name, value]) => `${name} = ${value}`)
        .join(", "),
    );
  const shown = list.slice(0, MOST_FINDINGS).map((finding) => {
    const { subject, line, advice, dependence, witness, value } = finding;
    const about = dependence
      ? markup`${dependence.kind}, from ${access(dependence.from)} to ${access(dependence.to)}, with ${direction(dependence)}`
      : markup`${clipped(subject, 120)}${line !== undefined && ` (line ${line})`}`;
    const details = [
      witness &&
        markup`${spell(witness.first)} runs before ${spell(witness.second)} in the source, and would run after it${Object.keys(witness.given).length > 0 && markup`, given ${spell(witness.given)}`}.${witness.element && markup` Both touch ${code(witness.element)}.`}`,
      value && markup`${code(value.name)} is defined at line ${value.line} and used at line ${value.usedAt}.`,
      dependence?.doubt && `It is not proved: ${clipped(dependence.doubt, 400)}.`,
      advice && sentence(advice),
    ];
    return markup`<div class="callout ${role}"><p>It ${clipped(reasonOf(finding), 400)}: ${about}.</p>${details.map((detail) => detail && markup`<p>${detail}</p>`)}${dependence && witness && drawWitness(dependence, witness)}</div>`;
  });
  return [shown, rest(list.length - shown.length)];
}

/** How a decision stands to the chosen one. */
export function verdictOn(candidate: Candidate, chosen: Candidate | undefined): string {
  if (candidate.edit) return clipped(editVerdict(candidate.edit), 400);
  if (candidate.violations.length > 0) return "is illegal";
  if (!chosen) return "breaks no rule";
  return isSame(candidate, chosen) ? "is the chosen order" : `is legal, and ${clipped(comparisonOf(candidate), 200)}`;
}

export function remarks({
  statements,
  distribution,
  steps = [],
  assumptions,
  tested = [],
  chosen,
}: Explanation): Content {
  const threads = statements.flatMap(({ line, parallel, threaded, barriers }) => {
    const where = statements.length > 1 ? ` at line ${line}` : "";
    const shared =
      threaded &&
      markup`; threads can share ${code(threaded)}${barriers !== undefined && `, with ${plural(barriers, "barrier")}`}`;
    return parallel.length > 0 ? [markup`Parallel${where}: ${code(parallel.join(", "))}${shared}.`] : [];
  });
  const { cuts = [], uncut } = distribution ?? {};
  const lists: readonly Content[][] = [
    steps.map(
      ({ step, taken, reason }) => markup`${code(step)} ${taken ? "taken" : "not taken"}: ${clipped(reason, 400)}.`,
    ),
    cuts.map(({ loop, line }) => markup`Distributed: ${code(loop)} is cut before line ${line}.`),
    uncut ? [markup`With no cut, ${code(uncut.label)} ${verdictOn(uncut, chosen)}.`] : [],
    threads,
    [...new Set(assumptions.map(({ reason }) => reason))].map((reason) => {
      const subjects = new Set(assumptions.filter((each) => each.reason === reason).map(({ subject }) => subject));
      return `Assumed of ${clipped([...subjects].join(", "), 200)}: ${clipped(reason, 400)}.`;
    }),
    tested.map((claim) => `Tested at run time: ${clipped(claim, 400)}.`),
  ];
  const items = lists.flatMap((list) =>
    list.length > 13 ? [...list.slice(0, 12), `And ${list.length - 12} more like these.`] : list,
  );
  return items.length > 0 && markup`<ul>${items.map((item) => markup`<li>${item}</li>`)}</ul>`;
}

export function dependenceTable({ dependences }: Explanation): Content {
  const rows = dependences.map((each) => [
    each.kind,
    access(each.from),
    access(each.to),
    markup`${direction(each)}${each.doubt && markup` <span class="note">${clipped(each.doubt, 400)}</span>`}`,
  ]);
  return rows.length > 0 && table("Dependences", ["Dependence", "From", "To", "Direction"], rows);
}

export function strideTable({ accesses }: Explanation): Content {
  const loops = [...new Set(accesses.slice(0, MOST_ROWS).flatMap((each) => each.loops.map(({ loop }) => loop)))].slice(
    0,
    16,
  );
  const rows = accesses.map((each) => [
    markup`${code(each.text)} <span class="note">${each.effect}, line&nbsp;${each.line}</span>`,
    ...loops.map((name) => {
      const { stride, reuse = [] } = each.loops.find(({ loop }) => loop === name) ?? {};
      return markup`${stride?.toLocaleString("en")} ${reuse.map((kind, index) => markup` <span class="note kind">${kind}${index + 1 < reuse.length && ","}</span>`)}`;
    }),
  ]);
  return rows.length > 0 && table("Strides and reuse", ["Stride in bytes, and reuse", ...loops], rows);
}
