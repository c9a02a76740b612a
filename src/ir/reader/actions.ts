/** Everything that the actions of grammar/mlir/ call. */
export { boolean, dense, denseArray, integerIn, integers, number, UNIT } from "../attributes.js";
export { DEFINITIONS } from "../dialects/index.js";
export { reject } from "../malformed.js";
export { inline, layoutAttribute } from "../spell.js";
export { unquote } from "../strings.js";
export { INDEX, scalarType, shapedType, tensorFor } from "../types.js";
export { skipDialectBody } from "./encoding.js";
export { affineMap, appliedMap, integerSet } from "./expressions.js";
export { ForeignOp } from "./foreign.js";
export { Form, merge, withTypes } from "./form.js";
export { failUnclosed, matchEnd, skipBrackets, skipSpace, skipString, withoutComments } from "./lexical.js";
export { MOST_DIGITS, MOST_RESULTS } from "./limits.js";
export * from "./structured.js";
