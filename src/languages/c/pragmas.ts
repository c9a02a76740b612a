/** What the pragmas of a file say about its loops. */
import type { Span } from "../../ir/ir.js";
import { unfit } from "../kernel/unfit.js";
import { lastAt } from "../markers.js";
import type { Dialect } from "./dialect.js";
import { afterSpace, type Outline, type Pragma } from "./outline.js";

const DIRECTIVE = /^(omp|acc)\b/;
/** These do not bear on a loop. */
const HARMLESS =
  /^(scop|endscop|loopwright on|message|(GCC|clang) diagnostic|pack|once|GCC (visibility|pop_options)|float_control\s*\(\s*pop)\b/;
/** These change what arithmetic means, or how a struct is stored. */
const STRICT =
  /^(STDC\s+(FENV_ACCESS\s+ON|FP_CONTRACT\s+ON|FENV_ROUND)|float_control|clang\s+fp|GCC\s+optimize|scalar_storage_order)/;

export class Pragmas {
  private readonly all: readonly Pragma[];
  private readonly scops: readonly Pragma[];
  /** From each pragma on, the one in force that changes what arithmetic means. */
  private readonly modes: { readonly start: number; readonly strict?: string }[] = [];
  /** The pragmas that stand directly before the token at each offset. */
  private readonly leading = new Map<number, Pragma[]>();

  constructor({ pragmas, text }: Outline, { obeysDirectives }: Dialect) {
    this.all = pragmas.filter((pragma) => obeysDirectives || !DIRECTIVE.test(pragma.text));
    this.scops = pragmas.filter((pragma) => /^(end)?scop$/.test(pragma.text));
    const stack: (string | undefined)[] = [undefined];
    for (const pragma of this.all) {
      if (/^(float_control.*\bpush\b|GCC\s+push_options)/.test(pragma.text)) stack.push(stack.at(-1));
      if (/^(float_control.*\bpop\b|GCC\s+pop_options)/.test(pragma.text)) stack.length = Math.max(1, stack.length - 1);
      else if (STRICT.test(pragma.text)) stack[stack.length - 1] = pragma.text;
      this.modes.push({ start: pragma.start, strict: stack.at(-1) });
      const next = afterSpace(text, pragma.end);
      this.leading.set(next, [...(this.leading.get(next) ?? []), pragma]);
    }
  }

  get hasDirectives(): boolean {
    return this.all.some(({ text }) => DIRECTIVE.test(text));
  }

  /** Where a file marks any region with `#pragma scop`, only those count. */
  isMarked({ start, end }: Span): boolean {
    const at = lastAt(this.scops, start, (pragma) => pragma.start);
    return (
      this.scops.length === 0 || (this.scops[at]?.text === "scop" && (this.scops.at(at + 1)?.start ?? Infinity) >= end)
    );
  }

  /** The one that governs the statement or the function that starts here. */
  before(offset: number): Pragma | undefined {
    return this.leading.get(offset)?.find(({ text }) => !HARMLESS.test(text));
  }

  /** How many levels of loops the pragma keeps as they are, from its own statement down. */
  reachOf({ text }: Pragma): number {
    if (
      /^loopwright\b|^acc\b|\b(simd|target|teams|ordered|atomic|tile|unroll|declare)\b/.test(text) &&
      !/^(GCC |clang |unroll)/.test(text)
    )
      return Infinity;
    const [, levels = "1"] = /\bcollapse\s*\(([^)]*)\)/.exec(text) ?? [];
    return Number(levels) || Infinity;
  }

  /** Throws if a pragma has a say in this text. */
  check({ start, end }: Span): void {
    const strict = this.modes[lastAt(this.modes, start, (mode) => mode.start)]?.strict;
    if (strict) unfit(`'#pragma ${strict}' is in force`);
    for (
      let at = lastAt(this.all, start, (pragma) => pragma.start) + 1;
      at < this.all.length && this.all[at].start < end;
      at++
    ) {
      const { text, start: offset } = this.all[at];
      if (!HARMLESS.test(text)) unfit(`it holds '#pragma ${text}'`, undefined, offset);
    }
  }
}
