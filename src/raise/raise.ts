/**
 * Rewrites the sites of a function that the rules have raised. Values keep their identity, so most uses stay as they are.
 *
 *     scf.for %i = %c0 to %n step %c1 : i32 {            %0 = arith.index_cast %n : i32 to index
 *       %j = arith.addi %i, %c1 overflow<nsw> : i32      affine.for %i = 0 to %0 {
 *       %k = arith.index_cast %j : i32 to index            affine.store %x, %A[%i + 1]
 *       memref.store %x, %A[%k]
 */
import type { Database, Tuple, Value as Datum } from "../datalog/database.js";
import { hasCandidate, subscriptsFrom, type RaiseFacts } from "../facts/raise.js";
import { denseIntegers, integer } from "../ir/attributes.js";
import { combine, constant } from "../ir/affine.js";
import { blockWith, opWith, type AffineExpr, type Attribute, type Op, type Region, type Value } from "../ir/ir.js";
import { INDEX } from "../ir/types.js";
import { bodyOf, countUses, replaceInside } from "../ir/ops.js";
import { affineApply, affineFor, makeOp, region, standingFor, type Range } from "../ir/build.js";
import { MapWriter, plus } from "./maps.js";
import { sweep } from "./sweep.js";
import { Symbols } from "./symbols.js";

const _ = undefined;

export function raiseFunction(func: Op, facts: RaiseFacts, database: Database): Op {
  const raised = new Set(database.rows("raised").flat());
  if (raised.size === 0) return func;
  const uses = countUses(func);
  const replaced = new Map<Value, Value>();
  const blocks = func.regions[0].blocks.map((block) => {
    const raiser = new Raiser(facts, database, { raised, uses, replaced });
    for (const op of block.ops) raiser.symbols.append(hasCandidate(op) ? raiser.rewrite(op) : op);
    return blockWith(block, { ops: raiser.symbols.ops });
  });
  const unchanged = new Set(replaced.size > 0 ? [] : func.regions[0].blocks.flatMap(({ ops }) => ops));
  return sweep(opWith(func, { regions: [{ blocks }] }), replaced, (value) => uses.has(value), unchanged);
}

interface Shared {
  readonly raised: ReadonlySet<Datum>;
  readonly uses: ReadonlyMap<Value, number>;
  /** Gains the results of each `scf.while` that gives others now. */
  readonly replaced: Map<Value, Value>;
}

/** Rewrites the ops of one block of a function's body. */
class Raiser {
  readonly symbols: Symbols;
  /** The index that stands for each loop variable of another type. */
  private readonly widened = new Map<Value, Value>();

  constructor(
    private readonly facts: RaiseFacts,
    private readonly database: Database,
    private readonly shared: Shared,
  ) {
    this.symbols = new Symbols(facts.terms.origins);
  }

  rewrite(op: Op): Op {
    const site = this.facts.sites.get(op);
    if (site === undefined || !this.shared.raised.has(site)) return replaceInside(op, (inner) => [this.rewrite(inner)]);
    return standingFor(op, this.raise(op, site));
  }

  private raise(op: Op, site: string): Op {
    switch (op.name) {
      case "scf.for":
        return this.forLoop(op, site);
      case "scf.while":
        return this.whileLoop(op, site);
      case "scf.parallel":
        return this.parallelLoop(op, site);
      case "scf.if":
        return this.guard(op);
      default:
        return this.access(op);
    }
  }

  private access(op: Op): Op {
    const [writer, first] = [this.writer(), subscriptsFrom(op)];
    const subscripts = op.operands.slice(first).map((index) => writer.expr(this.facts.terms.of(index)));
    const { map, operands } = writer.applied(subscripts);
    const name = op.name.replace("memref", "affine");
    const made = makeOp(name, [...op.operands.slice(0, first), ...operands], [], { map: { kind: "map", map } });
    return opWith(made, { results: op.results });
  }

  private guard(op: Op): Op {
    const [writer, condition] = [this.writer(), this.facts.terms.of(op.operands[0])];
    const holds = this.database.match("term_conjunction", [condition, 1]).length > 0;
    const constraints = writer.tests(condition, Number(holds));
    const { map, operands } = writer.applied([]);
    const set = { dims: map.dims, symbols: map.symbols, constraints };
    const [then, otherwise] = op.regions.map(({ blocks }, at) => (blocks.length > 0 ? this.body(op, at) : { blocks }));
    const regions = holds ? [then, otherwise] : [otherwise.blocks.length > 0 ? otherwise : region([], []), then];
    return opWith(makeOp("affine.if", operands, [], { condition: { kind: "set", set } }), {
      results: op.results,
      regions,
    });
  }

  private forLoop(op: Op, site: string): Op {
    const [counter] = this.counters(site);
    const [variable, ...carried] = bodyOf(op).args;
    const made = affineFor(this.range(counter), this.loopBody(op, 0, variable, carried), op.operands.slice(3));
    return opWith(made, { results: op.results });
  }

  /** The test goes. Each argument becomes one of `iter_args`; the counter too, if its last value is used. */
  private whileLoop(op: Op, site: string): Op {
    const [counter] = this.counters(site);
    const variable = this.valueOf(counter[1]);
    const [test, body] = [bodyOf(op, 0), bodyOf(op, 1)];
    const [[, ...passed], yielded] = [test, body].map(({ ops }) => ops[ops.length - 1].operands);
    const carried = test.args.flatMap((arg, at) => {
      const position = passed.indexOf(arg);
      const [received, result] = position < 0 ? [] : [body.args[position], op.results[position]];
      if (!result || (received === variable && !this.shared.uses.has(result))) return [];
      const argument = received && received !== variable ? received : { type: arg.type };
      return { argument, first: op.operands[at], next: yielded[at], result };
    });
    const [args, first, next] = (["argument", "first", "next"] as const).map((key) => carried.map((each) => each[key]));
    const [down] = this.database.match("counts_down", [site, counter[1], _, _, _, _]);
    const raised = this.loopBody(op, 1, variable, args, next);
    const made = down ? this.descending(down, raised, first) : affineFor(this.range(counter), raised, first);
    carried.forEach(({ result }, at) => this.shared.replaced.set(result, made.results[at]));
    return made;
  }

  /** `for (k = a; k >= b; k--)` counts from 0 to `a - b`, and its body starts with `k = a - count`. */
  private descending(
    [, , first, bound, gap, step]: Tuple,
    { blocks: [{ args, ops }] }: Region,
    initial: readonly Value[],
  ): Op {
    const [index, ...carried] = args;
    const count: Value = { name: index.name, type: INDEX };
    const [from, to, at] = [this.writer(), this.writer(), this.writer()];
    const minus = (left: AffineExpr, right: AffineExpr): AffineExpr =>
      combine("add", left, combine("mul", right, constant(-1n)));
    const lengths = to.bound(bound, "max").map((end) => plus(minus(to.expr(first), end), 1 - Number(gap)));
    const { map, operands } = at.applied([at.expr(first)]);
    const place = {
      map: { ...map, dims: map.dims + 1, results: [minus(map.results[0], { kind: "dim", position: map.dims })] },
      operands: operands.toSpliced(map.dims, 0, count),
    };
    const body = {
      blocks: [{ args: [count, ...carried], ops: [opWith(affineApply(place), { results: [index] }), ...ops] }],
    };
    return affineFor(
      { lower: from.applied([constant(0n)]), upper: to.applied(lengths), step: BigInt(step) },
      body,
      initial,
    );
  }

  private parallelLoop(op: Op, site: string): Op {
    const counters = bodyOf(op).args.map((arg) => this.counters(site, this.facts.terms.of(arg))[0]);
    const attributes: Record<string, Attribute> = {
      steps: { kind: "array", elements: counters.map((counter) => integer(this.stepOf(counter))) },
      reductions: { kind: "array", elements: [] },
    };
    const operands = (["lower", "upper"] as const).flatMap((side) => {
      const writer = this.writer();
      const groups = counters.map(([, , lower, upper]) =>
        side === "lower" ? writer.bound(lower, "max") : writer.bound(upper, "min"),
      );
      const sizes = groups.map(({ length }) => length);
      const { map, operands } = writer.applied(groups.flat());
      attributes[`${side}BoundsMap`] = { kind: "map", map };
      attributes[`${side}BoundsGroups`] = denseIntegers(sizes, "tensor");
      return operands;
    });
    return opWith(makeOp("affine.parallel", operands, [], attributes), { regions: [this.body(op, 0)] });
  }

  private counters(site: string, variable?: string): readonly Tuple[] {
    return this.database.match("site_counter", [site, variable, _, _, _, _]);
  }

  private stepOf([, variable]: Tuple): bigint {
    return BigInt(this.database.match("counts_up", [variable, _])[0][1]);
  }

  private range(counter: Tuple): Range {
    const [, , lower, upper, slack] = counter;
    const [from, to] = [this.writer(), this.writer()];
    return {
      lower: from.applied(from.bound(lower, "max")),
      upper: to.applied(to.bound(upper, "min").map((expr) => plus(expr, slack))),
      step: this.stepOf(counter),
    };
  }

  /** A narrow variable becomes a cast of the loop's own. */
  private loopBody(op: Op, at: number, variable: Value, carried: readonly Value[], yielded?: readonly Value[]): Region {
    const index = variable.type?.kind === "index" ? variable : { ...variable, type: INDEX, original: undefined };
    this.widened.set(variable, index);
    const needsCast = index !== variable && this.shared.uses.has(variable);
    const casts = needsCast ? [opWith(makeOp("arith.index_cast", [index]), { results: [variable] })] : [];
    const [{ ops }] = this.body(op, at, yielded).blocks;
    return { blocks: [{ args: [index, ...carried], ops: [...casts, ...ops] }] };
  }

  private body(op: Op, at: number, yielded?: readonly Value[]): Region {
    const { args, ops } = bodyOf(op, at);
    const last = ops[ops.length - 1];
    const end = standingFor(last, makeOp("affine.yield", yielded ?? last.operands));
    return { blocks: [{ args, ops: [...ops.slice(0, -1).map((inner) => this.rewrite(inner)), end] }] };
  }

  private writer(): MapWriter {
    return new MapWriter({
      database: this.database,
      dimension: (term) => this.widened.get(this.valueOf(term)) ?? this.valueOf(term),
      symbol: (term) => this.symbols.of(this.valueOf(term)),
    });
  }

  private valueOf(term: Datum): Value {
    const value = this.facts.terms.values.get(String(term));
    if (!value) throw new Error(`the term ${term} is no value`);
    return value;
  }
}
