/** Writes small kernels briefly, and looks at what Loopwright makes of them. */
import { optimize } from "#dist/index.js";
import { read } from "#dist/ir/read.js";
import { Analysis } from "#dist/passes/analysis.js";
import { rewriteNests } from "#dist/passes/nests.js";
import { loadRules } from "#dist/passes/rules.js";

const names = (text) => text.replace(/\b(?!mod\b|floordiv\b|ceildiv\b|symbol\b)[a-zA-Z]\w*/g, "%$&");

/**
 * MLIR for a function. `buffers` maps names to shapes, such as "8x8xf64", or to "index". In `body`:
 *
 *     for i 0 8 { ... }               a loop; a bound may be a name or `(i + 1)`; `pfor` is an affine.parallel
 *     C[i, j] = A[i, k] B[k, j];      loads, folded in an order-sensitive way, and a store
 *     `any MLIR`                      as it stands
 */
export function kernel(buffers, body, { name = "kernel", before = "", after = "" } = {}) {
  const typeOf = (buffer) => (buffers[buffer] === "index" ? "index" : `memref<${buffers[buffer]}>`);
  const symbols = Object.keys(buffers).filter((key) => buffers[key] === "index");
  const subscripts = (text) =>
    names(text).replace(/%(\w+)/g, (use, key) => (symbols.includes(key) ? `symbol(${use})` : use));
  const bound = (text) => {
    if (/^-?\d+$/.test(text)) return text;
    const used = [...new Set(names(text).match(/(?<=%)\w+/g))];
    const [dims, syms] = [used.filter((key) => !symbols.includes(key)), used.filter((key) => symbols.includes(key))];
    return `affine_map<(${dims})[${syms}] -> (${text})>(${names(dims.join())})[${names(syms.join())}]`;
  };
  let values = 0;
  const statement = (target, at, sources) => {
    const element = /\w+?(?=,|$)/.exec(buffers[target].split(",")[0].replace(/^([\d?]+x)*/, ""))[0];
    const [add, multiply] = element.startsWith("f") ? ["arith.subf", "arith.mulf"] : ["arith.subi", "arith.muli"];
    const lines = [];
    const emit = (op) => lines.push(`%v${values} = ${op}`) && `%v${values++}`;
    const loads = [...sources.matchAll(/(\w+)\[([^\]]*)\]/g)].map(([, buffer, where]) =>
      emit(`affine.load %${buffer}[${subscripts(where)}] : ${typeOf(buffer)}`),
    );
    if (loads.length === 0) loads.push(emit(`arith.constant ${sources.trim()} : ${element}`));
    const result = loads.reduce((left, right, index) =>
      emit(`${index === 1 && loads.length > 2 ? multiply : add} ${right}, ${left} : ${element}`),
    );
    return [...lines, `affine.store ${result}, %${target}[${subscripts(at)}] : ${typeOf(target)}`].join("\n");
  };
  const pattern =
    /`([^`]*)`|(p?for) (\w+) (\([^)]*\)|\S+) (\([^)]*\)|\S+) (step \d+ )?\{|(\w+)\[([^\]]*)\] =([^;]*);|\}/g;
  const lines = [...body.matchAll(pattern)].map(
    ([, raw, loop, variable, lower, upper, step = "", target, at, sources]) => {
      if (loop === "pfor") return `affine.parallel (%${variable}) = (${subscripts(lower)}) to (${subscripts(upper)}) {`;
      if (loop) return `affine.for %${variable} = ${bound(lower)} to ${bound(upper)} ${step}{`;
      return raw ?? (target ? statement(target, at, sources) : "}");
    },
  );
  const isDefined = (key) => new RegExp(`%${key} = |^ *%${key}, %\\w+ = `, "m").test(`${before}\n${body}`);
  const parameters = Object.keys(buffers).filter((key) => !isDefined(key));
  const head = `func.func @${name}(${parameters.map((key) => `%${key}: ${typeOf(key)}`).join(", ")}) {`;
  return [head, ...(before ? [before] : []), ...lines, "return", "}", after].join("\n");
}

/** The result of `optimize`, which must have no error. */
export function optimized(text, options) {
  const result = optimize(text, options);
  if (result.output === undefined) throw new Error(`${JSON.stringify(result.diagnostics)}\n${text}`);
  return result;
}

/** The order of each chain of loops in the output, as "i,k,j". */
export function orders(text, options) {
  return optimized(text, options).decisions.flatMap((nest) => (nest.parts ?? [nest]).map(({ order }) => order.join()));
}

export const ruleFile = (text) => ({ rules: [{ name: "mine.dl", text }] });

let builtIn;

/** The facts and rules of each nest. */
export function models(text, { enabled = [], rules } = {}) {
  const unit = read({ name: "input.mlir", text });
  const { database } = rules ?? (builtIn ??= loadRules({ files: [], parameters: {} }));
  const analysis = new Analysis(
    database.extend({ facts: { enabled: enabled.map((option) => [option]) } }),
    unit.module,
    unit.source,
  );
  const found = [];
  rewriteNests(unit.module, (loop, name) => {
    found.push({ unit, ...analysis.model(analysis.nestAt(loop), name) });
    return [loop];
  });
  return found;
}

export function permutations(items) {
  if (items.length <= 1) return [items];
  return items.flatMap((item, index) => permutations(items.toSpliced(index, 1)).map((rest) => [item, ...rest]));
}
