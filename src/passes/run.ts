/** Text in, text out: reads each chunk of a file, runs the passes on it, and prints it. */
import type { Database, Layer } from "../datalog/database.js";
import type { Op, Span, Unit } from "../ir/ir.js";
import { printPreserving } from "../ir/preserve.js";
import { print } from "../ir/print.js";
import { read } from "../ir/read.js";
import { requireEveryByte } from "../ir/reader/encoding.js";
import { isLoop } from "../region/extract.js";
import { walk } from "../ir/ops.js";
import { diagnostic, UserError, type Diagnostic, type Source } from "../source.js";
import type { NestHistory } from "./history.js";
import { OnlyRaised } from "./only-raised.js";
import type { PassContext } from "./pass.js";
import type { PassCall } from "./pipeline.js";
import { RAISE, suggestRaising } from "./raise.js";
import { onceEach, type Raising, type RaisingListener } from "./raising.js";
import type { Rules } from "./rules.js";
import { NameCheck } from "./rules/names.js";

/** A file of another language than MLIR, with a function of the IR for each of its regions. */
export interface Translation {
  readonly unit: Unit;
  /** What its reader tells the rules. */
  readonly facts: Layer["facts"];
  /** The loops that are in no region, and why. */
  readonly left: readonly { readonly raising: Raising; readonly span: Span }[];
  /** The file in its own language, with the regions that have changed. It may add warnings. */
  readonly write: (module: Op, rules: () => Database, diagnostics: Diagnostic[]) => string;
  /** The module as MLIR, which says of each function what it takes for granted. */
  readonly print: (module: Op) => string;
  /** What is tested before the loops of a function run. With `mayOverlap`, that includes where its buffers lie. */
  readonly assumptionsOf?: (name: string) => { readonly claims: readonly string[]; readonly mayOverlap: boolean };
}

export interface Job {
  readonly source: Source;
  /** Present if the source is not MLIR. */
  readonly translation?: Translation;
  readonly passes: readonly PassCall[];
  /** Called only if there is a pass to run. */
  readonly rules: () => Rules;
  readonly splitInputFile?: boolean;
  readonly preserveSource?: boolean;
  /** Takes the printer's place. It is given what was read, and what the passes made of it. It may add warnings. */
  readonly write?: (unit: Unit, module: Op, diagnostics: Diagnostic[]) => string;
  /** Is given each module as it was read. */
  readonly see?: (module: Op) => void;
  readonly record?: (history: NestHistory) => void;
  readonly recordRaising?: RaisingListener;
  /** Is told of each run of a pass, and may listen to its changes. */
  readonly follow?: (
    pass: PassCall,
    module: Op,
  ) => Pick<PassContext, "recordChange" | "recordRaised" | "recordFunctionEdit" | "recordEdited">;
}

export interface Run {
  /** Empty for each chunk that failed. */
  readonly output: string;
  readonly diagnostics: readonly Diagnostic[];
}

const SPLIT_MARKER = "// -----";

export function run(job: Job): Run {
  const diagnostics: Diagnostic[] = [];
  const rules = job.passes.length > 0 ? job.rules() : undefined;
  diagnostics.push(...(rules?.warnings ?? []));
  const names = rules && new NameCheck(rules.database.program);
  const outputs = chunksOf(job).map((span) => {
    try {
      const { translation } = job;
      const unit = translation?.unit ?? read(job.source, span);
      for (const { raising, span } of translation?.left ?? []) job.recordRaising?.(raising, span);
      if (job.preserveSource && !translation) requireEveryByte(job.source, span);
      names?.see(unit.module);
      job.see?.(unit.module);
      if (translation && !job.write) return translatedBack(translation, job, rules, diagnostics);
      const module = rules ? transform(unit, job, rules, diagnostics) : unit.module;
      if (job.write) return job.write(unit, module, diagnostics);
      return job.preserveSource ? printPreserving(unit, module) : print({ ...unit, module });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      diagnostics.push(error.diagnostic);
      return "";
    }
  });
  if (!failed(diagnostics)) for (const { script } of job.passes) script?.finish();
  if (names && !failed(diagnostics)) diagnostics.push(...names.warnings());
  return { output: outputs.join(job.preserveSource ? SPLIT_MARKER : `${SPLIT_MARKER}\n`), diagnostics };
}

export function failed(diagnostics: readonly Diagnostic[]): boolean {
  return diagnostics.some(({ severity }) => severity === "error");
}

function chunksOf({ source: { text }, splitInputFile }: Job): Span[] {
  // As in mlir-opt, a longer row of dashes is only a comment.
  const cuts = splitInputFile ? [...text.matchAll(/\/\/ -----(?!-)/g)].map(({ index }) => index) : [];
  return [...cuts, text.length].map((end, chunk) => ({
    start: chunk === 0 ? 0 : cuts[chunk - 1] + SPLIT_MARKER.length,
    end,
  }));
}

function translatedBack(
  { unit, write }: Translation,
  job: Job,
  rules: Rules | undefined,
  diagnostics: Diagnostic[],
): string {
  const raised = new OnlyRaised(unit.module);
  const follow: Job["follow"] = (pass, module) => {
    const listeners = job.follow?.(pass, module);
    const recordRaised = (func: Op, from: Op): void => {
      raised.record(func, from);
      listeners?.recordRaised?.(func, from);
    };
    return { ...listeners, recordRaised };
  };
  const module = rules ? transform(unit, { ...job, follow }, rules, diagnostics) : unit.module;
  return write(raised.undone(module), () => job.rules().database, diagnostics);
}

function transform({ module, source }: Unit, job: Job, rules: Rules, diagnostics: Diagnostic[]): Op {
  const database = job.translation ? rules.database.extend({ facts: job.translation.facts }) : rules.database;
  diagnostics.push(...loweringNote(module, source));
  // A reader has made affine all that can be.
  const recordRaising = job.recordRaising && !job.translation ? onceEach(job.recordRaising) : undefined;
  if (!job.translation && !job.passes.some(({ enabled }) => enabled.includes(RAISE)))
    suggestRaising(module, { source, rules: database, recordRaising });
  return job.passes.reduce(
    (current, pass) =>
      pass.run(current, {
        pass: pass.name,
        source,
        recordRaising,
        ...job.follow?.(pass, current),
        isClaimed: pass.script ? undefined : job.passes.find(({ script }) => script)?.script?.claims,
        given: pass.given,
        enabled: pass.enabled,
        rules: database.extend({
          facts: {
            enabled: pass.enabled.map((option) => [option]),
            forced: pass.forced.map((option) => [option]),
            option_value: Object.entries(pass.numbers),
          },
        }),
        explains: job.record !== undefined,
        record: (history) => {
          if (history.warning) diagnostics.push(history.warning);
          job.record?.(history);
        },
      }),
    module,
  );
}

function loweringNote(module: Op, source: Source): Diagnostic[] {
  const found: { loop?: Op; linalg?: Op } = {};
  walk(module, (op) => {
    if (isLoop(op)) found.loop = op;
    if (op.name.startsWith("linalg.")) found.linalg ??= op;
  });
  if (found.loop || !found.linalg) return [];
  const lower = "mlir-opt -one-shot-bufferize=bufferize-function-boundaries -convert-linalg-to-affine-loops";
  const position = { source, offset: found.linalg.span?.start ?? 0 };
  return [diagnostic("note", `there are linalg ops but no affine loops; lower them first with '${lower}'`, position)];
}
