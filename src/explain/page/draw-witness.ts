/** The two iterations of a broken dependence, as the source runs them and as an illegal order would. */
import type { AccessName, DependenceReport, Witness } from "../explanation.js";
import { valuesOf, VERBS } from "../phrases.js";
import { clipped, markup, type Markup } from "./markup.js";

/** It needs no window on the iterations, so it shows a dependence of any length, in any loop, and across a cut. */
export function drawWitness({ from, to, kind }: DependenceReport, { first, second, element }: Witness): Markup {
  const box = (point: Witness["first"], { effect, text, line }: AccessName): Markup =>
    markup`<div class="instance"><code>${clipped(valuesOf(point), 120)}</code><small>${VERBS[effect]} ${clipped(element ?? text, 120)} at line&nbsp;${line}</small></div>`;
  const arrow = (style: string, path: string, label: string): Markup =>
    markup`<svg width="44" height="12" role="img" aria-label="${label}"><path class="arrow ${style}${element ? "" : " unsure"}" d="${path}"/></svg>`;
  const [earlier, later] = [box(first, from), box(second, to)];
  return markup`<div class="witness">
<small class="when">The source runs</small>${earlier}${arrow(kind === "flow" ? "flow" : "reuse", "M2 6H42", "must come before")}${later}
<small class="when">This order would run</small>${later}${arrow("reversed", "M42 6H2", "must come after")}${earlier}</div>`;
}
