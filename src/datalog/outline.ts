/** The top of a proof as plain data of bounded size, and that as text. */
import { lineOf } from "../source.js";
import type { Proof } from "./proof.js";

export interface Outline {
  readonly kind: Proof["kind"];
  readonly text: string;
  /** Of the rule that was used, or of the condition that failed. */
  readonly file?: string;
  readonly line?: number;
  readonly children: Outline[];
  /** How many children the limits left out. */
  omitted: number;
  /** Whether the same claim is opened elsewhere in the outline instead. */
  repeated: boolean;
}

export interface OutlineLimits {
  /** Levels below the roots. */
  readonly depth?: number;
  /** Members shown of one aggregate. */
  readonly members?: number;
  /** Steps below the roots, in all. */
  readonly steps?: number;
}

/** Opens steps level by level, so that the limits cut the deepest ones. */
export function outline(
  proofs: readonly Proof[],
  { depth = 12, members = 8, steps = 300 }: OutlineLimits = {},
): Outline[] {
  const queue = proofs.map((proof) => ({ proof, node: unopened(proof), level: 0 }));
  const roots = queue.map(({ node }) => node);
  const opened = new Set<string>();
  for (const { proof, node, level } of queue) {
    const identity =
      proof.kind === "derived" || proof.kind === "absent" ? `${proof.relation} ${proof.text}` : undefined;
    node.repeated = identity !== undefined && opened.has(identity);
    if (node.repeated) continue;
    const children = proof.children();
    const wanted = children[0]?.kind === "member" ? children.slice(0, members) : children;
    const shown = level < depth && queue.length - roots.length + wanted.length <= steps ? wanted : [];
    node.omitted = children.length - shown.length;
    if (identity !== undefined && shown.length > 0) opened.add(identity);
    for (const child of shown) {
      const entry = { proof: child, node: unopened(child), level: level + 1 };
      node.children.push(entry.node);
      queue.push(entry);
    }
  }
  return roots;
}

function unopened({ kind, text, position }: Proof): Outline {
  const place = position && { file: position.source.name, line: lineOf(position) };
  return { kind, text, ...place, children: [], omitted: 0, repeated: false };
}

const PREFIXES: Partial<Record<Outline["kind"], string>> = { failed: "fails at ", replaced: "replaced: " };

/** One line a step, indented under the step that it supports. */
export function renderOutline(outlines: readonly Outline[], indent = ""): string {
  const lines = outlines.map(({ kind, text, file, line, children, omitted, repeated }) => {
    const notes = [
      ...(kind === "input" || kind === "choice" ? [kind] : []),
      ...(file === undefined ? [] : [`${file}:${line}`]),
      ...(repeated ? ["shown elsewhere"] : []),
    ];
    const heading = `${indent}${PREFIXES[kind] ?? ""}${text}${notes.length > 0 ? `  [${notes.join(", ")}]` : ""}\n`;
    return heading + renderOutline(children, `${indent}  `) + (omitted > 0 ? `${indent}  ... ${omitted} more\n` : "");
  });
  return lines.join("");
}
