/** Chooses what is worth drawing of a nest, and sets the orders side by side. */
import { statementId } from "../../facts/entities.js";
import { lineOfOp } from "../../facts/nest.js";
import type { NestModel } from "../../passes/analysis.js";
import { loopNames } from "../../passes/report.js";
import type { Loop, Placement } from "../../region/nest.js";
import type { Source } from "../../source.js";
import { plural } from "../phrases.js";
import { Domain, rowsOf, sizesIn, valueAt } from "./domain.js";
import { drawFootprints } from "./draw-lines.js";
import { ARROW_KEY, drawPlane } from "./draw-plane.js";
import { footprintsOf, runsOf } from "./lines.js";
import { clipped, markup, type Content, type Markup } from "./markup.js";
import { planeOf, runOrder, type Plane } from "./planes.js";

const MOST_STATEMENTS = 3;
const MOST_PLANES = 3;
/** Of a statement's pairs of loops, only so many are sampled. */
const MOST_PAIRS = 6;

export interface Ordering {
  /** A class of the style sheet. */
  readonly role: string;
  readonly label: string;
  readonly placements: readonly Placement[];
}

interface Subject {
  readonly position: number;
  readonly domain: Domain;
}

export class Pictures {
  private readonly names: ReadonlyMap<Loop, string>;
  private readonly subjects: readonly Subject[];

  constructor(
    private readonly model: NestModel,
    private readonly source: Source,
    private readonly orderings: readonly Ordering[],
  ) {
    this.names = loopNames(model.nest, source);
    const runs = (position: number): number =>
      Number(rowsOf(model.database, "executions", [statementId(position), undefined]).at(0)?.[1] ?? 0);
    const ranked = model.nest.statements
      .map(({ loops }, position) => ({ position, moved: this.swaps(position, loops), runs: runs(position) }))
      .filter(({ position }) => model.accesses.some(({ statement }) => statement === position))
      .sort((a, b) => Number(b.moved) - Number(a.moved) || b.runs - a.runs);
    this.subjects = ranked.slice(0, MOST_STATEMENTS).flatMap(({ position }) => {
      const domain = Domain.of(model, position);
      return domain ? [{ position, domain }] : [];
    });
  }

  iterationSpace(): Content {
    const found = this.subjects.flatMap((subject) => {
      const { loops } = subject.domain.statement;
      const pairs = loops.flatMap((inner, depth) => loops.slice(0, depth).map((outer) => [outer, inner])).reverse();
      const swapped = (pair: readonly Loop[]): number => Number(this.swaps(subject.position, pair));
      const tried = pairs.sort((a, b) => swapped(b) - swapped(a)).slice(0, MOST_PAIRS);
      return tried.flatMap(([outer, inner]) => {
        const plane = planeOf(this.model, subject.domain, outer, inner);
        if (!plane) return [];
        const points = plane.instances.filter(({ statement }) => statement === subject.position).length;
        const shaped = points < plane.rows.values.length * plane.columns.values.length;
        const merits = [this.reverses(plane), swapped([outer, inner]) > 0, plane.arrows.length > 0, shaped];
        const interest = merits.reduce((sum, merit) => 2 * sum + Number(merit), 0);
        return [{ subject, plane, interest }];
      });
    });
    if (found.length === 0) return undrawn("No statement with two affine loops around it was found to run.");
    const shown = found.sort((a, b) => b.interest - a.interest).slice(0, MOST_PLANES);
    return markup`<p class="note">A window on the space. Each point is an iteration, numbered in the order in which it runs. An arrow joins two that must keep their order.</p>
${ARROW_KEY}${shown.map(({ subject, plane }, index) => this.plane(subject, plane, index === 0))}`;
  }

  cacheLines(): Content {
    const parameter = rowsOf(this.model.database, "parameter", ["line_bytes", undefined]).at(0)?.[1];
    if (parameter === undefined) return undrawn("The rules give no size for a cache line.");
    const lineBytes = BigInt(parameter);
    const nameOf = (buffer: number): string => this.model.buffers[buffer].name ?? "";
    const found = this.subjects.flatMap((subject) => {
      const runs = runsOf(
        subject.domain,
        this.orderings.map(({ placements }) => placements[subject.position].loops),
      );
      const footprints = runs.map((run) => footprintsOf(this.model, subject.domain, run, lineBytes));
      return runs[0].length > 0 && footprints[0].length > 0 ? [{ subject, run: runs[0], footprints }] : [];
    });
    if (found.length === 0) return undrawn("No statement with affine loops and a load or a store was found to run.");
    const views = found.map(({ subject, run, footprints }, index) => {
      const start = subject.domain.statement.loops.map((loop) => `${this.nameOf(loop)} = ${valueAt(run[0], loop)}`);
      const title = `${plural(run.length, "iteration")} from ${start.join(", ")}`;
      return this.view(subject, title, index === 0, (_, order) => drawFootprints(footprints[order], lineBytes, nameOf));
    });
    return markup`<p class="note">Each box is a line of ${lineBytes} bytes, with the bytes that are used filled in. Neighbours in memory are joined.</p>${views}`;
  }

  private plane(subject: Subject, plane: Plane, open: boolean): Markup {
    const labels = {
      rows: this.nameOf(plane.rows.loop),
      columns: this.nameOf(plane.columns.loop),
      buffer: (access: number): string => this.model.accesses[access].buffer?.name ?? "memory",
    };
    const held = subject.domain.statement.loops
      .filter((loop) => plane.held.has(loop.variable))
      .map((loop) => `${this.nameOf(loop)} = ${valueAt(plane.held, loop)}`);
    const title = `${labels.rows} and ${labels.columns}${held.length > 0 ? `, at ${held.join(", ")}` : ""}`;
    return this.view(subject, title, open, ({ placements }) => drawPlane(plane, placements, labels));
  }

  private view(
    { position, domain }: Subject,
    title: string,
    open: boolean,
    draw: (ordering: Ordering, index: number) => Markup,
  ): Markup {
    const { nest, accesses } = this.model;
    const own = accesses.filter(({ statement }) => statement === position);
    const where = nest.statements.length > 1 && `Statement at line ${lineOfOp(this.source, own[0].op)}: `;
    const forms = [
      ...domain.statement.domain.flatMap(({ constraints }) => constraints.map(({ expr }) => expr)),
      ...own.flatMap(({ subscripts = [] }) => subscripts.map(({ form }) => form)),
    ];
    const sizes = sizesIn(nest.space, forms).flatMap((name) => {
      const meaning = nest.space.get(name);
      return meaning.kind === "value" ? [`%${meaning.value.name ?? ""} = ${domain.sizes.get(name) ?? 0n}`] : [];
    });
    const figures = this.orderings.map((ordering, index) => {
      const order = ordering.placements[position].loops.map((loop) => this.nameOf(loop)).join(", ");
      return markup`<figure class="${ordering.role}"><figcaption>${ordering.label} <code>${order}</code></figcaption>${draw(ordering, index)}</figure>`;
    });
    return markup`<details class="view"${open && markup` open`}><summary>${where}${title}</summary>
${sizes.length > 0 && markup`<p class="note">Drawn for <code>${clipped(sizes.join(", "), 200)}</code>.</p>`}<div class="panels">${figures}</div></details>`;
  }

  /** Whether some ordering has these loops of a statement in another order. */
  private swaps(position: number, loops: readonly Loop[]): boolean {
    return this.orderings.some(({ placements }) =>
      placements[position].loops.filter((loop) => loops.includes(loop)).some((loop, depth) => loop !== loops[depth]),
    );
  }

  private reverses({ arrows }: Plane): boolean {
    return this.orderings.some(({ placements }) => arrows.some(({ from, to }) => runOrder(placements)(from, to) > 0));
  }

  private nameOf(loop: Loop): string {
    return clipped(this.names.get(loop) ?? "", 40);
  }
}

function undrawn(reason: string): Markup {
  return markup`<p class="note">There is nothing to draw. ${reason}</p>`;
}
