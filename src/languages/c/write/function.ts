/** A region's optimized loops as a static function of C. It gives 0, and has done nothing, if it gets no scratch memory. */
import { Body, memrefTypeOf, variablesFor } from "../../../emit/body.js";
import { integersIn } from "../../../emit/integers.js";
import { shapeOf } from "../../../emit/memory.js";
import { Names } from "../../../emit/names.js";
import { pragmasIn } from "../../../emit/pragmas.js";
import type { Prelude } from "../../../emit/prelude.js";
import { fusibleIn } from "../../../emit/products.js";
import { slotsOf } from "../../../emit/slots.js";
import { declaration } from "../../../emit/text.js";
import { WRITERS } from "../../../emit/writers.js";
import { typeOf } from "../../../ir/dialects/definition.js";
import { opWith, type Op } from "../../../ir/ir.js";
import { Malformed } from "../../../ir/malformed.js";
import { bodyOf, countUses } from "../../../ir/ops.js";
import type { Analysis } from "../../../passes/analysis.js";
import { OWN_PART, scratchOf } from "../../kernel/scratch.js";
import { unfit } from "../../kernel/unfit.js";
import { foldedIn } from "./folding.js";

export interface Helper {
  readonly text: string;
  /** Its parameters before those for results: each is a part of the function's argument at `position`. */
  readonly parameters: readonly { readonly position: number; readonly suffix: string }[];
  readonly resultTypes: readonly string[];
}

const SCRATCH = `/* The size is a double, which cannot overflow. */
static inline void *lw_allocate(double bytes) {
  return bytes < (double)(__SIZE_MAX__ / 4) ? __builtin_malloc((__SIZE_TYPE__)bytes + 64) : 0;
}
static inline void *lw_aligned(void *memory) { return (char *)memory + (-(uintptr_t)memory & 63); }`;

const THREADS = `#ifdef _OPENMP
int omp_get_max_threads(void), omp_get_thread_num(void);
#define lw_team() omp_get_max_threads()
#define lw_thread() omp_get_thread_num()
#else
#define lw_team() 1
#define lw_thread() 0
#endif`;

/** No variable gets one of the `taken` names. */
export function helperFor(
  func: Op,
  name: string,
  analysis: Analysis,
  prelude: Prelude,
  taken: Iterable<string>,
): Helper {
  const { prologue, threaded, body } = scratchOf(func);
  const { args } = bodyOf(func);
  const whole = opWith(func, { regions: [{ blocks: [{ args, ops: [...prologue, ...body] }] }] });
  const names = new Names();
  for (const each of taken) names.reserve(each);
  const memories: string[] = [];
  const shares = new Map<unknown, string>();
  const uses = countUses(whole);

  function allocate(op: Op): void {
    const [result] = op.results;
    // Packing may leave a buffer that nothing uses, of which compilers would warn.
    if (!uses.has(result)) return;
    const { memref, length } = shapeOf(op, out);
    const cell = prelude.cell(memrefTypeOf(result).element);
    prelude.need(SCRATCH);
    if (threaded.has(op)) prelude.need(THREADS);
    const count = memref.sizes.reduce(
      (all, size) => (/^\d+$/.test(size) ? `${all} * ${size}` : `${all} * ${prelude.call("max", size, "1")}`),
      `(double)sizeof(${cell})`,
    );
    const memory = out.constant(
      `${result.name ?? "scratch"}_memory`,
      "void *",
      `lw_allocate(${threaded.has(op) ? `(${count} + 64 * sizeof(${cell})) * lw_team()` : count})`,
    );
    out.line(`if (!${memory}) ${memories.length > 0 ? `{ ${releases()} return 0; }` : "return 0;"}`);
    memories.push(memory);
    out.defineMemref(result, { ...memref, base: `(${cell} *)lw_aligned(${memory})` });
    out.origins.set(out.of(result), "distinct");
    shares.set(result, `(${length} + 63) / 64 * 64`);
  }

  function write(op: Op): void {
    const [all] = op.operands;
    if (op.name === "memref.alloc") return allocate(op);
    if (op.name === OWN_PART)
      return out.defineMemref(op.results[0], {
        ...out.memref(all),
        base: `${out.memref(all).base} + lw_thread() * (${shares.get(all)})`,
      });
    try {
      (WRITERS.get(op.name) ?? unfit(`C has no way to write ${op.name}`))(op, out);
    } catch (error) {
      throw error instanceof Malformed ? unfit(`C has no way to write ${op.name}: ${error.message}`) : error;
    }
  }

  const releases = (): string => memories.map((memory) => `__builtin_free(${memory});`).join(" ");
  const out: Body = new Body({
    owner: name.replace(/^lw_/, ""),
    prelude,
    names,
    ...pragmasIn(func, analysis, false),
    zeroed: false,
    integers: integersIn(whole),
    fusible: fusibleIn([whole]),
    folded: foldedIn(whole),
    symbol: () => unfit("it names a symbol"),
    write,
  });
  const given = args.flatMap((arg, position) => {
    const slots = slotsOf(typeOf(arg), prelude);
    return out.name(arg).map((variable, at) => ({ ...variable, position, suffix: slots[at].suffix }));
  });
  for (const { type, name } of given) if (type.endsWith("*")) out.origins.set(name, "distinct");
  const returned = body[body.length - 1].operands;
  const results = returned.flatMap((value) =>
    variablesFor(`${value.name ?? "result"}_out`, slotsOf(typeOf(value), prelude), out),
  );
  out.block(bodyOf(whole));
  results.forEach(({ name }, at) => out.line(`*${name} = ${out.of(returned[at])};`));
  if (memories.length > 0) out.line(releases());
  out.line("return 1;");

  const words = new Set(out.lines.join("\n").match(/\w+/g));
  const used = given.filter(({ name }) => words.has(name));
  const list = [
    ...used.map(({ type, name }) => declaration(type.endsWith("*") ? `${type}restrict` : type, name)),
    ...results.map(({ type, name }) => declaration(type, `*${name}`)),
  ];
  const functions = [
    ...out.outlined,
    { head: `__attribute__((noinline))\nstatic int ${name}(${list.join(", ") || "void"})`, body: out.lines },
  ];
  const text = functions.map(({ head, body = [] }) => `${head} {\n${body.join("\n")}\n}\n`).join("\n");
  return {
    text: text.replace(/^\s*#pragma omp.*/gm, "#ifdef _OPENMP\n$&\n#endif"),
    parameters: used,
    resultTypes: results.map(({ type }) => type),
  };
}

const BUILT_IN: Readonly<Record<string, string>> = {
  int8_t: "signed char",
  int16_t: "short",
  int32_t: "int",
  int64_t: "long long",
  uint8_t: "unsigned char",
  uint16_t: "unsigned short",
  uint32_t: "unsigned",
  uint64_t: "unsigned long long",
  uintptr_t: "__UINTPTR_TYPE__",
  INT64_MIN: "(-9223372036854775807LL - 1)",
  restrict: "__restrict",
  inline: "__inline__",
};

/** The same C, for a file that may include no header, and may have macros such as `noinline`. */
export function withoutHeaders(text: string): string {
  return text
    .replace(/\b(u?int\w+_t|INT64_MIN|restrict|inline)\b/g, (word) => BUILT_IN[word] ?? word)
    .replace(/__attribute__\(\(.*\)\)/g, (attributes) =>
      attributes.replace(/\b(noinline|vector_size|aligned|may_alias|unused)\b/g, "__$&__"),
    );
}
