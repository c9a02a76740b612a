/** The fields that a command's JSON has, with their types. */

const typeOf = (value) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function* fieldsIn(value, path) {
  yield [path, typeOf(value)];
  if (typeOf(value) === "array") for (const element of value) yield* fieldsIn(element, `${path}[]`);
  if (typeOf(value) !== "object") return;
  for (const [name, field] of Object.entries(value)) {
    // How deep a proof goes is not promised, so all its steps below the first have one path.
    yield* fieldsIn(field, `${path}.${name}`.replace(".children[].children", ".children"));
  }
}

/** For `[command, json]` pairs, such as `{"explain.nests[].line": "number"}`. Several types are joined by " or ". */
export function fieldsOf(outputs) {
  const types = new Map();
  for (const [path, type] of outputs.flatMap(([command, json]) => [...fieldsIn(json, command)])) {
    types.set(path, new Set(types.get(path)).add(type));
  }
  return Object.fromEntries([...types.keys()].sort().map((path) => [path, [...types.get(path)].sort().join(" or ")]));
}
