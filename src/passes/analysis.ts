/** What the rules know of a module and of each nest in it. */
import type { Database, Layer, Tuple } from "../datalog/database.js";
import { entitiesOf, type Entities } from "../facts/entities.js";
import { livenessFacts } from "../facts/liveness.js";
import { moduleFacts } from "../facts/module.js";
import { nestFacts, type NestFacts } from "../facts/nest.js";
import { Outlines } from "../facts/outline.js";
import { surroundingFacts } from "../facts/surroundings.js";
import type { Op, Value } from "../ir/ir.js";
import { accessesOf } from "../region/accesses.js";
import { enclosuresIn } from "../region/enclosure.js";
import { extractNest, type Surroundings } from "../region/extract.js";
import type { Nest } from "../region/nest.js";
import { addDefinitions, bodyOf, effectName, originalOf, textOf } from "../ir/ops.js";
import type { Source } from "../source.js";
import { checkPromises } from "./rules/promises.js";

/** A nest, and the rules with its facts. */
export interface NestModel extends Entities {
  readonly facts: NestFacts;
  readonly database: Database;
  /** The layer below, with the facts of the module. */
  readonly module: Database;
  /** The ops around the nest, outermost first. */
  readonly around: () => readonly Op[];
}

export class Analysis implements Surroundings {
  readonly database: Database;
  private defined?: Surroundings["definitions"];
  private readonly outlines: Outlines;
  private readonly ids: ReadonlyMap<Value, string>;
  private enclosures?: ReadonlyMap<Value, readonly Op[]>;
  /** By the name of an op's effect. */
  private readonly purity: Map<unknown, boolean>;
  private readonly pureDialects: ReadonlySet<unknown>;

  constructor(
    rules: Database,
    private readonly module: Op,
    readonly source: Source,
  ) {
    const { layer, ids } = moduleFacts(module);
    this.database = rules.extend(layer);
    // A promise may be a rule that reads the module.
    checkPromises(this.database);
    this.outlines = new Outlines(this.database);
    // An edited module holds copies, and a later copy of one of those names only their common original.
    this.ids = new Map([...[...ids].map(([value, id]) => [originalOf(value), id] as const), ...ids]);
    this.purity = new Map(this.database.rows("effectless").map(([name]) => [name, true]));
    this.pureDialects = new Set(this.database.rows("pure_dialect").flat());
  }

  get definitions(): Surroundings["definitions"] {
    return (this.defined ??= addDefinitions(new Map(), this.module));
  }

  /** The dialects count for ops that a rewrite has added since the module's facts were taken. */
  readonly isPure = (op: Op): boolean => {
    const name = effectName(op);
    let isPure = this.purity.get(name);
    if (isPure === undefined)
      this.purity.set(name, (isPure = !op.isAmbiguous && this.pureDialects.has(op.name.split(".", 1)[0])));
    return isPure;
  };

  /** What the facts of the module call a buffer, or the one that it is a copy of. */
  readonly idOf = (buffer: Value): string | undefined => this.ids.get(buffer) ?? this.ids.get(originalOf(buffer));

  /** The globals that a function can name. Edits keep its span. */
  globalsFor({ span }: Op): Map<string, Op> {
    const holdsIt = (op: Op): boolean =>
      op.name === "builtin.module" &&
      (op.span?.start ?? 0) <= (span?.start ?? 0) &&
      (span?.end ?? 0) <= (op.span?.end ?? 0);
    let { ops } = bodyOf(this.module);
    for (let inner = ops.find(holdsIt); inner; inner = ops.find(holdsIt)) ({ ops } = bodyOf(inner));
    return new Map(ops.filter(({ name }) => name === "memref.global").map((op) => [textOf(op, "sym_name") ?? "", op]));
  }

  /** A loop, or several siblings. */
  nestAt(roots: Op | readonly Op[], fine = false): Nest {
    return extractNest([roots].flat(), this, fine);
  }

  /** The facts about the place of a nest that stands for this loop of the module. */
  surroundingsOf(loop: Op, entities: Entities): Layer {
    return surroundingFacts(entities, this.around(loop), this.module.aliased);
  }

  /** The facts about the uses of its cells, if `ops` take the loop's place. */
  livenessOf(loop: Op, ops: readonly Op[], entities: Entities): Layer {
    const scope = (): Op => this.around(loop).findLast(({ name }) => name === "func.func") ?? this.module;
    return livenessFacts(entities, { source: this.source, scope, loop: bodyOf(loop).args[0], ops });
  }

  /** The ops around a loop of the module, outermost first. */
  around(loop: Op): readonly Op[] {
    return (this.enclosures ??= enclosuresIn(this.module)).get(bodyOf(loop).args[0]) ?? [];
  }

  model(nest: Nest, functionName: string, more?: (entities: Entities) => readonly Layer[]): NestModel {
    const concluded = (relation: string): readonly Tuple[] =>
      database.program.declarations.has(relation) ? database.rows(relation) : [];
    const entities = entitiesOf(nest, accessesOf(nest, this.isPure), concluded);
    const own = nestFacts(entities, { source: this.source, function: functionName, idOf: this.idOf });
    const extra = more?.(entities);
    const facts = extra ? { ...own, layer: extra.reduce(joined, own.layer) } : own;
    const database = this.outlines.extend(nest, facts.layer);
    return { ...entities, facts, database, module: this.database, around: () => this.around(nest.op) };
  }
}

function joined(a: Layer, b: Layer): Layer {
  return { facts: { ...a.facts, ...b.facts }, functors: { ...a.functors, ...b.functors } };
}
