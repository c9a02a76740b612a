/**
 * Prints src/edits/function/polynomials.ts. Each polynomial has the fewest terms that keep its share of a function's
 * relative error below half a unit in the last place. It is fitted by Lawson's reweighted least squares.
 */
import { format } from "prettier";
import { abs, atanh, erf, exp, log, ONE, over, real, times, toNumber } from "../test/support/reals.js";

const [POINTS, ROUNDS] = [120, 12];
const TYPES = { f32: { error: 2 ** -24, digits: 9, erfEnd: 4 }, f64: { error: 2 ** -53, digits: 17, erfEnd: 6 } };

/** `at` gives the polynomial's variable, its ideal value, and the function's relative error for each unit that it is off. */
const FITS = {
  exp: {
    meaning: "`exp(r) = 1 + r + r * r * P(r)`, for `|r| <= ln 2 / 2`.",
    range: () => [-0.3467, 0.3467],
    at: (r) => [r, over(exp(r) - ONE - r, times(r, r)), over(times(r, r), abs(exp(r) - ONE))],
  },
  log: {
    meaning: "`2 atanh(s) = 2 s + s ** 3 * P(s * s)`, for `|s| <= 3 - 2 sqrt 2`.",
    range: () => [0, 0.1716],
    at: (s) => [times(s, s), over(2n * (atanh(s) - s), times(s, times(s, s))), times(s, s) / 2n],
  },
  erf: {
    meaning: "`erf(x) = 1 - exp(x * P(x))`, from 0 to where it rounds to 1.",
    range: ({ erfEnd }) => [0, erfEnd],
    at: (x) => [x, over(log(ONE - erf(x)), x), over(times(x, ONE - erf(x)), erf(x))],
  },
};

/** Each row ends in its right side. The matrix is positive definite, and so needs no pivoting. */
function solve(rows) {
  for (const [at, pivot] of rows.entries()) {
    for (const row of rows.filter((each) => each !== pivot)) {
      const factor = over(row[at], pivot[at]);
      pivot.forEach((entry, column) => (row[column] -= times(factor, entry)));
    }
  }
  return rows.map((row, at) => over(row.at(-1), row[at]));
}

const sum = (values) => values.reduce((a, b) => a + b);

function fit(samples, terms) {
  const equations = samples.map(([x, ideal, weight]) => {
    const row = [weight];
    while (row.length < terms) row.push(times(row.at(-1), x));
    return [...row, times(ideal, weight)];
  });
  let [shares, best] = [samples.map(() => ONE), { error: Infinity }];
  for (let round = 0; round < ROUNDS; round++) {
    const weighted = equations.map((row, at) => row.map((entry) => times(entry, shares[at])));
    const normal = Array.from({ length: terms }, (_, i) =>
      equations[0].map((_, j) => sum(equations.map((row, at) => row[j] * weighted[at][i])) / ONE),
    );
    const coefficients = solve(normal);
    const errors = equations.map((row) => abs(sum(coefficients.map((c, i) => times(c, row[i]))) - row.at(-1)));
    const error = Math.max(...errors.map(toNumber));
    if (error < best.error) best = { coefficients, error };
    shares = shares.map((share, at) => over(times(share, errors[at]), real(error)));
  }
  return best;
}

function polynomial({ range, at }, type) {
  const [low, high] = range(type);
  const nodes = Array.from({ length: POINTS }, (_, n) => (1 - Math.cos((Math.PI * (n + 0.5)) / POINTS)) / 2);
  const samples = nodes.map((node) => at(real(low + (high - low) * node)));
  for (let terms = 2; ; terms++) {
    const { coefficients, error } = fit(samples, terms);
    if (error < type.error) return coefficients.map((each) => Number(toNumber(each).toPrecision(type.digits)));
  }
}

const entries = Object.entries(FITS).map(([name, each]) => {
  const lists = Object.entries(TYPES).map(([type, limits]) => `${type}: [${polynomial(each, limits)}]`);
  return `/** ${each.meaning} */\n${name}: { ${lists} },`;
});
const text = `/** Written by scripts/polynomials.js. The constant term comes first. */
export const POLYNOMIALS = {\n${entries.join("\n")}\n} as const;`;
process.stdout.write(await format(text, { parser: "typescript", printWidth: 120 }));
