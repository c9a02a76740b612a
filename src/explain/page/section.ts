/** All that the page says of one nest. */
import { WorkLimitError } from "../../datalog/work.js";
import { statementId } from "../../facts/entities.js";
import type { Op } from "../../ir/ir.js";
import { sourceLoopOf, type NestHistory } from "../../passes/history.js";
import { ORDER, placementsOf } from "../../passes/decision.js";
import { catalogOf } from "../../passes/rules/catalog.js";
import type { Decision } from "../../select/decide.js";
import type { Source } from "../../source.js";
import { Alternatives } from "../alternatives.js";
import { demandsOf } from "../demands.js";
import type { Candidate, Explanation } from "../explanation.js";
import { isSame, isTie, scopeNotes, tieNotes } from "../phrases.js";
import { timeLine } from "../time.js";
import { _, View } from "../view.js";
import { drawCode } from "./code.js";
import { commandOf, type CommandLine } from "./commands.js";
import { drawCosts, type Column } from "./costs.js";
import { code, dependenceTable, findings, remarks, sentence, strideTable, verdictOn } from "./facts.js";
import { clipped, markup, type Content, type Markup } from "./markup.js";
import { Pictures } from "./pictures.js";
import type { Claim, Proofs } from "./proofs.js";

export interface Explained {
  readonly history: NestHistory;
  readonly explanation: Explanation;
}

export interface Setting {
  readonly source: Source;
  readonly whyNot?: readonly string[];
  /** The ops that passes have put in the place of nests. */
  readonly generated: ReadonlySet<Op>;
  readonly proofs: Proofs;
  readonly commandLine: CommandLine;
}

/** A decision that is drawn and proved. */
interface Side {
  readonly role: string;
  readonly label: string;
  readonly view: View;
}

export function sectionOf(
  { history, explanation }: Explained,
  { source, whyNot, generated, proofs, commandLine }: Setting,
): Markup {
  const view = View.of(history, source);
  const sides: Side[] = [
    { role: "source", label: "Source", view: view.asWritten(source) },
    ...(history.rewritten ? [{ role: "chosen", label: "Chosen", view }] : []),
    ...rivalOf(explanation, view, { source, whyNot }),
  ];
  const drawn = sides.filter((side) => undrawn(side) === undefined);
  const orderings = drawn.map((side) => ({
    ...side,
    placements: placementsOf(history.model().nest, side.view.decision),
  }));
  const picture = (draw: (pictures: Pictures) => Content): Content => [
    sides.map(undrawn),
    drawn.length > 0 && withinLimit(() => draw(new Pictures(view.model, source, orderings))),
  ];
  const columns = columnsOf(explanation);
  const meanings = (): Map<string, string> =>
    new Map(catalogOf(view.model.module).weights.map(({ name, doc }) => [name, doc]));
  const query = commandOf(commandLine, "query", ["--at", String(explanation.line), "--proof"], ["GOAL"]);
  return markup`${headline(explanation)}
<h3>Code</h3>${drawCode(history, source, generated.has(sourceLoopOf(history)))}
${columns.length > 0 && markup`<h3>Costs</h3>${drawCosts(columns, meanings())}`}
<h3>Iterations and dependences</h3>${picture((pictures) => pictures.iterationSpace())}${dependenceTable(explanation)}
<h3>Cache lines</h3>${picture((pictures) => pictures.cacheLines())}${strideTable(explanation)}
<h3>Proofs</h3>${withinLimit(() => proofsOf(explanation, view, sides, proofs))}
<p class="note">To prove any other row, run ${query}</p>`;
}

/** A picture shows plain loops over the iterations of the nest that was judged. For any other side, a note. */
function undrawn({ role, label, view: { history, model, decision } }: Side): Markup | undefined {
  const note = (why: string): Markup =>
    markup`<p class="note">The ${label.toLowerCase()} order is not drawn, since ${why}.</p>`;
  if (model === history.variant?.source) return note("enabling steps have changed its iterations");
  if (decision.chosen_plan?.length) return note("it runs in tiles");
  const later = role === "chosen" ? (history.afterwards ?? []) : [];
  return later.length > 0 ? note(`later steps change it: ${later.join(", ")}`) : undefined;
}

function withinLimit(draw: () => Content): Content {
  try {
    return draw();
  } catch (error) {
    if (!(error instanceof WorkLimitError)) throw error;
    return markup`<p class="note">This is past the work limit of the rules.</p>`;
  }
}

/** The order that the user asks about, or a cheaper one that is illegal, or the next best to one that stayed. */
function rivalOf(explanation: Explanation, view: View, { source, whyNot }: Pick<Setting, "source" | "whyNot">): Side[] {
  const side = (role: string, label: string, decision: Decision | undefined): Side[] =>
    decision ? [{ role, label, view: view.under(decision) }] : [];
  const demands = explanation.whyNot && whyNot && demandsOf(view.model.nest, whyNot, source);
  if (demands) return side("asked", "Asked", new Alternatives(view).completed(demands));
  if (explanation.blocked) return side("illegal", "Illegal", new Alternatives(view).unconstrained());
  if (!explanation.runnerUp || explanation.status === "changed") return [];
  const depths = view.model.nest.statements.map(({ loops }) => loops.length);
  return side("runner-up", "Runner-up", new Alternatives(view).runnerUp(depths.indexOf(Math.max(...depths))));
}

function columnsOf({ status, source, chosen, runnerUp, blocked, whyNot }: Explanation): Column[] {
  const column = (role: string, title: string, candidate: Candidate | undefined): Column[] =>
    candidate ? [{ role, title, candidate }] : [];
  const repeats = [source, whyNot].some((other) => other && runnerUp && isSame(other, runnerUp));
  return [
    ...column("source", "Source", source),
    ...column("chosen", "Chosen", status === "changed" ? chosen : undefined),
    ...column("runner-up", "Runner-up", repeats ? undefined : runnerUp),
    ...(whyNot?.orders.length ? column("asked", "Asked", whyNot) : column("illegal", "Illegal", blocked)),
  ];
}

export function ordersIn({ status, loops, order, source, chosen }: Explanation): Markup {
  const before = markup`<span class="source">${code(source?.label ?? loops.join(", "))}</span>`;
  return status === "changed"
    ? markup`${before} &rarr; <span class="chosen">${code(chosen?.label ?? order.join(", "))}</span>`
    : before;
}

function headline(explanation: Explanation): Markup {
  const { reason, hindrances, whyNot, blocked, chosen, source } = explanation;
  const rival = whyNot
    ? markup`<p>Why not ${code(whyNot.edit?.text ?? whyNot.label)}? It ${verdictOn(whyNot, chosen)}.</p>${findings(whyNot.violations, "illegal")}`
    : blocked &&
      markup`<p>${code(blocked.label)} would ${isTie(blocked) ? "win a tie" : "cost less"}, but is illegal.</p>${findings(blocked.violations, "illegal")}`;
  const ties = tieNotes(explanation).map((tie) => markup`<p>${sentence(tie)}</p>`);
  const notes = [sentence(timeLine(explanation)), ...scopeNotes(explanation)].map(
    (note) => markup`<p class="note">${note}</p>`,
  );
  return markup`<p class="orders">${ordersIn(explanation)}</p><p>${sentence(reason)}</p>${ties}${notes}
${findings([...hindrances, ...(source?.violations ?? [])], "skipped")}${rival}${remarks(explanation)}`;
}

function proofsOf(explanation: Explanation, view: View, sides: readonly Side[], proofs: Proofs): Content {
  const claims = (of: View, relation: string, columns: number): Claim[] =>
    of.match(relation, ...Array.from({ length: columns }, () => _)).map((row) => ({ relation, row }));
  const columns = columnsOf(explanation);
  const terms = columns.flatMap(({ candidate }) => candidate.terms).sort((a, b) => a.tier - b.tier || b.cost - a.cost);
  const rank = ({ row }: Claim): number => terms.findIndex(({ term }) => term === row[0]);
  const judged = columns.length > 0 ? sides : [];
  const hindrances =
    explanation.hindrances.length > 0 ? [...claims(view, ORDER.refusal, 2), ...claims(view, "obstacle", 2)] : [];
  const groups = [
    proofs.group("What stands in the way", view, hindrances),
    ...judged.map((side) =>
      proofs.group(`${side.label} order: what it violates`, side.view, claims(side.view, ORDER.violation, 2)),
    ),
    ...judged.map((side) =>
      proofs.group(
        `${side.label} order: what it is charged`,
        side.view,
        claims(side.view, ORDER.charge, 3).sort((a, b) => rank(a) - rank(b)),
      ),
    ),
    proofs.group("Dependences", view, claims(view, "dependence", 4)),
    proofs.group("Parallel loops", view, claims(view, "parallel", 1)),
  ];
  const note = groups.some(Boolean)
    ? "Each claim unfolds into the conditions of the rule that gave it."
    : "The rules claim nothing of this nest.";
  const statements = explanation.statements.map(({ line }, position) => `${statementId(position)} is at line ${line}`);
  const key =
    groups.some(Boolean) &&
    statements.length > 0 &&
    ` ${explanation.variant ? "After the steps, statement" : "Statement"} ${clipped(statements.join(", "), 600)}.`;
  return markup`<p class="note">${note}${key}</p>${groups}`;
}
