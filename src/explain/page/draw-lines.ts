/** Cache lines as SVG: one box a line, with the bytes that were used filled in. */
import { plural } from "../phrases.js";
import type { Footprint, Line } from "./lines.js";
import { clipped, markup, type Markup } from "./markup.js";

const [WIDTH, HEIGHT, GAP] = [40, 10, 4];
const COLUMNS = 8;
const MOST_LINES = 96;
const MOST_BUFFERS = 8;

export function drawFootprints(
  footprints: readonly Footprint[],
  lineBytes: bigint,
  nameOf: (buffer: number) => string,
): Markup {
  const total = footprints.reduce((sum, { lines = [] }) => sum + lines.length, 0);
  const partly = footprints.some(({ lines }) => !lines);
  const rows = footprints.slice(0, MOST_BUFFERS).map(({ buffer, lines }) => {
    const name = markup`<code>${clipped(nameOf(buffer), 40)}</code>`;
    if (!lines) return markup`<p class="note">${name} is at addresses that the text does not give.</p>`;
    const bytes = lines.flatMap(({ used }) => used).reduce((sum, [start, end]) => sum + end - start, 0n);
    const share = Math.round((100 * Number(bytes)) / (lines.length * Number(lineBytes)));
    const cut = lines.length > MOST_LINES ? `; the first ${MOST_LINES} are drawn` : "";
    const summary = `${plural(lines.length, "line")}, ${share}% used${cut}`;
    return markup`<p class="note">${name} ${summary}</p>${drawLines(lines.slice(0, MOST_LINES), lineBytes, summary)}`;
  });
  const rest = footprints.length - rows.length;
  return markup`<p class="total">${partly && "at least "}${plural(total, "line")}</p>${rows}
${rest > 0 && markup`<p class="note">And ${plural(rest, "more buffer")}.</p>`}`;
}

function drawLines(lines: readonly Line[], lineBytes: bigint, summary: string): Markup {
  const corner = (place: number): [number, number] => [
    1 + (place % COLUMNS) * (WIDTH + GAP),
    1 + Math.floor(place / COLUMNS) * (HEIGHT + GAP),
  ];
  const scaled = (bytes: bigint): number => Math.round((10 * WIDTH * Number(bytes)) / Number(lineBytes)) / 10;
  const box = (x: number, y: number, width: number): string => `M${x} ${y}h${width}v${HEIGHT}h-${width}z`;
  const boxes = lines.map((_, place) => box(...corner(place), WIDTH));
  const filled = lines.flatMap(({ used }, place) => {
    const [x, y] = corner(place);
    return used.map(([start, end]) => box(x + scaled(start), y, Math.max(1, scaled(end - start))));
  });
  const joints = lines.flatMap(({ index }, place) => {
    const [x, y] = corner(place);
    return lines[place + 1]?.index === index + 1n ? [`M${x + WIDTH} ${y + HEIGHT / 2}h${GAP}`] : [];
  });
  const [width, height] = [COLUMNS * (WIDTH + GAP) + 2, Math.ceil(lines.length / COLUMNS) * (HEIGHT + GAP)];
  return markup`<svg class="lines" width="${width}" viewBox="0 0 ${width} ${height}" role="img" aria-label="${summary}">
<path class="line" d="${boxes}"/><path class="used" d="${filled}"/><path class="joint" d="${joints}"/></svg>`;
}
