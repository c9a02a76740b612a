import { Random } from "./generator/random.js";

/** Copies of a text, each with a few of its tokens, or a long run of them, cut out or replaced. */
export function mutationsOf(text, count) {
  const tokens = text.match(/\w+|\s+|./g);
  return Array.from({ length: count }, (_, seed) => {
    const random = new Random(seed);
    const [at, length] = [random.integer(0, tokens.length), random.pick([0, 1, 1, 2, 400])];
    return tokens.toSpliced(at, length, ...random.several(0, 1, () => random.pick(tokens))).join("");
  });
}
