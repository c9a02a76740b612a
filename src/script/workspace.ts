/**
 * A module under a script's edits. Edits of a nest's tree wait, so that the tree is tested and generated once. An edit
 * that changes loops or storage has its result read anew.
 */
import { applyEdit, type ScheduleEdit } from "../edits/apply.js";
import type { LoopEdit, StorageEdit } from "../edits/edit.js";
import type { Edited } from "../edits/storage/editor.js";
import { withTemporaries } from "../edits/storage/temporaries.js";
import type { Op, Value } from "../ir/ir.js";
import { defaultsFor } from "../passes/allowances.js";
import { Analysis, type NestModel } from "../passes/analysis.js";
import { carryOut, orUnsupported, test, type Fault } from "../passes/carry-out.js";
import { opsOf, stepped, withRootsReplaced } from "../passes/change.js";
import type { PassContext } from "../passes/pass.js";
import type { StageResult } from "../passes/stages.js";
import { modelOf, type Lineage } from "../passes/models.js";
import { rootsOf } from "../region/nest.js";
import { regionOf, type Region } from "../region/tree.js";
import { Refusal } from "./faults.js";
import type { LoopNames } from "./loops.js";
import type { Decision } from "../select/decide.js";
import { holds, pathTo, siblingsOf, variablesOf, withSiblings } from "./program.js";
import type { Line } from "./syntax.js";

/** Edits that have been made of some loops. */
export interface Made {
  readonly model: NestModel;
  readonly lines: readonly Line[];
  readonly ops: readonly Op[];
  /** Absent for an edit of storage or of loops. */
  readonly region?: Region;
  /** More facts about it, for queries. */
  readonly facts?: Decision;
  readonly variant?: Variant;
  /** Where the rules have filled in what the line leaves open. */
  readonly derivation?: StageResult;
}

/** A nest that steps have made, and its ops in the module. */
export interface Variant extends Lineage {
  readonly placed: readonly Op[];
  readonly line?: Line;
}

/** A line, in its function. */
export interface Site {
  readonly workspace: Workspace;
  readonly functionName: string;
  readonly names: () => LoopNames;
  readonly line: Line;
}

interface Batch {
  readonly variant: Variant;
  readonly model: NestModel;
  readonly edits: readonly ScheduleEdit[];
  readonly lines: readonly Line[];
  readonly region: Region;
}

const keyOf = (root: Op): Value => variablesOf(root)[0];

export class Workspace {
  readonly made: Made[] = [];
  readonly analysis: Analysis;
  /** Both by the variables of outermost loops. */
  private readonly batches = new Map<Value, Batch>();
  private readonly variants = new Map<Value, Variant>();
  private readonly source: Op;

  constructor(
    public module: Op,
    private readonly context: PassContext,
  ) {
    this.source = module;
    this.analysis = new Analysis(context.rules, module, context.source);
  }

  /** The tree that waits for a loop of the module: null if it is that of an earlier sibling. */
  readonly treeAt = (op: Op): Region | null | undefined => {
    const batch =
      this.batches.size > 0 && op.regions.length > 0 ? this.batches.get(op.regions[0].blocks[0]?.args[0]) : undefined;
    return batch && (batch.model.nest.op.regions[0].blocks[0].args[0] === keyOf(op) ? batch.region : null);
  };

  /** Gives the nest a tree that edits can name, if it has none. */
  open(root: Op, functionName: string): void {
    if (this.batches.has(keyOf(root))) return;
    // Neither a nest around it nor one inside may change under it.
    this.settle((other) => holds(other, keyOf(root)) || holds(root, keyOf(other)));
    const current = pathTo(this.module, keyOf(root)).at(-1);
    if (!current || !holds(this.module, keyOf(root))) return;
    const variant = this.variantAt(current, functionName);
    const model = modelOf(variant);
    this.batches.set(keyOf(root), {
      variant,
      model,
      edits: [],
      lines: [],
      region: regionOf(model.nest, model.accesses),
    });
  }

  /** An edit of the tree that holds this loop. */
  edit(variable: Value, edit: ScheduleEdit, line: Line): void {
    const batch = this.batchWith(variable);
    const region = orUnsupported(() => applyEdit(batch.region, edit, defaultsFor(batch.model)));
    if ("kind" in region) throw new Refusal(line, batch.model, region);
    this.keep({ ...batch, region, edits: [...batch.edits, edit], lines: [...batch.lines, line] });
  }

  /** Makes the tree that holds this loop one of more siblings. */
  widen(variable: Value, roots: readonly Op[]): void {
    const batch = this.batchWith(variable);
    const model = modelOf(batch.variant, { roots });
    this.keep({ ...batch, model, edits: [], lines: [], region: regionOf(model.nest, model.accesses) });
    batch.edits.forEach((edit, at) => this.edit(variable, edit, batch.lines[at]));
  }

  /** Tests and generates the trees that wait, or those with such an outermost loop. */
  settle(isMeant: (root: Op) => boolean = () => true): void {
    for (const batch of new Set(this.batches.values())) {
      const { model, edits, lines, region, variant } = batch;
      const roots = rootsOf(model.nest);
      if (!roots.some(isMeant)) continue;
      for (const root of roots) this.batches.delete(keyOf(root));
      if (edits.length === 0) continue;
      const { ops, fault } = carryOut(model, edits);
      if (fault) throw blamed(batch, fault);
      this.place(variant, roots, variant.edited, ops);
      this.made.push({ model, lines, ops, region, variant });
    }
  }

  step(root: Op, edit: LoopEdit | StorageEdit, line: Line, functionName: string): void {
    const base = this.variantAt(root, functionName);
    const model = modelOf(base);
    const own = stepped(model, edit, (relation) => model.database.rows(relation));
    if ("kind" in own) throw new Refusal(line, model, own);
    const { before, after } = base.edited;
    const edited = { before: [...before, ...own.before], root: own.root, after: [...own.after, ...after] };
    const placed = this.place(base, [root], edited, [own.root]);
    this.made.push({ model, lines: [line], ops: placed });
    this.variants.delete(keyOf(root));
    // Where the edit leaves several loops, each is a nest of its own from here on.
    const isWhole = !opsOf(own).some((op) => op !== own.root && op.name === root.name);
    const steps = [...base.steps, edit.kind];
    if (!isWhole) this.check(base);
    else
      this.variants.set(keyOf(own.root), {
        ...base,
        edited,
        steps,
        fine: base.fine || edit.kind === "split",
        placed,
        line,
      });
  }

  /** Sibling loops, with `ops` in their place. */
  replace(roots: readonly Op[], made: Made): void {
    const path = pathTo(this.module, keyOf(roots[0]));
    this.module = withSiblings(path, withRootsReplaced(siblingsOf(path), roots, made.ops));
    this.made.push(made);
  }

  finish(): Op {
    this.settle();
    for (const variant of this.variants.values()) this.check(variant);
    return this.module;
  }

  /** A variant may have a temporary that only a later step makes sound. */
  private check(variant: Variant): void {
    if (!variant.line) return;
    const model = modelOf(variant);
    const [, reason] = model.database.rows("unfinished").at(0) ?? [];
    if (reason !== undefined)
      throw new Refusal(variant.line, model, { kind: "unsupported", reason: `it leaves a temporary that ${reason}` });
  }

  private variantAt(root: Op, functionName: string): Variant {
    const known = this.variants.get(keyOf(root));
    if (known?.edited.root === root) return known;
    // Another edit has changed the nest since, so no later step can finish the variant.
    if (known) this.check(known);
    // What rules say of a nest's place is known only for the loops of the module that they have read.
    const { rules, source } = this.context;
    const analysis = holds(this.source, keyOf(root)) ? this.analysis : new Analysis(rules, this.module, source);
    return {
      analysis,
      functionName,
      loop: root,
      edited: { before: [], root, after: [] },
      steps: [],
      fine: false,
      placed: [root],
    };
  }

  /** Puts `ops` for the roots, with the temporaries of `edited` for those of the variant. */
  private place({ placed }: Variant, roots: readonly Op[], edited: Edited, ops: readonly Op[]): Op[] {
    const path = pathTo(this.module, keyOf(roots[0]));
    const others = siblingsOf(path).filter((op) => roots.includes(op) || !placed.includes(op));
    const made = withTemporaries(edited, ops);
    this.module = withSiblings(path, withRootsReplaced(others, roots, made));
    return made;
  }

  private batchWith(variable: Value): Batch {
    const batch = [...this.batches.values()].findLast(({ model }) =>
      model.nest.statements.some(({ loops }) => loops.some(({ value }) => value === variable)),
    );
    if (!batch) throw new Error(`the loop ${variable.name} has no open tree`);
    return batch;
  }

  private keep(batch: Batch): void {
    for (const root of rootsOf(batch.model.nest)) this.batches.set(keyOf(root), batch);
  }
}

/** A tree may be illegal on the way to a legal one. The line at fault is the first after which it stays so. */
function blamed({ model, edits, lines }: Batch, last: Fault): Refusal {
  let [count, fault] = [edits.length, last];
  for (; count > 1; count--) {
    const tested = test(model, edits.slice(0, count - 1));
    if (!("kind" in tested)) break;
    fault = tested;
  }
  return new Refusal(lines[count - 1], model, fault);
}
