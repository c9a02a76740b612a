/** The query whose answers are recorded/meanings.json: for each public relation, the rows that show what it means. */

export const INPUT = "meanings.mlir";

export const QUERY = ["-affine-loop-interchange=guards", INPUT, "row(Key, Value)", "--rules", "meanings.dl"];
