/** The costs of some decisions as a table of bars. Tiers are not comparable, so each has its own scale. */
import type { Candidate } from "../explanation.js";
import { isTie } from "../phrases.js";
import { clipped, markup, type Markup } from "./markup.js";

const MOST_TERMS = 40;

export interface Column {
  readonly role: string;
  readonly title: string;
  readonly candidate: Candidate;
}

const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A billion is G, since B would read as bytes. */
function brief(cost: number): string {
  return Math.abs(cost) < 1e15 ? COMPACT.format(cost).replace("B", "G") : cost.toExponential(1).replace("+", "");
}

/** `meanings` has the doc comment of each term's weight. */
export function drawCosts(columns: readonly Column[], meanings: ReadonlyMap<string, string>): Markup {
  const terms = columns.flatMap(({ candidate }) => candidate.terms).sort((a, b) => a.tier - b.tier || b.cost - a.cost);
  if (terms.length === 0) return markup`<p class="note">The rules charge nothing.</p>`;
  const tiers = [...new Set(terms.map(({ tier }) => tier))].slice(0, MOST_TERMS).map((tier) => {
    const names = [...new Set(terms.filter((term) => term.tier === tier).map(({ term }) => term))];
    const totals = columns.map(({ candidate }) => candidate.tiers.find((each) => each.tier === tier)?.cost ?? 0);
    const scale = Math.max(...totals.map(Math.abs), Math.abs(terms.find((term) => term.tier === tier)?.cost ?? 0));
    const cell = (cost: number, title: string): Markup => {
      const width = cost > 0 ? Math.max(0.5, (100 * cost) / scale) : 0;
      return markup`<div class="cost" title="${title}"><data value="${cost}">${brief(cost)}</data><div class="bar" style="width:${width.toFixed(1)}%"></div></div>`;
    };
    const rows = names.slice(0, MOST_TERMS).map((name) => {
      const badges = columns
        .filter(({ candidate }) => candidate.violations.length === 0 && candidate.difference?.term === name)
        .map(
          ({ role, title, candidate }) =>
            markup` <span class="badge ${role}">${isTie(candidate) ? "breaks the tie with" : "decides against"} ${title.toLowerCase()}</span>`,
        );
      const cells = columns.map(({ role, candidate }) => {
        const { cost = 0, amount = 0, weight } = candidate.terms.find(({ term }) => term === name) ?? {};
        const title =
          weight === undefined ? "not charged" : `${amount.toLocaleString("en")} × ${weight.toLocaleString("en")}`;
        return markup`<td class="${role}">${cell(cost, title)}</td>`;
      });
      const meaning = meanings.get(name);
      const note = meaning
        ? markup`<tr class="meaning"><td colspan="${columns.length + 1}">${clipped(meaning, 300)}</td></tr>`
        : undefined;
      return markup`<tr${badges.length > 0 && markup` class="decides"`}><th scope="row">${clipped(name, 120)}${badges}</th>${cells}</tr>${note}`;
    });
    const cut = names.length > rows.length && `, of which ${rows.length} terms follow`;
    const sums = columns.map(
      ({ role }, index) => markup`<td class="${role}">${cell(totals[index], totals[index].toLocaleString("en"))}</td>`,
    );
    return markup`<tbody><tr class="sum"><th scope="row">Tier ${tier}${cut}</th>${sums}</tr>${rows}</tbody>`;
  });
  const heads = columns.map(
    ({ role, title, candidate }) =>
      markup`<th scope="col" class="${role}">${title}<code>${clipped(candidate.label, 80)}</code>${candidate.steps.length > 0 && markup`<small>with ${clipped(candidate.steps.join(", "), 80)}</small>`}</th>`,
  );
  return markup`<p class="note">Less is better, and the first tier that differs decides. Each tier is drawn to its own scale. A cost is a number of the term's units times its weight.</p>
<table class="costs"><thead><tr><th scope="col">Term</th>${heads}</tr></thead>${tiers}</table>`;
}
