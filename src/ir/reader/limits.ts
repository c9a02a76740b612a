/** The reader's limits. docs/syntax.md states them. */

/** Characters in one input, counting each alias as what it stands for. */
export const MOST_CHARACTERS = 2 ** 28;

/** Regions, types, attributes and parentheses inside one another. */
export const MOST_NESTING = 256;

/** Operators in one affine expression. */
export const MOST_OPERATORS = 1000;

/** Results of one op. */
export const MOST_RESULTS = 2 ** 16;

/** Characters in one number. */
export const MOST_DIGITS = 4096;
