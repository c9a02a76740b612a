/** Real numbers as bigints with many bits after the point, and elementary functions of them, by their series. */

export const BITS = 400n;
export const ONE = 1n << BITS;

export const times = (a, b) => (a * b) / ONE;
export const over = (a, b) => (a << BITS) / b;
export const abs = (a) => (a < 0n ? -a : a);

/** Exact for a number that is 0, or above 2 ** -340. */
export const real = (number) => BigInt(Math.round(number * 2 ** Number(BITS)));
export const toNumber = (a) => Number(a) / 2 ** Number(BITS);

/** `next` gives each term from the one before, and `divisor` what it is divided by in the sum alone. */
function series(first, next, divisor = () => 1n) {
  let sum = 0n;
  for (let [term, n] = [first, 0n]; term !== 0n; term = next(term, ++n)) sum += term / divisor(n);
  return sum;
}

/** `x + x * square / 3 + x * square ** 2 / 5 ...`: atanh or atan, by the sign of `square`. */
const oddSeries = (x, square) =>
  series(
    x,
    (term) => times(term, square),
    (n) => 2n * n + 1n,
  );

export const atanh = (x) => oddSeries(x, times(x, x));
const atan = (x) => oddSeries(x, -times(x, x));

export const LN2 = 2n * atanh(ONE / 3n);
const PI = 16n * atan(ONE / 5n) - 4n * atan(ONE / 239n);

function sqrt(x) {
  let root = x + ONE;
  for (let next; (next = (root + over(x, root)) / 2n) < root;) root = next;
  return root;
}

const TWO_OVER_ROOT_PI = over(2n * ONE, sqrt(PI));

export function exp(x) {
  const twos = x / LN2;
  return series(ONE, (term, n) => times(term, x - twos * LN2) / n) << twos;
}

export function log(x) {
  const twos = BigInt(x.toString(2).length) - BITS;
  const rest = x >> twos;
  return twos * LN2 + 2n * atanh(over(rest - ONE, rest + ONE));
}

export const tanh = (x) => ONE - over(2n * ONE, exp(2n * x) + ONE);

/** For arguments up to 10 or so. */
export function erf(x) {
  const sum = series(
    x,
    (term, n) => -times(term, times(x, x)) / n,
    (n) => 2n * n + 1n,
  );
  return times(sum, TWO_OVER_ROOT_PI);
}
