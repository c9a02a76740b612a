/** Prints the IR as mlir-opt does. */
import type { Op, Unit } from "./ir.js";
import { Aliases } from "./printer/aliases.js";
import { Numbering, type Names } from "./printer/names.js";
import { namesInText, SourceNames } from "./printer/source-names.js";
import { allOps } from "./printer/walk.js";
import { Writer } from "./printer/writer.js";
import { inline } from "./spell.js";

const LAYOUT = { lineBreak: "\n", step: "  ", showsLocations: false };

/** The whole output for a unit, with the blank line that mlir-opt ends it with. */
export function print({ module, aliases = new Map(), resources = [] }: Unit): string {
  const hoisted = new Aliases(aliases);
  const keepers = new Map<Op, Names>();
  findNameKeepers(module, keepers);
  const style = { ...LAYOUT, spell: hoisted.spell, namesInside: (op: Op) => keepers.get(op) };
  const body = new Writer(style, new Numbering()).op(module);
  const trailer = resources.map((text) => `\n${text.replace(/\r\n?/g, "\n")}\n`).join("");
  return `${hoisted.definitions()}${body}\n${trailer}\n`;
}

/** Finds the functions, or the like, that cannot be renumbered because foreign text in them defines a name. */
function findNameKeepers(op: Op, keepers: Map<Op, Names>): void {
  const members = op.name === "builtin.module" ? op.regions[0].blocks[0].ops : undefined;
  if (members?.every(({ results }) => results.length === 0)) {
    for (const member of members) findNameKeepers(member, keepers);
    return;
  }
  if (allOps([op]).some((inner) => inner.foreign && namesInText(inner).length > 0))
    keepers.set(op, new SourceNames([op]));
}

/** Some ops on their own, one after another, with the source's names and with maps in place. No line break ends it. */
export function printOps(ops: readonly Op[]): string {
  const names = new SourceNames(ops);
  const holder: Op = { name: "", operands: [], results: [], attributes: new Map(), regions: [] };
  names.enter({ blocks: [{ args: [], ops }] }, holder);
  const out = new Writer({ ...LAYOUT, spell: inline }, names);
  return ops.map((op) => out.op(op)).join("\n");
}

/** A pass may build an op anew and change nothing. */
export function printAlike(a: Op, b: Op): boolean {
  return a === b || printOps([a]) === printOps([b]);
}
