/** Branches, jumps between blocks, and calls. */
import { required } from "../ir/attributes.js";
import { typeOf } from "../ir/dialects/definition.js";
import type { Block, Op, Region, Value } from "../ir/ir.js";
import { reject } from "../ir/malformed.js";
import { integersOf, textOf } from "../ir/ops.js";
import type { Body, Writers } from "./body.js";
import { applied } from "./indices.js";
import { bitsOf } from "./prelude.js";
import { slotsOf } from "./slots.js";
import { literal, stringLiteral, unwrapped } from "./text.js";

/** Those that can be reached, in reverse postorder: each after all that define its values. */
function orderOf({ blocks }: Region): Block[] {
  const byLabel = new Map(blocks.map((block) => [block.label, block]));
  const finished: Block[] = [];
  const seen = new Set([blocks[0]]);
  const path = [blocks[0]];
  for (let block = path.at(-1); block; block = path.at(-1)) {
    const successors = (block.ops.at(-1)?.successors ?? []).flatMap((label) => byLabel.get(label) ?? []);
    const next = successors.findLast((successor) => !seen.has(successor));
    if (next) {
      seen.add(next);
      path.push(next);
    } else finished.push(...path.splice(-1));
  }
  return finished.reverse();
}

/** For each successor of a branch, the test under which it is taken. One has none, and is taken otherwise. */
function testsOf(op: Op, out: Body): string[] {
  if (op.name === "cf.br") return [""];
  const flag = out.of(op.operands[0]);
  if (op.name === "cf.cond_br") return [flag, ""];
  const bits = bitsOf(typeOf(op.operands[0]));
  const cases = op.attributes.has("case_values") ? integersOf(op, "case_values") : [];
  return ["", ...cases.map((value) => `${flag} == ${literal(bits === 1 ? value & 1n : BigInt.asIntN(bits, value))}`)];
}

/** `leave` writes what becomes of the values with which the region ends. */
export function writeRegion(region: Region, out: Body, leave: (values: readonly Value[]) => void): void {
  const ends = (op: Op): boolean => /^(func|scf|affine|memref)\./.test(op.name) && !op.foreign;
  const finish = (op: Op): void => (ends(op) ? leave(op.operands) : out.file.write(op, out));
  if (region.blocks.length === 1) return finish(out.block(region.blocks[0]));
  const blocks = orderOf(region);
  const targets = new Map(
    blocks.slice(1).map(({ label, args }) => [label, { name: out.label(), args, variables: out.declare(args) }]),
  );
  const [end, before] = [out.label(), out.stackEscapes];
  out.stackEscapes = true;
  for (const block of blocks) {
    if (block !== blocks[0]) out.line(`${targets.get(block.label)?.name}:;`);
    const branch = out.block(block);
    if (!/^cf\.(br|cond_br|switch)$/.test(branch.name)) {
      finish(branch);
      out.line(`goto ${end};`);
      continue;
    }
    const passed = branch.operands.slice(branch.name === "cf.br" ? 0 : 1);
    const jumps = testsOf(branch, out).map((test, at) => {
      const target = targets.get(branch.successors?.[at]) ?? reject("it branches to its first block");
      return { test, target, values: passed.splice(0, target.args.length) };
    });
    for (const { test, target, values } of jumps.sort((a, b) => Number(!a.test) - Number(!b.test))) {
      out.braces(
        () => test && `if (${test})`,
        () => {
          out.assign(target.variables, values);
          out.line(`goto ${target.name};`);
        },
      );
    }
  }
  out.line(`${end}:;`);
  out.stackEscapes = before;
}

/** Writes each region under its header. Whichever runs gives the results. */
function alternatives(op: Op, headers: readonly string[], regions: readonly Region[], out: Body): void {
  const results = out.declare(op.results);
  regions.forEach((region, at) => {
    if (region.blocks.length === 0) return;
    out.braces(
      () => headers[at],
      () => writeRegion(region, out, (values) => out.assign(results, values)),
    );
  });
}

function affineIf(op: Op, out: Body): void {
  const { dims, symbols, constraints } = required(op.attributes, "condition", "set").set;
  const exprs = applied({ dims, symbols, results: constraints.map(({ expr }) => expr) }, op.operands, out);
  const tests = exprs.map((expr, at) => `${expr} ${constraints[at].equality ? "==" : ">="} 0`);
  alternatives(op, [`if (${tests.join(" && ") || "1"})`, "else"], op.regions, out);
}

function indexSwitch(op: Op, out: Body): void {
  const selector = out.of(op.operands[0]);
  const headers = integersOf(op, "cases").map(
    (value, at) => `${at ? "else " : ""}if (${selector} == ${literal(value)})`,
  );
  const [otherwise, ...cases] = op.regions;
  alternatives(op, [...headers, cases.length > 0 ? "else" : ""], [...cases, otherwise], out);
}

/** A function returns a result that is one slot, and writes any others through pointers after its arguments. */
function call(op: Op, out: Body): void {
  const [callee, args] = [out.file.symbol(textOf(op, "callee")), out.flat(op.operands)];
  const slots = op.results.flatMap((result) => slotsOf(typeOf(result), out.prelude));
  if (slots.length === 1) {
    out.bind(op.results[0], out.constant(op.results[0].name, slots[0].type, `${callee}(${args.join(", ")})`));
    return;
  }
  const pointers = out.declare(op.results).map(({ name }) => `&${name}`);
  out.line(`${callee}(${[...args, ...pointers].join(", ")});`);
}

const FAIL = `void abort(void);
int dprintf(int, const char *, ...);
static inline void lw_fail(const char *message) { dprintf(2, "%s\\n", message); abort(); }`;

const scope = (op: Op, out: Body): void => alternatives(op, [""], op.regions, out);

export const CONTROL: Writers = {
  "affine.if": affineIf,
  "scf.if": (op, out) => alternatives(op, [`if (${unwrapped(out.of(op.operands[0]))})`, "else"], op.regions, out),
  "scf.index_switch": indexSwitch,
  "scf.execute_region": scope,
  "memref.alloca_scope": scope,
  "func.call": call,
  "cf.assert": (op, out) => {
    out.prelude.need(FAIL);
    out.line(`if (!${out.of(op.operands[0])}) lw_fail(${stringLiteral(textOf(op, "msg") ?? "")});`);
  },
};
