/** Prints a rewritten module as an edit of its source: only the ops that changed are written again. */
import type { Op, Span, Unit, Value } from "./ir.js";
import { print } from "./print.js";
import { changesIn, isWritten, sameFrame, type Change, type RegionChanges } from "./printer/changes.js";
import { Comments } from "./printer/comments.js";
import { SourceNames } from "./printer/source-names.js";
import { allOps } from "./printer/walk.js";
import { Writer, type Style } from "./printer/writer.js";
import { indentationBefore } from "./reader/lexical.js";
import { inline, Speller } from "./spell.js";

type Replacement = Extract<Change, { kind: "replaced" }>;

/**
 * `module` shares with the original the ops that did not change, and an op that only holds a change keeps its span,
 * attributes, operands and results.
 */
export function printPreserving(original: Unit, module: Op): string {
  const { source, span } = original;
  if (module === original.module) return source.text.slice(span.start, span.end);
  if (!sameFrame(original.module, module)) return print({ ...original, module });
  const pinned = new Set<Value>();
  const regions = changesIn(original.module, module, pinned);
  const editor = new Editor(original, new SourceNames([module], pinned));
  editor.edit(module, regions);
  return editor.finish();
}

const spanOf = (op: Op | undefined): Span => op?.span ?? { start: 0, end: 0 };

class Editor {
  private readonly text: string;
  private readonly lineBreak: string;
  private output = "";
  /** How much of the source has been dealt with. */
  private done: number;

  constructor(
    private readonly unit: Unit,
    private readonly names: SourceNames,
  ) {
    this.text = unit.source.text;
    this.lineBreak = /\r\n?|\n/.exec(this.text)?.[0] ?? "\n";
    this.done = unit.span.start;
  }

  edit(owner: Op, regions: readonly RegionChanges[]): void {
    // The source's order is not always that of the regions: scf.index_switch writes its first region last.
    const start = ({ changes: [first] }: RegionChanges): number =>
      spanOf(first?.kind === "replaced" ? first.neighbour : first?.op).start;
    for (const { region, changes } of regions.toSorted((a, b) => start(a) - start(b))) {
      this.names.enter(region, owner);
      for (const change of changes) {
        if (change.kind === "replaced") {
          this.replace(change, owner);
        } else {
          this.edit(change.op, change.regions);
          this.names.passed(change.op);
        }
      }
      this.names.leave();
    }
  }

  finish(): string {
    return this.output + this.text.slice(this.done, this.unit.span.end);
  }

  private replace(change: Replacement, owner: Op): void {
    const { removed, neighbour, isAfter } = change;
    const indentation = indentationBefore(this.text, spanOf(removed.at(0) ?? neighbour).start) ?? "";
    const newline = this.lineBreak + indentation;
    const place = isAfter ? spanOf(neighbour).end : spanOf(neighbour).start;
    const span =
      removed.length > 0
        ? { start: spanOf(removed[0]).start, end: spanOf(removed.at(-1)).end }
        : { start: place, end: place };

    const comments = new Comments(this.text, span, removed);
    const out = new Writer(this.style(removed, span, comments), this.names, indentation, owner.name);
    const lines = [...change.added.map((op) => out.op(op)), ...comments.rest()];
    let text = lines.join(newline).replace(/^[ \t]+(?=[\r\n])/gm, "");
    if (removed.length === 0) text = isAfter ? newline + text : text + newline;
    // What follows on the line must not become part of a comment.
    else if (/\/\/.*$/.test(lines.at(-1) ?? "") && !/^[ \t]*([\r\n]|\/\/)/.test(this.text.slice(span.end)))
      text += newline;

    const before = this.text.slice(this.done, span.start);
    this.output +=
      (lines.length === 0 && before.endsWith(newline) && this.endsLine(span.end)
        ? before.slice(0, -newline.length)
        : before) + text;
    this.done = span.end;
  }

  private endsLine(offset: number): boolean {
    return this.text.startsWith(this.lineBreak, offset);
  }

  /** The manner of the text that is replaced: its indentation, its aliases, its comments and its spelling of each op. */
  private style(removed: readonly Op[], span: Span, comments: Comments): Style {
    const { text, lineBreak, unit } = this;
    const aliases = new Map<string, string>();
    for (const [name] of text.slice(span.start, span.end).matchAll(/#[\w$-]+/g)) {
      const value = unit.aliases?.get(name);
      if (value?.kind === "map" || value?.kind === "set") aliases.set(inline.attribute(value), name);
    }
    const spell = new Speller({ affine: (map) => aliases.get(map) ?? map, opaque: (opaque) => opaque });
    const plain: Style = { spell, lineBreak, step: this.indentationStep(removed), showsLocations: true };

    const leaves = [...allOps(removed)].filter((op) => op.regions.length === 0 && isWritten(op));
    const originals = new Map(leaves.map((op) => [op.span?.start, op]));
    const asRead = new Writer(plain, new SourceNames(leaves), "", "");
    const respell = (op: Op, printed: string): string => {
      const original = originals.get(op.span?.start);
      if (!original || asRead.op(original) !== printed) return printed;
      const written = text.slice(spanOf(original).start, spanOf(original).end);
      return /[\r\n]/.test(written) || !written.includes(op.name) ? printed : written;
    };
    return { ...plain, decorate: (op, printed, newline) => comments.attach(op, respell(op, printed), newline) };
  }

  /** How much further than an op the ops inside it are indented. */
  private indentationStep(ops: readonly Op[]): string {
    for (const op of allOps(ops)) {
      const first = op.regions.at(0)?.blocks.at(0)?.ops.find(isWritten);
      const [outer, inner] = [op, first].map((each) => each && indentationBefore(this.text, spanOf(each).start));
      if (outer !== undefined && inner?.startsWith(outer)) return inner.slice(outer.length);
    }
    return "  ";
  }
}
