/** Small scops written briefly, what a scop's relations say by brute force, and what its loops do when they run. */
import { optimize } from "#dist/index.js";
import { bodyExtension, statementBody, parameterNames } from "#dist/languages/openscop/extensions.js";
import { printScops } from "#dist/languages/openscop/print.js";
import { readScops } from "#dist/languages/openscop/read.js";
import { iteratorCount, relationOf } from "#dist/languages/openscop/syntax.js";

export const scopsIn = (text) => readScops({ name: "test.scop", text });

export const fromScop = (text, options = {}) =>
  optimize(text, { language: "openscop", fileName: "test.scop", passes: "", ...options });

/** "0 <= i < N; i = 2*l1", as a matrix. `l1` to `l3` are locals, and `N` and `M` parameters. */
function partOf(text, outputs, inputs) {
  const locals = [...new Set(text.match(/\bl\d\b/g))];
  const names = [...outputs, ...inputs, ...locals, "N", "M"];
  const factorsOf = (form) => {
    const at = (one) => new Function(...names, `return ${form}`)(...names.map((name) => Number(name === one)));
    return [...names.map((name) => at(name) - at()), at()];
  };
  const rows = text.split(";").flatMap((chain) => {
    const words = chain.split(/(<=|<|=)/);
    return words.flatMap((sign, at) => {
      if (at % 2 === 0) return [];
      const gap = factorsOf(`${words[at + 1]} - (${words[at - 1]}) - ${Number(sign === "<")}`);
      return `${Number(sign !== "=")} ${gap.join(" ")}`;
    });
  });
  return [`${rows.length} ${names.length + 2} ${outputs.length} ${inputs.length} ${locals.length} 2`, ...rows].join(
    "\n",
  );
}

/**
 * Each statement has `loops`, as in "i j", a `domain`, a `time`, and a `body` such as "A[i] = B[i - 1][j]". A time is a list
 * of forms, or constraints on `c1` and so on. Parts of a union are joined by "|". A `?` is any subscript.
 */
export function scopOf(...statements) {
  const arrays = [...new Set(statements.flatMap(({ body = "" }) => body.match(/\b[A-L]\b/g) ?? []))];
  const union = (type, text, outputs, inputs = []) => {
    const parts = text.split("|").map((part) => partOf(part, outputs, inputs));
    return [type, ...(parts.length > 1 ? [parts.length] : []), ...parts].join("\n");
  };
  const equations = (forms) => forms.flatMap((form, at) => (form === "?" ? [] : `c${at + 1} = ${form}`)).join(";");
  const outputsIn = (length) => Array.from({ length }, (_, at) => `c${at + 1}`);
  const texts = statements.map(({ loops = "", domain = "", time, body = "f()" }) => {
    const iterators = loops.split(" ").filter(Boolean);
    const scattering = Array.isArray(time) ? equations(time) : time;
    const length = Math.max(0, ...(scattering.match(/(?<=c)\d+/g) ?? []));
    const accesses = [...body.matchAll(/\b([A-L])\b((?:\[[^\]]*\])*)( =)?/g)].map(([, name, subscripts, isWrite]) => {
      const forms = [arrays.indexOf(name) + 1, ...(subscripts.match(/[^[\]]+/g) ?? [])];
      const type = isWrite ? (forms.includes("?") ? "MAY_WRITE" : "WRITE") : "READ";
      return union(type, equations(forms), outputsIn(forms.length), iterators);
    });
    const relations = [
      union("DOMAIN", domain, iterators),
      union("SCATTERING", scattering, outputsIn(length), iterators),
    ];
    return [
      2 + accesses.length,
      ...relations,
      ...accesses,
      1,
      "<body>",
      iterators.length,
      loops,
      `${body};`,
      "</body>",
    ];
  });
  return [
    "<OpenScop>\nC\nCONTEXT\n0 4 0 0 0 2\n1\n<strings>\nN M\n</strings>",
    statements.length,
    ...texts.flat(),
    `<arrays>\n${arrays.length}`,
    ...arrays.map((name, at) => `${at + 1} ${name}`),
    "</arrays>\n</OpenScop>\n",
  ].join("\n");
}

/** A variable that no row bounds yet is tried from minus this to this. */
const REACH = 40;

/** The values of a part's outputs, given its inputs and parameters. */
function solutionsOf({ outputs, inputs, locals, rows }, given, parameters) {
  const matrix = rows.map((row) => row.map(Number));
  const values = [...Array(outputs), ...given.slice(0, inputs), ...Array(locals), ...parameters, 1];
  const found = new Map();
  function rangeOf(column) {
    let [low, high] = [-Infinity, Infinity];
    for (const [kind, ...factors] of matrix) {
      if (factors.some((factor, at) => factor !== 0 && at !== column && values[at] === undefined)) continue;
      const rest = factors.reduce(
        (sum, factor, at) => sum + (at === column || factor === 0 ? 0 : factor * values[at]),
        0,
      );
      const own = factors[column] ?? 0;
      if (own === 0 && (kind === 0 ? rest !== 0 : rest < 0)) return [1, 0];
      if (own > 0 || (own < 0 && kind === 0)) low = Math.max(low, Math.ceil(-rest / own));
      if (own < 0 || (own > 0 && kind === 0)) high = Math.min(high, Math.floor(-rest / own));
    }
    return [low, high];
  }
  function search() {
    const open = [...values.keys()].filter((at) => values[at] === undefined).map((at) => [at, ...rangeOf(at)]);
    if (open.length === 0)
      return rangeOf(-1)[0] === 1 || found.set(`${values.slice(0, outputs)}`, values.slice(0, outputs));
    const cut = open.map(([at, low, high]) => [
      at,
      low > -Infinity ? low : -REACH,
      high < Infinity ? high : REACH,
      high - low,
    ]);
    const [[column, low, high]] = cut.sort(
      (a, b) => Math.min(a[3], 1e6 + a[2] - a[1]) - Math.min(b[3], 1e6 + b[2] - b[1]),
    );
    for (values[column] = low + 0; values[column] <= high; values[column]++) search();
    values[column] = undefined;
  }
  search();
  return [...found.values()];
}

const ofUnion = (relation, given, parameters) =>
  relation
    ? [
        ...new Map(
          relation.parts.flatMap((part) => solutionsOf(part, given, parameters)).map((each) => [`${each}`, each]),
        ).values(),
      ]
    : [[]];

export const allows = ({ context }, parameters) => ofUnion(context, [], parameters).length > 0;

/** Each is a statement's number and its iterators. Equal times go by those. */
export function pointsOf({ statements }, parameters) {
  const runs = statements.flatMap((statement, number) =>
    ofUnion(relationOf(statement, "DOMAIN"), [], parameters).flatMap((point) =>
      ofUnion(relationOf(statement, "SCATTERING"), point, parameters).map((time) => ({
        time,
        point: [number, ...point],
      })),
    ),
  );
  const compare = (a, b) =>
    [...Array(Math.max(a.length, b.length)).keys()].map((at) => (a[at] ?? 0) - (b[at] ?? 0)).find(Boolean) ?? 0;
  return runs.sort((a, b) => compare(a.time, b.time) || compare(a.point, b.point)).map(({ point }) => point.join(" "));
}

/** The scop, with bodies that call `visit` with their number and iterators. */
export function visiting(scop) {
  const statements = scop.statements.map((statement, at) => {
    const given = statementBody(statement, at).iterators;
    const iterators = new Set(given).size === iteratorCount(statement) ? given : given.map((_, dim) => `x${dim}`);
    return {
      ...statement,
      extensions: [bodyExtension({ iterators, text: `visit(${[at, ...iterators].join(", ")});` })],
    };
  });
  return printScops([{ ...scop, statements }]);
}

/** Runs the C that is written for the scop, as JavaScript, for at most so many visits. */
export function visitor(scop, options = {}) {
  const { output, diagnostics } = fromScop(visiting(scop), { ...options, emit: "c" });
  if (output === undefined) throw new Error(diagnostics[0].message);
  const code = output.replace(/^#.*/gm, "").replaceAll("const int", "const").replaceAll("(int ", "(let ");
  const run = new Function("visit", "floord", "min", "max", ...parameterNames(scop), code);
  return (parameters, most = 100_000) => {
    const points = [];
    try {
      const visit = (...point) => {
        if (points.push(point.join(" ")) === most) throw points;
      };
      run(visit, (n, d) => Math.floor(n / d), Math.min, Math.max, ...parameters);
    } catch (error) {
      if (error !== points) throw error;
    }
    return points;
  };
}
