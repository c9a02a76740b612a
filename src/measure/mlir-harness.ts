/** A function that stays MLIR, and the C that calls it once LLVM's tools have lowered it. */
import { Prelude } from "../emit/prelude.js";
import { Symbols } from "../emit/symbols.js";
import { UNIT } from "../ir/attributes.js";
import { signatureOf } from "../ir/dialects/builtin.js";
import { opWith, type Op, type Unit } from "../ir/ir.js";
import { walk } from "../ir/ops.js";
import { print } from "../ir/print.js";
import { UserError } from "../source.js";
import type { Argument } from "./call.js";
import { callbacksOf, Harness, type Program } from "./harness.js";

/** The entry is renamed, since it may be called `main`. */
const ENTRY = "lw_entry";
/** Words of room for each result. A memref takes three, and two for each dimension. */
const RESULT_WORDS = 64;

/** The entry and what it uses. Other functions might not link, and LLVM translates no module within a module. */
function onlyWhatRuns(module: Op, entry: Op): Op {
  const reached = new Symbols(module).reachedFrom(entry);
  const attributes = new Map(entry.attributes)
    .set("sym_name", { kind: "string", value: ENTRY })
    .set("llvm.emit_c_interface", UNIT);
  const kept = [...reached].map((op) => (op === entry ? opWith(op, { attributes }) : op));
  return opWith(module, { regions: [{ blocks: [{ args: [], ops: kept }] }] });
}

/** It is only timed: its new buffers do not start as zeros, so its results might differ from run to run. */
export function loweredProgramOf(unit: Unit, entry: Op, args: readonly Argument[]): Program {
  const { results } = signatureOf(entry.attributes);
  if (results.some(({ kind }) => kind === "vector"))
    throw new UserError("C cannot receive the vector that the function returns");
  const module = onlyWhatRuns(unit.module, entry);
  let isThreaded = false;
  walk(module, ({ name }) => (isThreaded ||= name.endsWith(".parallel")));

  const prelude = new Prelude({ punned: false, volatile: false });
  const harness = new Harness(prelude);
  const passed = args.map((arg, position): readonly [type: string, value: string] => {
    if (arg.kind === "scalar")
      return [prelude.type(arg.value.type ?? { kind: "index" }), harness.argument(arg, position)[0]];
    const { base, offset, sizes, strides } = harness.buffer(arg, position);
    return ["void *", `(int64_t[]){${[`(int64_t)${base}`, `(int64_t)${base}`, offset, ...sizes, ...strides].join()}}`];
  });
  // MLIR's C interface returns one number as C does, and anything else through a pointer that comes first.
  if (results.length > 1 || results[0]?.kind === "memref")
    passed.unshift(["void *", `(int64_t[${RESULT_WORDS * results.length}]){0}`]);
  const call = [
    `extern void _mlir_ciface_${ENTRY}(${passed.map(([type]) => type).join() || "void"});`,
    `_mlir_ciface_${ENTRY}(${passed.map(([, value]) => value).join()});`,
  ];
  const callbacks = callbacksOf({ ...harness.parts, see_memory: [] }, call, isThreaded);
  return {
    text: print({ ...unit, module }),
    isThreaded,
    outputs: [],
    mlir: { harness: `${prelude.text()}\n${callbacks}` },
  };
}
