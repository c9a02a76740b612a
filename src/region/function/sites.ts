/**
 * A whole function at a glance: its loops and the ops that use memory, numbered in the order of the text. Bounds and
 * subscripts are read only where they are asked for, so a model of a thousand nests costs little.
 */
import type { Block, Op, Value } from "../../ir/ir.js";
import { bodyOf, integerOf, mapOf, mayBeBuffer, type Definitions } from "../../ir/ops.js";
import type { Linear } from "../../presburger/linear.js";
import { elementOf } from "../accesses.js";
import { isLoop, loopsOf } from "../extract.js";
import type { Loop } from "../nest.js";
import { Space } from "../space.js";

/** An op that has a region, names a buffer, or has an effect. */
export interface Site {
  /** The sites inside it have the numbers that follow, up to `end`. So do the further variables of an `affine.parallel`. */
  readonly number: number;
  readonly end: number;
  readonly op: Op;
  readonly block: Block;
  /** Absent directly in the function. */
  readonly parent?: Site;
}

/** A loop of the function. */
export interface Counter extends Loop {
  readonly number: number;
  readonly site: Site;
}

/** The number of a loop, for its variable; or a constant. */
export type PlainSubscript = number | bigint;

/** Forms are followed through these alone. So every value in a form is in scope wherever the form is used. */
const TRACED = new Set(["affine.apply", "arith.constant"]);

export class Sites {
  readonly all: Site[] = [];
  readonly space: Space;
  readonly definitions: Definitions = new Map();
  private readonly byNumber: Site[] = [];
  private readonly byBlock = new Map<Block, Site[]>();
  private readonly users = new Map<Value, Site[]>();
  private readonly variables = new Map<Value, number>();
  private readonly constants = new Map<Value, bigint | undefined>();
  private readonly counters = new Map<Site, readonly Counter[]>();
  private readonly chains = new Map<Site, readonly Counter[]>();
  private readonly forms = new Map<Site, readonly Linear[]>();

  constructor(
    readonly func: Op,
    readonly isPure: (op: Op) => boolean,
  ) {
    const traced: Definitions = new Map();
    const inLoops = new Set<Value>();
    const visit = (owner: Op, parent: Site | undefined, isInLoop: boolean): void => {
      for (const { blocks } of owner.regions) {
        for (const block of blocks) {
          if (isInLoop) for (const arg of block.args) if (!this.variables.has(arg)) inLoops.add(arg);
          for (const op of block.ops) {
            for (const result of op.results) {
              this.definitions.set(result, op);
              if (TRACED.has(op.name)) traced.set(result, op);
              if (op.name === "arith.constant" && !op.isAmbiguous) this.constants.set(result, integerOf(op, "value"));
              if (isInLoop && result.type?.kind === "index") inLoops.add(result);
            }
            const site = this.add(op, block, parent);
            if (!site) continue;
            if (op.regions.length > 0) visit(op, site, isInLoop || isLoop(op));
            site.end = this.byNumber.length;
          }
        }
      }
    };
    visit(func, undefined, false);
    this.space = new Space(traced, { has: (value) => inLoops.has(value) || this.variables.has(value) }, isPure);
  }

  at(number: unknown): Site {
    return this.byNumber[Number(number)];
  }

  counterAt(number: unknown): Counter {
    const site = this.at(number);
    return this.countersOf(site)[Number(number) - site.number];
  }

  get blocks(): ReadonlyMap<Block, readonly Site[]> {
    return this.byBlock;
  }

  /** The site, and all inside it. */
  within({ number, end }: Site): Site[] {
    return this.byNumber.slice(number, end).filter((site, at) => site.number === number + at);
  }

  /** The sites that take the buffer as an operand. */
  usersOf(buffer: Value): readonly Site[] {
    return this.users.get(buffer) ?? [];
  }

  /** The loops around a site, outermost first, and then its own. */
  loopsTo(site: Site | undefined): readonly Counter[] {
    if (!site) return [];
    if (!isLoop(site.op)) return this.loopsTo(site.parent);
    let loops = this.chains.get(site);
    if (!loops) this.chains.set(site, (loops = [...this.loopsTo(site.parent), ...this.countersOf(site)]));
    return loops;
  }

  /** The numbers of the loops around a site, outermost first. Their bounds are not read. */
  placesAround({ parent }: Site): number[] {
    if (!parent) return [];
    const places = this.placesAround(parent);
    if (isLoop(parent.op)) for (let at = parent.number; this.byNumber[at] === parent; at++) places.push(at);
    return places;
  }

  /** The number of the loop whose variable this is. */
  placeOf(variable: Value): number | undefined {
    return this.variables.get(variable);
  }

  /** Of an affine load or store, if each is a constant or a loop's variable. Most are, and no form is then made. */
  plainSubscriptsOf({ op }: Site): PlainSubscript[] | undefined {
    const { dims, symbols, results } = mapOf(op, "map");
    const first = op.operands.length - dims - symbols;
    const subscripts: PlainSubscript[] = [];
    for (const result of results) {
      if ("left" in result) return undefined;
      const operand =
        result.kind === "constant"
          ? undefined
          : op.operands[first + result.position + (result.kind === "dim" ? 0 : dims)];
      const plain = operand
        ? (this.placeOf(operand) ?? this.constants.get(operand))
        : (result as { value: bigint }).value;
      if (plain === undefined) return undefined;
      subscripts.push(plain);
    }
    return subscripts;
  }

  countersOf(site: Site): readonly Counter[] {
    if (!isLoop(site.op)) return [];
    let own = this.counters.get(site);
    if (!own) {
      // Its bounds may read the variables of those around it.
      this.loopsTo(site.parent);
      own = loopsOf(site.op, this.space).map((loop, at) => Object.assign(loop, { number: site.number + at, site }));
      this.counters.set(site, own);
    }
    return own;
  }

  /** Those of an affine load or store. */
  subscriptsOf(site: Site): readonly Linear[] {
    let forms = this.forms.get(site);
    if (!forms) {
      this.loopsTo(site);
      this.forms.set(site, (forms = elementOf(site.op, this.space).forms));
    }
    return forms;
  }

  private add(op: Op, block: Block, parent: Site | undefined): (Site & { end: number }) | undefined {
    const namesBuffer = op.operands.some(mayBeBuffer) || op.results.some(mayBeBuffer);
    if (!namesBuffer && op.regions.length === 0 && this.isPure(op)) return undefined;
    const site = { number: this.byNumber.length, end: 0, op, block, parent };
    if (!isLoop(op)) this.byNumber.push(site);
    else
      for (const variable of op.name === "affine.for" ? bodyOf(op).args.slice(0, 1) : bodyOf(op).args)
        this.variables.set(variable, this.byNumber.push(site) - 1);
    this.all.push(site);
    append(this.byBlock, block, site);
    for (const operand of op.operands) if (mayBeBuffer(operand)) append(this.users, operand, site);
    return site;
  }
}

export function holds(outer: Site, inner: Site): boolean {
  return outer.number <= inner.number && inner.number < outer.end;
}

export function isStore({ op }: Site): boolean {
  return op.name === "affine.store";
}

export function isLoad({ op }: Site): boolean {
  return op.name === "affine.load";
}

export function append<K, V>(lists: Map<K, V[]>, key: K, value: V): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
