/** Speedups as an SVG dot plot: a row for each kernel, a mark for each column, and a logarithmic axis. */
import { covers, meanSpeedup, speedupOf } from "./table.js";

const [WIDTH, LEFT, RIGHT, ROW, LEGEND_COLUMNS] = [860, 170, 830, 22, 3];

/** Okabe and Ito's colours, which colour-blind readers can tell apart, each with a shape of its own. */
const MARKS = [
  ["#2b8fd6", "M-5 0a5 5 0 1 0 10 0a5 5 0 1 0-10 0z"],
  ["#e69f00", "M-4-4h8v8h-8z"],
  ["#009e73", "M0-5.5l5.5 10h-11z"],
  ["#cc79a7", "M0-6l6 6l-6 6l-6-6z"],
  ["#d55e00", "M0 5.5l5.5-10h-11z"],
  ["#7d5bd0", "M5 0l-10 5.5v-11z"],
  ["#8a8f98", "M-2-5h4v3h3v4h-3v3h-4v-3h-3v-4h3z"],
];

// The chart paints its own ground, so that it stays readable where the page's theme is not the system's.
const STYLE = `
  text { font: 12px sans-serif; fill: #1f2328 } .strong { font-weight: bold }
  .ground { fill: #ffffff } .band { fill: #f3f5f7 } .grid { stroke: #d0d7de } .one { stroke: #59636e }
  @media (prefers-color-scheme: dark) {
    text { fill: #e6edf3 } .ground { fill: #0d1117 } .band { fill: #171c24 } .grid { stroke: #30363d } .one { stroke: #9198a1 }
  }`;

const escaped = (words) => words.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);

function text(x, y, words, anchor = "start", style = "") {
  return `<text x="${x}" y="${y + 4}" text-anchor="${anchor}" class="${style}">${escaped(words)}</text>`;
}

function mark(series, x, y, hollow) {
  const [colour, shape] = MARKS[series % MARKS.length];
  const paint = hollow ? `fill="none" stroke="${colour}" stroke-width="1.5"` : `fill="${colour}"`;
  return `<path transform="translate(${x} ${y})" d="${shape}" ${paint}/>`;
}

export function chartOf(suite, columns, rows) {
  const series = columns.slice(1);
  const lines = [
    ...rows.map((row) => ({
      name: row.name,
      points: series.map((_, i) => row.cells[i + 1] && { ...row.cells[i + 1], speedup: speedupOf(row, i + 1) }),
    })),
    {
      name: "Geometric mean",
      style: "strong",
      points: series.map((_, i) => covers(rows, i + 1) && { speedup: meanSpeedup(rows, i + 1) }),
    },
  ];
  const powers = lines.flatMap(({ points }) => points.filter(Boolean).map(({ speedup }) => Math.log2(speedup)));
  const [least, most] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
  const xOf = (speedup) => +(LEFT + ((Math.log2(speedup) - least) / (most - least)) * (RIGHT - LEFT)).toFixed(1);
  const top = 62 + 20 * Math.ceil(series.length / LEGEND_COLUMNS);
  const bottom = top + ROW * lines.length;
  const title = `${suite}: speedup over the untransformed kernel`;

  const legend = series.flatMap((column, i) => {
    const [x, y] = [LEFT + 6 + 220 * (i % LEGEND_COLUMNS), 46 + 20 * Math.floor(i / LEGEND_COLUMNS)];
    return [mark(i, x, y), text(x + 12, y, column.title)];
  });
  const bands = lines.flatMap((_, row) =>
    row % 2 ? [] : `<rect class="band" x="8" y="${top + ROW * row}" width="${WIDTH - 16}" height="${ROW}"/>`,
  );
  const axis = Array.from({ length: most - least + 1 }, (_, step) => 2 ** (least + step)).flatMap((speedup) => [
    `<path class="${speedup === 1 ? "one" : "grid"}" d="M${xOf(speedup)} ${top}V${bottom}"/>`,
    ...[top - 10, bottom + 12].map((y) =>
      text(xOf(speedup), y, `${speedup < 1 ? `1/${1 / speedup}` : speedup}×`, "middle"),
    ),
  ]);
  const marks = lines.flatMap(({ name, style, points }, row) => {
    const y = top + ROW * (row + 0.5);
    // Marks are staggered, so that equal ones do not hide each other.
    const shift = (i) => +((10 * (i - (series.length - 1) / 2)) / series.length).toFixed(1);
    const drawn = points.flatMap((point, i) => (point ? mark(i, xOf(point.speedup), y + shift(i), point.differs) : []));
    return [text(LEFT - 10, y, name, "end", style), ...drawn.reverse()];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${bottom + 50}" viewBox="0 0 ${WIDTH} ${bottom + 50}" role="img">`,
    `<title>${title}</title><style>${STYLE}\n</style>`,
    `<rect class="ground" width="${WIDTH}" height="${bottom + 50}"/>`,
    text(LEFT, 20, title, "start", "strong"),
    ...[legend, bands, axis, marks].flat(),
    text(LEFT, bottom + 34, "Further right is faster. A hollow mark gave other results."),
    "</svg>\n",
  ].join("\n");
}
