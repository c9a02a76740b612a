/**
 * Whether a producer may run inside a consumer that overwrites its input.
 *
 *     for i { T[i] = A[i + 1] }; for i { A[i] = T[i] }       may: `A[i + 1]` is read before it is stored
 *     for i { T[i] = A[i - 1] }; for i { A[i] = T[i] }       may not
 */
import { atLeast, equal, offset, variable, type Linear } from "../../presburger/linear.js";
import { maySolve } from "../../presburger/omega.js";
import { boundsOf } from "../extract.js";
import { iterationFor, type Pointwise } from "./pointwise.js";
import type { Site, Sites } from "./sites.js";

/** Whether an earlier iteration of the consumer may have stored what `input` reads, when the producer runs for `use`. */
export function mayBeOverwritten(
  sites: Sites,
  producer: Pointwise,
  input: Site,
  consumer: Pointwise,
  use: Site,
): boolean {
  const { space } = sites;
  const inIteration = (nest: Pointwise, element: readonly Linear[]): ((form: Linear) => Linear) => {
    const values = new Map([...iterationFor(sites, nest, element)].map(([loop, form]) => [loop.variable, form]));
    return (form) => space.substitute(form, values);
  };
  const loops = consumer.loops.map(({ loop }) => loop);
  const isAffine = (access: Site): boolean => sites.subscriptsOf(access).every((form) => space.isAffine(form));
  if (![input, use, consumer.store].every(isAffine) || loops.some(({ parallel }) => parallel)) return true;

  const read = sites.subscriptsOf(input).map(inIteration(producer, sites.subscriptsOf(use)));
  const whenStored = inIteration(consumer, read);
  const bounds = loops.flatMap(boundsOf).flatMap(({ constraints }) => constraints);
  const meets = [
    ...bounds,
    ...bounds.map(({ expr, equality }) => ({ expr: whenStored(expr), equality })),
    ...sites.subscriptsOf(consumer.store).map((form, dim) => equal(whenStored(form), read[dim])),
  ];
  const counters = loops.map((loop) => variable(loop.variable));
  return counters.some((counter, level) => {
    const isEarlier = [
      ...counters.slice(0, level).map((outer) => equal(whenStored(outer), outer)),
      atLeast(offset(counter, -1n), whenStored(counter)),
    ];
    const system = [...meets, ...isEarlier];
    return maySolve([...system, ...space.divisionsIn(system.map(({ expr }) => expr))]);
  });
}
