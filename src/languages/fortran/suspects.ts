/** Whether a file may have something to optimize, as far as its words tell. */
import type { Scanned } from "./scan.js";

const DO = /^(?:\w+:)?do(?:\d+,?)?(?:\w+=.*,|concurrent\()/;
const TARGET = /^(?:if\(.*?\))??(?:[\w%(),]*%)?(\w+)(\([^=]*\))?=(?!>)/;

export function isSuspect(scanned: readonly Scanned[]): boolean {
  const texts = scanned.map(({ text }) => text.toLowerCase());
  const declarations = texts.filter((text) =>
    /^(real|integer|double|logical|dimension|common|allocatable|pointer|target|associate)/.test(text),
  );
  const arrays = new Set(
    declarations.flatMap((text) => text.match(/dimension\(|associate/.test(text) ? /\w+/g : /\w+(?=\()/g) ?? []),
  );
  // In `REAL A(N)`, the name follows a keyword at once.
  const ends = [...arrays].map((word) =>
    word.replace(/^(real|integer|doubleprecision|logical|dimension|allocatable|pointer|target|common)?\d*/, ""),
  );
  const mayBeArray = (name: string): boolean => arrays.has(name) || ends.includes(name);
  const hasModules = texts.some((text) => /^use[\w,:]/.test(text) && !TARGET.test(text));
  let depth = 0;
  const labels: number[] = [];
  return scanned.some(({ label }, at) => {
    const text = texts[at];
    if (DO.test(text)) {
      labels[depth] = Number(/^(?:\w+:)?do(\d*)/.exec(text)?.[1]);
      return depth++ > 0 || text.includes("concurrent(");
    }
    if (depth > 0 && (label === labels[depth - 1] || text.startsWith("enddo"))) depth--;
    if (/^(\w+:)?(where|forall)\(/.test(text)) return true;
    const [target, name, subscripts] = TARGET.exec(text) ?? [];
    if (!target) return false;
    const mayBeWhole = subscripts ? subscripts.includes(":") : hasModules || mayBeArray(name);
    return mayBeWhole || /\b(sum|product|dot_product|matmul|maxval|minval|count|any|all)\(/.test(text);
  });
}
