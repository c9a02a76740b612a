import test from "ava";
import { FEATURES, only, randomProgram, render, shrink } from "./generator.js";
import { parse, run } from "./interpreter.js";
import { difference, isFiniteOutcome } from "./outcome.js";
import { enough, long, scaled, slow } from "./suites.js";

const seeds = (count) => [...new Array(count).keys()];

/** What is wrong with a program as a test input, if anything. A fault is thrown. */
function flawOf(program) {
  const { text, call } = render(program);
  const unit = parse(text);
  const outcome = run(unit, call);
  if (!isFiniteOutcome(outcome)) return "a value is not finite";
  if (outcome.leaks.length > 0) return "it leaks";
  return text.includes("affine.parallel") ? difference(outcome, run(unit, call, { reverseParallel: true })) : undefined;
}

const flawsOf = (programs) => programs.flatMap((program, i) => (flawOf(program) ? [[i, flawOf(program)]] : []));

long("programs stay in bounds and finite, and neither leak nor race", (t) => {
  t.deepEqual(flawsOf(seeds(scaled(300)).map((seed) => randomProgram(seed))), []);
  t.deepEqual(flawsOf(seeds(scaled(150)).map((seed) => randomProgram(seed, { parallel: true, views: true }))), []);
});

long("so does every step of shrinking", (t) => {
  const steps = [];
  for (const seed of seeds(scaled(12))) {
    const program = randomProgram(seed, { locals: true, iterArgs: true, views: true, guards: true, triangular: true });
    shrink(program, (candidate) => steps.push(candidate) % 4 === 0);
  }
  for (const seed of seeds(scaled(12))) {
    shrink(randomProgram(seed, { reductions: true }), (candidate) => steps.push(candidate) % 4 === 0);
  }
  t.true(steps.length > enough(100));
  t.deepEqual(flawsOf(steps), []);
});

test("a seed fixes its program, which survives JSON", (t) => {
  for (const seed of seeds(30)) {
    t.deepEqual(render(JSON.parse(JSON.stringify(randomProgram(seed)))), render(randomProgram(seed)));
  }
});

test("each feature changes some program", (t) => {
  const textOf = (seed, features) => render(randomProgram(seed, features)).text;
  const isIdle = (name) => seeds(10).every((seed) => textOf(seed, only(name)) === textOf(seed, only()));
  t.deepEqual(Object.keys(FEATURES).filter(isIdle), []);
});

test("shrinking keeps only what the failure needs", (t) => {
  const divides = (program) => render(program).text.includes(" mod ");
  const program = seeds(20)
    .map((seed) => randomProgram(seed, only("divisions", "imperfect", "siblings")))
    .find(divides);
  const { body } = shrink(program, divides);
  t.deepEqual(
    body.map(({ kind }) => kind),
    ["assign"],
  );
});

/** Whether some cell sees its writes and reads in another order, in two programs with the same accesses. */
function reordersDependence(before, after, call) {
  const historyOf = (text) => {
    const cells = new Map();
    const onAccess = ({ op, buffer, address, write, loops }) => {
      const instance = `${op.span.start} ${loops.map(({ variable, value }) => `${variable.name}=${value}`).sort()}`;
      const key = `${buffer.name} ${address}`;
      const history = cells.get(key) ?? cells.set(key, [[]]).get(key);
      if (write) history.push([instance], []);
      else history.at(-1).push(instance);
    };
    run(text, call, { onAccess });
    return JSON.stringify([...cells].map(([key, history]) => `${key}: ${history.map((reads) => reads.sort())}`).sort());
  };
  return historyOf(before) !== historyOf(after);
}

slow("an interchange often reverses a dependence, and the bits nearly always show it", (t) => {
  const swaps = seeds(200).map((seed) => {
    const { text, call } = render(randomProgram(seed, only("inductionValues")));
    const swapped = text.replace(/(affine.for %i .*)(\s+)(affine.for %j .*)/, "$3$2$1");
    return {
      isIllegal: reordersDependence(text, swapped, call),
      isSeen: !!difference(run(text, call), run(swapped, call)),
    };
  });
  const illegal = swaps.filter(({ isIllegal }) => isIllegal);
  t.true(illegal.length > 40 && illegal.length < 160);
  t.true(illegal.filter(({ isSeen }) => isSeen).length >= 0.9 * illegal.length);
});
