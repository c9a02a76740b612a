import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { failed, run } from "#dist/passes/run.js";
import { Random } from "./generator/random.js";

const rules = loadRules({ files: [], parameters: {} });

/** Gives the `output`, what is said of the ops that are `left`, and the `decisions` on nests. */
export function raised(text, { pipeline = "affine-raise", preserveSource = false } = {}) {
  const [left, decisions] = [[], []];
  const { output, diagnostics } = run({
    source: { name: "input.mlir", text },
    passes: parsePipeline(pipeline),
    rules: () => rules,
    preserveSource,
    record: ({ decision }) => decisions.push(decision),
    recordRaising: (raising) => raising.status === "skipped" && left.push(raising),
  });
  if (failed(diagnostics)) throw new Error(`${JSON.stringify(diagnostics)}\n${text}`);
  return { output, left, decisions };
}

const PREDICATES = "eq ne slt sle sgt sge ult ule ugt uge".split(" ");
const BINARY = "addi addi subi muli minsi maxsi minui maxui andi".split(" ");
const BY_CONSTANT = "divsi divui remsi remui floordivsi ceildivsi shli shrsi shrui".split(" ");

/**
 * Two loops of `i8` whose bounds, guard and subscript are random arithmetic, much of which wraps. The kernel takes one
 * `i8`, and its result depends on every element that it visits, and on their order.
 */
export function narrowProgram(seed) {
  const random = new Random(seed);
  const lines = [];
  const emit = (text) => `%v${lines.push(`%v${lines.length + 1} = arith.${text}`)}`;
  const constant = (values) => emit(`constant ${random.pick(values)} : i8`);
  const compare = (a, b) => emit(`cmpi ${random.pick(PREDICATES)}, ${a}, ${b} : i8`);
  const term = (leaves, depth) => {
    const kind = random.pick(depth === 0 ? ["leaf", "leaf", "constant"] : ["leaf", "binary", "binary", "by", "select"]);
    if (kind === "leaf") return random.pick(leaves);
    if (kind === "constant") return constant([0, 1, 2, 3, 7, -1, -5, 20, 100, 127, -128]);
    const a = term(leaves, depth - 1);
    if (kind === "by") return emit(`${random.pick(BY_CONSTANT)} ${a}, ${constant([1, 2, 3, 6])} : i8`);
    const b = term(leaves, depth - 1);
    if (kind === "binary") return emit(`${random.pick(BINARY)} ${a}, ${b} : i8`);
    return emit(`select ${compare(a, b)}, ${random.pick([`${a}, ${b}`, `${b}, ${a}`])} : i8`);
  };
  const open = (variable, lower, upper) => lines.push(`scf.for ${variable} = ${lower} to ${upper} step %one : i8 {`);
  const visit = (amount) => {
    const at = emit(`index_cast ${term(["%i", "%j"], 2)} : i8 to index`);
    const shifted = emit(`addi ${at}, %middle : index`);
    const old = `%old${amount}`;
    lines.push(`${old} = memref.load %A[${shifted}] : memref<256xi32>`);
    const sum = emit(`addi ${emit(`muli ${old}, %three : i32`)}, ${emit(`constant ${amount} : i32`)} : i32`);
    lines.push(`memref.store ${sum}, %A[${shifted}] : memref<256xi32>`);
  };
  const [lower, upper] = random.pick([
    [0, 9],
    [-4, 5],
    [120, 127],
    [-128, -122],
    [1, 4],
  ]);
  open("%i", constant([lower]), constant([upper]));
  open("%j", term(["%i"], 1), term(["%i", "%n"], 2));
  const test = () => compare(term(["%i", "%j", "%n"], 1), term(["%i", "%j"], 0));
  const join = random.pick(["andi", "ori", "xori", "not", "none"]);
  const first = test();
  const second = { not: () => "%true", none: () => first }[join] ?? test;
  lines.push(`scf.if ${emit(`${{ not: "xori", none: "andi" }[join] ?? join} ${first}, ${second()} : i1`)} {`);
  visit(1);
  lines.push("} else {");
  visit(2);
  return `func.func @kernel(%A: memref<256xi32>, %n: i8) {
    %true = arith.constant true
    %one = arith.constant 1 : i8
    %three = arith.constant 3 : i32
    %middle = arith.constant 128 : index
    ${lines.join("\n")}
    }}}
    return
  }`;
}
