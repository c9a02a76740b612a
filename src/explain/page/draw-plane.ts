/** A plane of the iteration space as SVG: points numbered in the order in which they run, and arrows between them. */
import type { Placement } from "../../region/nest.js";
import { plural } from "../phrases.js";
import { clipped, markup, type Markup } from "./markup.js";
import { runOrder, type Arrow, type Instance, type Plane } from "./planes.js";

const CELL = 46;
const RADIUS = 11;
const [LEFT, TOP] = [54, 40];

export interface PlaneLabels {
  readonly rows: string;
  readonly columns: string;
  readonly buffer: (access: number) => string;
}

const cellOf = ({ row, column }: Instance): string => `${row} ${column}`;
const centreOf = (row: number, column: number): [number, number] => [
  LEFT + (column + 0.5) * CELL,
  TOP + (row + 0.5) * CELL,
];

export function drawPlane(plane: Plane, placements: readonly Placement[], labels: PlaneLabels): Markup {
  const compare = runOrder(placements);
  const points = [
    ...new Map(plane.instances.toSorted(compare).map((instance) => [cellOf(instance), instance])).values(),
  ];
  const bundles = new Map<string, Arrow[]>();
  for (const arrow of plane.arrows) {
    const key = `${cellOf(arrow.from)} ${cellOf(arrow.to)}`;
    bundles.set(key, [...(bundles.get(key) ?? []), arrow]);
  }
  const arrows = [...bundles.values()].map((bundle) => ({
    bundle,
    reversed: bundle.some(({ from, to }) => compare(from, to) > 0),
  }));
  const broken = arrows.filter(({ reversed }) => reversed).length;
  const verdict =
    arrows.length === 0
      ? "No dependence joins two of these points."
      : broken === 0
        ? "Every arrow runs from an earlier point to a later one."
        : `${plural(broken, "arrow")} of ${arrows.length} would run backward.`;
  const [width, height] = [LEFT + plane.columns.values.length * CELL + 8, TOP + plane.rows.values.length * CELL + 8];
  const taken = new Set(points.map(cellOf));
  const outside = plane.rows.values.flatMap((_, row) =>
    plane.columns.values.flatMap((_, column) => (taken.has(`${row} ${column}`) ? [] : [centreOf(row, column)])),
  );
  const description = `${plural(points.length, "iteration")}, with ${labels.rows} down and ${labels.columns} across. ${verdict}`;
  return markup`<svg class="plane" width="${width}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${description}">
${axes(plane, labels)}
${outside.map(([x, y]) => markup`<circle class="outside" cx="${x}" cy="${y}" r="1.5"/>`)}
${points.map(({ row, column }, rank) => {
  const [x, y] = centreOf(row, column);
  const shade = (0.06 + (0.5 * rank) / points.length).toFixed(2);
  return markup`<g class="point"><circle cx="${x}" cy="${y}" r="${RADIUS}" fill-opacity="${shade}"/><text x="${x}" y="${y + 4}">${rank + 1}</text></g>`;
})}
${arrows.map(({ bundle, reversed }) => drawArrow(bundle, reversed, labels))}
</svg><p class="${broken > 0 ? "note bad" : "note"}">${verdict}</p>`;
}

function axes({ rows, columns }: Plane, labels: PlaneLabels): Markup {
  const tick = (value: bigint): string => (String(value).length > 6 ? `…${String(value).slice(-4)}` : String(value));
  const middle = TOP + (rows.values.length * CELL) / 2;
  return markup`<text class="axis" x="${LEFT + (columns.values.length * CELL) / 2}" y="14">${clipped(labels.columns, 16)}</text>
<text class="axis" transform="translate(13 ${middle}) rotate(${labels.rows.length > 2 ? -90 : 0})">${clipped(labels.rows, 16)}</text>
${columns.values.map((value, column) => markup`<text class="tick" x="${centreOf(0, column)[0]}" y="${TOP - 5}">${tick(value)}</text>`)}
${rows.values.map((value, row) => markup`<text class="tick" x="${LEFT - 15}" y="${centreOf(row, 0)[1] + 4}">${tick(value)}</text>`)}`;
}

/** All the dependences from one point to another are one arrow. A long one bends, to pass the points between. */
function drawArrow(bundle: readonly Arrow[], reversed: boolean, labels: PlaneLabels): Markup {
  const [{ from, to }] = bundle;
  const [[x0, y0], [x1, y1]] = [centreOf(from.row, from.column), centreOf(to.row, to.column)];
  const length = Math.hypot(x1 - x0, y1 - y0);
  const bend = length > 1.5 * CELL ? 30 / length : 0;
  const [cx, cy] = [(x0 + x1) / 2 + (y1 - y0) * bend, (y0 + y1) / 2 - (x1 - x0) * bend];
  const short = (x: number, y: number): string => {
    const share = (RADIUS + 2) / Math.hypot(cx - x, cy - y);
    return `${Math.round(x + (cx - x) * share)} ${Math.round(y + (cy - y) * share)}`;
  };
  const style = reversed ? "reversed" : bundle.some(({ kind }) => kind === "flow") ? "flow" : "reuse";
  const unsure = bundle.some(({ certain }) => certain) ? "" : " unsure";
  const title = [...new Set(bundle.map(({ kind, access }) => `${kind} on ${clipped(labels.buffer(access), 24)}`))].join(
    ", ",
  );
  return markup`<path class="arrow ${style}${unsure}" d="M${short(x0, y0)}Q${Math.round(cx)} ${Math.round(cy)} ${short(x1, y1)}"><title>${title}</title></path>`;
}

/** Stands once in a page. */
export const ARROWHEADS = markup`<svg class="defs" aria-hidden="true"><defs>${["flow", "reuse", "reversed"].map(
  (style) =>
    markup`<marker id="head-${style}" class="${style}" viewBox="0 0 8 8" refX="7" refY="4" markerWidth="7" markerHeight="7" markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0L8 4L0 8z"/></marker>`,
)}</defs></svg>`;

export const ARROW_KEY = markup`<ul class="key">${[
  ["flow", "a value flows"],
  ["reuse", "memory is overwritten"],
  ["reuse unsure", "assumed"],
  ["reversed", "reversed"],
].map(
  ([style, meaning]) =>
    markup`<li><svg width="28" height="10" aria-hidden="true"><path class="arrow ${style}" d="M1 5H26"/></svg>${meaning}</li>`,
)}</ul>`;
