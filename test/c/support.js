/** C that needs no preprocessor, read as for gcc on x86-64. */
import { dialectOf } from "#dist/languages/c/dialect.js";
import { outlineOf } from "#dist/languages/c/outline.js";
import { translateExpanded } from "#dist/languages/c/translate.js";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { run } from "#dist/passes/run.js";

const MACROS = { __GNUC__: 12, __SIZEOF_INT__: 4, __SIZEOF_LONG__: 8, __SIZEOF_POINTER__: 8, __SIZEOF_DOUBLE__: 8 };
const DEFINITIONS = Object.entries(MACROS).map(([name, value]) => `#define ${name} ${value}\n`);

let rules;

/** `{mlir, tested, reasons, advice}`, and `optimized()` for the steps that the default pass takes and the C that it writes. */
export function readC(text, flags = []) {
  rules ??= loadRules({ files: [], parameters: {} });
  const dialect = dialectOf(DEFINITIONS.join(""), flags, true);
  const translation = translateExpanded(outlineOf(`# 1 "k.c"\n${text}`), "k.c", dialect, () => rules.database);
  const mlir = translation.print(translation.unit.module);
  return {
    mlir,
    tested: [...mlir.matchAll(/loopwright\.tested = (\[".*?"\])/g)].flatMap(([, list]) => JSON.parse(list)),
    reasons: translation.left.map(({ raising }) => raising.reason).join("\n"),
    advice: translation.left.map(({ raising }) => raising.advice).join("\n"),
    optimized() {
      const decisions = [];
      const job = {
        source: translation.unit.source,
        translation,
        rules: () => rules,
        passes: parsePipeline("affine-loop-optimize"),
      };
      const { output } = run({ ...job, record: ({ decision }) => decisions.push(decision) });
      return {
        output,
        decisions,
        taken: decisions.flatMap(({ steps = [] }) => steps.flatMap(({ step, taken }) => (taken ? step : []))),
      };
    },
  };
}

export const inFunction = (body, before = "") =>
  `${before}\nvoid f(int n, int m, int ld, double *a, double *b, double *c) {\n${body}\n}\n`;

export const overRows = (statement) => `for (int i = 0; i < n; i++)\nfor (int j = 0; j < m; j++) {\n${statement}\n}`;
