/** Judges a transformation by running programs before and after it, in the interpreter. */
import { randomProgram, render, shrink } from "./generator.js";
import { Fault, parse, run } from "./interpreter.js";
import { difference } from "./outcome.js";

const unitOf = (textOrUnit) => (typeof textOrUnit === "string" ? parse(textOrUnit) : textOrUnit);

const hasParallelLoop = (op) =>
  op.name.endsWith(".parallel") || op.regions.some(({ blocks }) => blocks.some(({ ops }) => ops.some(hasParallelLoop)));

/**
 * Says how `after` behaves differently from `before` on a call, or is undefined if it does not: other bits, a fault, a
 * new leak, or a parallel loop whose order matters. Each is text or a Unit. A fault in `before` is thrown.
 */
export const changeInResults = (before, after, call) => changeFrom(run(before, call), after, call);

/** The same, for an outcome that is known already. */
export function changeFrom(expected, after, call) {
  const unit = unitOf(after);
  try {
    const actual = run(unit, call);
    if (actual.leaks.length > expected.leaks.length) return `leaks ${[...new Set(actual.leaks)].join(", ")}`;
    const found = difference(expected, actual);
    if (found || !hasParallelLoop(unit.module)) return found;
    const race = difference(expected, run(unit, call, { reverseParallel: true }));
    return race && `with parallel loops reversed, ${race}`;
  } catch (error) {
    if (error instanceof Fault) return error.message;
    throw error;
  }
}

export const sameResults = (before, after, call) => changeInResults(before, after, call) === undefined;

/**
 * Tries `transform(text)` on `count` random programs, from seed `first` on. It returns text or a Unit, or undefined if
 * it changed nothing. Returns `{changed, failure}`: how many it changed, and a report of the first program that it
 * broke or threw on, shrunk.
 */
export function checkTransform(transform, { count, first = 0, features }) {
  let changed = 0;
  for (let seed = first; seed < first + count; seed++) {
    const program = randomProgram(seed, features);
    const { after, problem } = attempt(transform, program);
    if (after !== undefined) changed++;
    if (problem) return { changed, failure: reportOf(transform, program, seed) };
  }
  return { changed, failure: undefined };
}

function attempt(transform, program) {
  const { text, call } = render(program);
  let after;
  try {
    after = transform(text);
    return { text, call, after, problem: after === undefined ? undefined : changeInResults(text, after, call) };
  } catch (error) {
    return { text, call, after, problem: error.stack ?? String(error), threw: true };
  }
}

function reportOf(transform, program, seed) {
  const original = attempt(transform, program);
  const failsAlike = (candidate) => {
    const { problem, threw } = attempt(transform, candidate);
    return problem !== undefined && threw === original.threw;
  };
  const { text, call, after, problem } = attempt(transform, shrink(program, failsAlike));
  const output = typeof after === "string" ? `\nbecame\n${after}` : "";
  return `seed ${seed}: ${problem}\n// ARGS: ${call.args.join(" ")}\n// DIMS: ${call.dims.join(" ")}\n${text}${output}`;
}
