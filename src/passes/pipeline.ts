/** The passes by name, and their options. */
import { parse, SyntaxError } from "#grammar/pipeline";
import { didYouMean } from "../datalog/nearest.js";
import type { Op } from "../ir/ir.js";
import { UserError, type Source } from "../source.js";
import { anchored } from "./anchors.js";
import { editingFunctionsFirst } from "./function/stage.js";
import { interchange } from "./interchange.js";
import { optimize } from "./optimize.js";
import { ABILITIES, EXACT, settingsOf, STAGES, type Option, type OptionTable, type Settings } from "./options.js";
import type { Pass } from "./pass.js";
import { RAISE, raise, raisingFirst } from "./raise.js";
import type { RuleSettings } from "./rules.js";

export interface PassDefinition {
  readonly summary: string;
  readonly run: Pass;
  readonly options: OptionTable;
  /** The switches that are on unless an option says otherwise. */
  readonly defaults?: readonly string[];
}

const reorder: Pass = (module, context) => (context.enabled.length > 0 ? optimize : interchange)(module, context);

export const PASSES: ReadonlyMap<string, PassDefinition> = new Map([
  [
    "affine-loop-interchange",
    {
      summary: "reorder and distribute loops, for locality and parallelism",
      run: raisingFirst(reorder),
      options: ABILITIES,
    },
  ],
  [
    "affine-loop-optimize",
    {
      summary: "all that keeps results bit for bit: the options above, and these",
      run: raisingFirst(editingFunctionsFirst(optimize)),
      options: { ...ABILITIES, ...STAGES },
      defaults: EXACT,
    },
  ],
  [
    "affine-raise",
    { summary: "rewrite scf loops and memref accesses as affine ones", run: raise, options: {}, defaults: [RAISE] },
  ],
]);

export interface PassCall extends Settings {
  readonly name: string;
  readonly run: Pass;
  /** Present for a script. */
  readonly script?: {
    readonly source: Source;
    /** The first word of each line that makes an edit, and where it stands. */
    readonly lines: readonly { readonly kind: string; readonly offset: number }[];
    /** Whether it has edited or kept the op, in a part of the file that it has run on. */
    readonly claims: (op: Op) => boolean;
    /** Throws if it names a function that no part had. */
    readonly finish: () => void;
  };
}

/** Interchange with no option on. */
export function isPlain({ name, enabled }: PassCall): boolean {
  return name === "affine-loop-interchange" && enabled.length === 0;
}

/** Plain interchange reads no rule of a later stage. A user's file or setting may name anything in the base. */
export function needsStages(passes: readonly PassCall[], { files, parameters }: RuleSettings): boolean {
  return !passes.every(isPlain) || files.length > 0 || Object.keys(parameters).length > 0;
}

interface Written {
  readonly name: string;
  readonly options: readonly Option[];
  readonly anchors: readonly string[];
}

/** `builtin.module(func.func(pass{a=1}))`, or just `pass{a=1},other`. */
export function parsePipeline(text: string): PassCall[] {
  const passes = parseFrom("StartPipeline", text) as readonly Written[];
  return passes.map(({ name, options, anchors }) => {
    const call = callOf(name, options);
    return { ...call, run: anchored(call.run, anchors) };
  });
}

/** A pass as a flag gives it, with options such as `a=1 b=2`. */
export function parsePass(name: string, options: string): PassCall {
  return callOf(name, parseFrom("StartOptions", options) as readonly Option[]);
}

function parseFrom(startRule: string, text: string): unknown {
  try {
    return parse(text, { startRule });
  } catch (error) {
    if (error instanceof RangeError) throw new UserError("the pass pipeline is nested too deeply");
    if (!(error instanceof SyntaxError)) throw error;
    throw new UserError(`cannot read '${text}' at column ${error.location.start.offset + 1}: ${error.message}`);
  }
}

export function unknownPass(name: string): UserError {
  const near = didYouMean(
    name,
    [...PASSES.keys()].filter((known) => Math.abs(known.length - name.length) <= 2),
  );
  const pipe = `If it is a pass of mlir-opt, use a pipe: loopwright -affine-loop-interchange FILE | mlir-opt -${name}`;
  return new UserError(`Loopwright has no pass or flag named '${name}'${near || "."} ${pipe}`);
}

function callOf(name: string, options: readonly Option[]): PassCall {
  const definition = PASSES.get(name);
  if (!definition) throw unknownPass(name);
  return { name, run: definition.run, ...settingsOf(name, definition.options, definition.defaults ?? [], options) };
}
