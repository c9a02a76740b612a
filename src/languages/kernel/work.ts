/** The test that a region has enough iterations to gain. */
import { constantOf, difference, isSame, keyOf, ONE, product, shifted, sum, term, ZERO } from "./forms.js";
import type { Form } from "./forms.js";
import { chainOf, type Domain } from "./needs.js";
import { Test } from "./test.js";
import { unfit } from "./unfit.js";
import { BELOW, type Subject } from "./subject.js";

/** For each innermost loop, how far each counter around it runs. */
export function workOf({ domains, atoms, ranges }: Subject): Form[][] {
  const innermost = domains.filter(
    (domain) => !domains.some((other) => other !== domain && chainOf(other).includes(domain)),
  );
  const products = innermost.map((domain) =>
    chainOf(domain).flatMap(({ counter }) => {
      if (!counter) return [];
      const own = chainOf(domain).find((each) => each.counter === counter) as Domain;
      // The bounds as they stand are plainer than their shadows.
      const [lower, upper] = [1n, -1n].map((sign) => own.cases[0].filter((form) => form.get(counter.id) === sign));
      const length = lower.length === 1 && upper.length === 1 ? shifted(sum(lower[0], upper[0]), 1n) : undefined;
      const [low, high] = length
        ? [[ONE], ranges.ends("max", length, own.parent ?? BELOW)]
        : (["min", "max"] as const).map((side) => ranges.ends(side, term(counter.id), own));
      return low.length * high.length > 0
        ? [shifted(difference(atoms.computed("max", high), atoms.computed("min", low)), 1n)]
        : [ZERO];
    }),
  );
  const all = [...new Map(products.map((forms) => [forms.map(keyOf).sort().join(), forms])).values()];
  return all.filter(
    (forms) =>
      !all.some(
        (other) => other.length > forms.length && forms.every((form) => other.some((each) => isSame(each, form))),
      ),
  );
}

export function testWork(test: Test, products: readonly (readonly Form[])[], least: bigint): void {
  const known = products.map((forms) => constantOf(forms.reduce(product, ONE)));
  if (least <= 0n || known.some((work) => work !== undefined && work >= least)) return;
  const open = products.filter((_, at) => known[at] === undefined);
  if (open.length === 0)
    unfit(`it has under ${least} iterations, too few to gain`, "'--set least_tested_work=0' takes it anyway");
  test.add({ kind: "work", products: open.map((forms) => forms.map((form) => test.safe(form))), least });
}
