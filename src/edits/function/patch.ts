/** Many changes to a function at once. Each names an op as it stood; what holds no change stays the same object. */
import { blockWith, opWith, type Block, type Op, type Value } from "../../ir/ir.js";
import { bodyOf } from "../../ir/ops.js";
import { append, type Site, type Sites } from "../../region/function/sites.js";

type Replace = (done: Op) => readonly Op[];
type Finish = (ops: readonly Op[]) => readonly Op[];

export class Patch {
  private readonly replacements = new Map<Op, Replace[]>();
  private readonly leading = new Map<Op, Op[]>();
  private readonly following = new Map<Op, Op[]>();
  private readonly finishes = new Map<Block, Finish>();
  private readonly touched = new Set<Op>();

  constructor(private readonly sites: Sites) {}

  /** `replace` sees the op with the changes inside it made. Several for one op apply in turn, each to the op alone. */
  replace(site: Site, replace: Replace): void {
    append(this.replacements, site.op, replace);
    this.touch(site);
  }

  remove(site: Site): void {
    this.replace(site, () => []);
  }

  /** The site reads `value` in the place of `old`. */
  redirect(site: Site, old: Value, value: Value): void {
    this.replace(site, (op) => [opWith(op, { operands: op.operands.map((each) => (each === old ? value : each)) })]);
  }

  /** `finish` gets the ops of the site's block, once the others are changed. */
  finishBlock(site: Site, finish: Finish): void {
    this.finishes.set(site.block, finish);
    this.touch(site);
  }

  /** Each release, a row's first place, goes behind the last task that is given for it. */
  delay(rows: readonly (readonly unknown[])[]): void {
    const latest = new Map(
      rows.toSorted((a, b) => Number(a[1]) - Number(b[1])).map(([release, task]) => [release, task]),
    );
    for (const [release, task] of [...latest].sort(([a], [b]) => Number(a) - Number(b))) {
      const site = this.sites.at(release);
      this.remove(site);
      this.after(this.sites.at(task), [site.op]);
    }
  }

  before(site: Site, ops: readonly Op[]): void {
    for (const op of ops) append(this.leading, site.op, op);
    this.touch(site);
  }

  /** These follow the site, or the place where it stood. */
  after(site: Site, ops: readonly Op[]): void {
    for (const op of ops) append(this.following, site.op, op);
    this.touch(site);
  }

  apply(): Op {
    return this.inside(this.sites.func);
  }

  private touch(site: Site | undefined): void {
    for (; site && !this.touched.has(site.op); site = site.parent) this.touched.add(site.op);
  }

  private inside(op: Op): Op {
    const regions = op.regions.map(({ blocks }) => ({ blocks: blocks.map((block) => this.inBlock(block)) }));
    const isSame = regions.every(({ blocks }, at) =>
      blocks.every((block, index) => block === op.regions[at].blocks[index]),
    );
    return isSame ? op : opWith(op, { regions });
  }

  private inBlock(block: Block): Block {
    if (!block.ops.some((op) => this.touched.has(op))) return block;
    const ops = block.ops.flatMap((op) => {
      if (!this.touched.has(op)) return op;
      const replaced = (this.replacements.get(op) ?? []).reduce<readonly Op[]>(
        (all, replace) => all.flatMap(replace),
        [this.inside(op)],
      );
      return [...(this.leading.get(op) ?? []), ...replaced, ...(this.following.get(op) ?? [])];
    });
    return blockWith(block, { ops: this.finishes.get(block)?.(ops) ?? ops });
  }
}

/** The loop with other ops in its body. They include the terminator. */
export function withBody(loop: Op, ops: readonly Op[]): Op {
  return opWith(loop, { regions: [{ blocks: [blockWith(bodyOf(loop), { ops })] }] });
}
