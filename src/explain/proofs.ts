/** Proofs about a nest, with the source's names beside the rules' ids. */
import { outline, type Outline, type OutlineLimits } from "../datalog/outline.js";
import { named, spelling } from "../datalog/program.js";
import type { Proof } from "../datalog/proof.js";
import { renderValue } from "../datalog/render.js";
import type { Value } from "../datalog/values.js";
import { shortPath } from "./places.js";
import type { View } from "./view.js";

/** What an id, or a symbol that is built of ids, stands for. */
export function glossOf({ names }: View, value: Value): string | undefined {
  const text = names.inText(value);
  return text === String(value) ? undefined : text.replaceAll("the statement at ", "");
}

function glossed(view: View, value: Value, spelled = renderValue(value)): string {
  const gloss = glossOf(view, value);
  return gloss === undefined ? spelled : `${spelled} (${gloss})`;
}

function textOf(view: View, proof: Proof): string {
  if (!("relation" in proof))
    return proof.text.replace(/"((?:[^"\\]|\\.)*)"/g, (all, value: string) => glossed(view, value, all));
  // A buffer may be named like an id, so a column of plain symbols is left alone.
  const { columns } = named(view.database.program.declarations, proof.relation);
  const cells = (proof.kind === "absent" ? proof.pattern : proof.tuple).map((value, column) =>
    value === undefined ? "_" : columns[column].type === "symbol" ? renderValue(value) : glossed(view, value),
  );
  return `${proof.kind === "absent" ? "!" : ""}${spelling(proof.relation)}(${cells.join(", ")})`;
}

export function outlineOf(view: View, proofs: readonly Proof[], limits: OutlineLimits): Outline[] {
  const withNames = (proof: Proof): Proof => ({
    ...proof,
    text: textOf(view, proof),
    children: () => proof.children().map(withNames),
  });
  const shortened = (step: Outline): Outline => ({
    ...step,
    file: step.file && shortPath(step.file),
    children: step.children.map(shortened),
  });
  return outline(proofs.map(withNames), limits).map(shortened);
}
