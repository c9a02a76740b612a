/** Proofs as nested disclosures. A claim is opened once, and linked to from wherever else it is used. */
import { outline, type Outline } from "../../datalog/outline.js";
import type { Program, Rule } from "../../datalog/program.js";
import { prove } from "../../datalog/prove.js";
import { renderRule } from "../../datalog/render.js";
import type { Tuple } from "../../datalog/values.js";
import { lineOf } from "../../source.js";
import type { Names } from "../../passes/names.js";
import { placeOf, shortPath } from "../places.js";
import { plural } from "../phrases.js";
import type { View } from "../view.js";
import { clipped, markup, type Content, type Markup } from "./markup.js";

const MOST_CLAIMS = 24;
const LIMITS = { depth: 40, members: 16 };

export interface Claim {
  readonly relation: string;
  readonly row: Tuple;
}

const NOTES: Partial<Record<Outline["kind"], string>> = {
  input: "from the source",
  choice: "decided",
  absent: "no such row",
  failed: "fails",
  replaced: "replaced",
};

/** Writes the proofs of one page, and remembers the rules that they cite. */
export class Proofs {
  private readonly cited = new Map<Rule, string>();
  private readonly rulesByPlace = new Map<string, Rule | undefined>();
  private anchors = 0;

  /** `steps` bounds each group of claims. */
  constructor(private readonly steps: number) {}

  group(title: Content, view: View, claims: readonly Claim[]): Content {
    if (claims.length === 0) return undefined;
    const proofs = claims.slice(0, MOST_CLAIMS).map(({ relation, row }) => prove(view.database, relation, row));
    const roots = outline(proofs, { ...LIMITS, steps: this.steps });
    const steps = [...roots];
    for (const step of steps) steps.push(...step.children);
    const reused = new Set(steps.filter(({ repeated }) => repeated).map(keyOf));
    const anchors = new Map(
      steps
        .filter((step) => step.children.length > 0 && reused.has(keyOf(step)))
        .map((step) => [keyOf(step), `step-${this.anchors++}`]),
    );
    const item = (step: Outline): Markup => {
      const anchor = anchors.get(keyOf(step));
      const note = NOTES[step.kind];
      const label = markup`<code>${inNames(step.text, view.names)}</code>${note && markup` <small>${note}</small>`}`;
      const rule = this.citation(step, view.database.program);
      if (step.repeated && anchor)
        return markup`<li class="leaf">${label} <small><a href="#${anchor}">see its proof</a></small></li>`;
      const more = step.omitted > 0 && markup` <small>${plural(step.omitted, "step")} left out</small>`;
      if (step.children.length === 0) return markup`<li class="leaf">${label}${rule}${more}</li>`;
      return markup`<li><details${anchor && markup` id="${anchor}"`}><summary>${label}</summary><ul>${rule && markup`<li class="leaf">${rule}</li>`}${step.children.map(item)}${more && markup`<li class="leaf">${more}</li>`}</ul></details></li>`;
    };
    const rest = claims.length - roots.length;
    return markup`<details class="view"><summary>${title}</summary><ul class="proof">${roots.map(item)}${rest > 0 && markup`<li class="leaf"><small>and ${rest} more</small></li>`}</ul></details>\n`;
  }

  /** The rules that the groups so far have cited. */
  appendix(): Content {
    if (this.cited.size === 0) return undefined;
    const entries = [...this.cited]
      .sort(
        ([{ position: a }], [{ position: b }]) =>
          a.source.name.localeCompare(b.source.name, "en") || a.offset - b.offset,
      )
      .map(
        ([rule, anchor]) =>
          markup`<dt id="${anchor}">${placeOf(rule.position)}</dt><dd>${rule.doc && markup`<p class="note">${clipped(rule.doc, 600)}</p>`}<code>${clipped(renderRule(rule), 2000)}</code></dd>\n`,
      );
    return markup`<details class="card"><summary><h2>Rules that the proofs cite</h2></summary><dl>${entries}</dl></details>`;
  }

  /** A failed condition stands on some line within its rule. */
  private citation({ file, line, text, kind }: Outline, { rules }: Program): Markup | undefined {
    if (file === undefined || line === undefined) return undefined;
    const head = kind === "failed" ? "" : text.slice(0, text.indexOf("(") + 1);
    const key = `${file}:${line}:${head}`;
    if (!this.rulesByPlace.has(key)) {
      const above = rules.filter(({ position }) => position.source.name === file && lineOf(position) <= line);
      this.rulesByPlace.set(
        key,
        above.findLast((rule) => renderRule(rule).startsWith(head)),
      );
    }
    const rule = this.rulesByPlace.get(key);
    const place = `${shortPath(file)}:${line}`;
    if (!rule || rule.body.length === 0) return markup` <small>${place}</small>`;
    if (!this.cited.has(rule)) this.cited.set(rule, `rule-${this.cited.size}`);
    return markup` <small>by <a href="#${this.cited.get(rule)}">${place}</a></small>`;
  }
}

function keyOf({ kind, text }: Outline): string {
  return `${kind} ${text}`;
}

/** These hold the user's own names, which may look like ids. */
const NAMING = /\b(?:loop_name|buffer_name|loop_function)\([^)]*\)/;
/** An id, or a symbol that is built of ids. A statement's own id stays, and the page has a key to it. */
const IDS = new RegExp(`(${NAMING.source}|"(?:S\\d+[. ]|[AM]\\d+\\b)[^"]*")`);

/** Loops, accesses, buffers and plans as the source names them. */
function inNames(text: string, names: Names): Content {
  return clipped(text, 400)
    .split(IDS)
    .map((piece, index) => {
      const id = piece.slice(1, -1);
      const name = index % 2 === 1 && piece.startsWith('"') ? names.inText(id) : id;
      return name !== id ? markup`<var title="${id}">${clipped(name, 60)}</var>` : piece;
    });
}
