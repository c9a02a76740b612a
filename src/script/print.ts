/** The line of text that means an edit. */
import type { Edit, NamedForm } from "../edits/edit.js";
import { definitionOf } from "../passes/function/edits.js";
import type { FunctionCommand, Name, Scope } from "./syntax.js";

const STRIPS = { tile: "tiles", jam: "groups", vector: "vectors" };

export function printName({ name, line, column, copy }: Name): string {
  return word(name, "%") + clause("@", line) + clause(":", column) + clause("#", copy);
}

export function printScope({ name, line, from }: Scope): string {
  return (
    (name === undefined ? "module" : `function ${word(name, "")}`) +
    clause("@", line) +
    (from ? ` from ${from.join(", ")}` : "")
  );
}

export function printFunctionEdit({ kind, subjects }: FunctionCommand): string {
  const between = ` ${definitionOf(kind).other} `;
  const items = subjects.map(
    ({ name, other, size }) => printName(name) + clause(" ", size) + clause(between, other && printName(other)),
  );
  return `${kind} ${items.join(", ")}`;
}

export function printEdit(edit: Edit<Name>): string {
  const names = edit.loops.map(printName);
  const loops = names.join(", ");
  const sized = (sizes: readonly bigint[]): string => names.map((name, at) => `${name} ${sizes[at]}`).join(", ");
  switch (edit.kind) {
    case "order":
    case "reverse":
    case "merge":
    case "coalesce":
      return `${edit.kind} ${loops}`;
    case "distribute":
      return `distribute ${loops}${clause(" after ", edit.after)}`;
    case "tile":
    case "wavefront":
    case "jam":
    case "vectorize":
      return `${edit.kind} ${sized(edit.sizes)}${clause(" outside ", edit.outside && printName(edit.outside))}`;
    case "version":
      return `version ${sized(edit.sizes)}`;
    case "pack":
      return `pack ${word(edit.buffer, "%")} along ${loops}`;
    case "parallel":
      return `parallel ${edit.strips ? `${STRIPS[edit.strips]} of ` : ""}${loops}`;
    case "fuse": {
      const pairs = (edit.pairs ?? []).map((group) => ` and ${group.map(printName).join(", ")}`).join("");
      return `fuse ${loops}${pairs}${edit.inTiles ? " in tiles" : clause(" shift ", edit.shifts) + clause(" pace ", edit.paces) + clause(" strip ", edit.strip)}`;
    }
    case "time-tile": {
      const { steps, window, skew, shifts: shift, pinned: pin, panel, threads, lead } = edit;
      const clauses = [
        { window, skew, shift, pin },
        { panel: panel?.width, skew: panel?.skew, shift: panel?.shifts },
        { threads, lead },
      ].flatMap((group) => Object.entries(group));
      return `time-tile ${loops} ${steps}${clauses.map(([key, value]) => clause(` ${key} `, value)).join("")}`;
    }
    case "skew":
      return `skew ${names[0]} by ${edit.amount === 1n ? "" : `${edit.amount} * `}${names[1]}`;
    case "shift":
      return `shift ${loops} ${edit.amount}`;
    case "peel":
      return `peel ${loops}${clause(" at ", edit.at && printForm(edit.at))}`;
    case "sort":
      return `sort ${loops} ${edit.order.join(", ")}`;
    case "expand": {
      const items = names.map((name, at) => `${word(edit.buffers[at], "%")} in ${name}`);
      return `expand ${items.join(", ")}${edit.rank > 1 ? ` rank ${edit.rank}` : ""}`;
    }
    case "select":
    case "spill iter_args":
    case "spill values":
    case "recompute":
    case "split":
      return `${edit.kind} in ${loops}`;
  }
}

function printForm({ constant, terms }: NamedForm): string {
  return [...terms.map(({ name, factor }) => `${factor} * %${name}`), constant].join(" + ");
}

/** A name that starts with a digit keeps its sigil, or it would read as a number. */
function word(name: string, sigil: string): string {
  if (!/^[\w$.-]+$/.test(name)) return JSON.stringify(name);
  return /^[\d-]/.test(name) ? sigil + name : name;
}

/** Nothing, for a value that is absent or an empty list. */
function clause(prefix: string, value: string | number | bigint | readonly (number | bigint)[] | undefined): string {
  const text = [value ?? []].flat().join(", ");
  return text && prefix + text;
}
