/** Names in a user's rules that the input does not have. A rule about a mistyped loop is valid, and does nothing. */
import { didYouMean } from "../../datalog/nearest.js";
import type { Program } from "../../datalog/program.js";
import { renderValue } from "../../datalog/render.js";
import type { Op } from "../../ir/ir.js";
import { effectName, symbolDefinedBy, walk } from "../../ir/ops.js";
import { diagnostic, type Diagnostic, type Position } from "../../source.js";
import { atomsIn } from "./mistakes.js";

type Kind = "loop" | "function" | "buffer" | "op" | "dialect";

/** What the columns of these relations name. */
const COLUMNS = new Map<string, readonly (Kind | undefined)[]>([
  ["loop_name", [undefined, "loop"]],
  ["loop_function", [undefined, "function"]],
  ["buffer_name", [undefined, "buffer"]],
  ["distinct_buffers", ["function", "buffer", "buffer"]],
  ["access", [undefined, undefined, "op"]],
  ["pure_dialect", ["dialect"]],
  ...["pure", "reads_operand", "writes_operand", "allocates", "views"].map((name) => [name, ["op"]] as const),
]);

const MOST_LISTED = 12;

interface Mention {
  readonly kind: Kind;
  readonly name: string;
  readonly position: Position;
}

export class NameCheck {
  private readonly mentions: readonly Mention[];
  private readonly seen: Readonly<Record<Kind, Set<string>>> = {
    loop: new Set(),
    function: new Set(),
    buffer: new Set(),
    op: new Set(),
    dialect: new Set(),
  };

  constructor({ rules }: Program) {
    this.mentions = rules
      .filter(({ rank }) => rank > 0)
      .flatMap(({ head, alternatives, position: { source } }) =>
        [head, ...atomsIn(alternatives)].flatMap(({ relation, terms }) =>
          terms.flatMap((term, column) => {
            const kind = COLUMNS.get(relation)?.[column];
            if (!kind || term.kind !== "constant") return [];
            return { kind, name: String(term.value), position: { source, offset: term.at } };
          }),
        ),
      );
  }

  see(module: Op): void {
    if (this.mentions.length === 0) return;
    const { seen } = this;
    walk(module, (op) => {
      const entered = op.regions.flatMap(({ blocks }) => blocks.flatMap(({ args }) => args));
      if (/\.(for|parallel)$/.test(op.name)) for (const { name } of entered) if (name) seen.loop.add(name);
      for (const { name, type } of [...entered, ...op.results]) {
        if (name && (type?.kind ?? "memref") === "memref") seen.buffer.add(name);
      }
      if (op.name.endsWith(".func")) seen.function.add(symbolDefinedBy(op) ?? "");
      seen.op.add(effectName(op));
      seen.dialect.add(op.name.split(".")[0]);
    });
  }

  /**
   * One rule file may serve many inputs, and so name functions, buffers and ops that this one lacks. Those get a warning
   * only if the input has a similar name that the rules do not mention.
   */
  warnings(): Diagnostic[] {
    if (this.seen.loop.size === 0) return [];
    return this.mentions.flatMap(({ kind, name, position }, index) => {
      const mentioned = (other: string): number => this.mentions.findIndex((m) => m.kind === kind && m.name === other);
      if (this.seen[kind].has(name) || mentioned(name) < index) return [];
      const names = [...this.seen[kind]];
      const similar = names.filter((other) => mentioned(other) < 0 && Math.abs(other.length - name.length) <= 2);
      const listed = `; it has ${names.slice(0, MOST_LISTED).join(", ")}${names.length > MOST_LISTED ? ", ..." : ""}`;
      // Any two names of one letter are near each other, so a guess among loops would be noise.
      const hint = kind === "loop" ? listed : didYouMean(name, similar);
      return hint ? diagnostic("warning", `the input has no ${kind} named ${renderValue(name)}${hint}`, position) : [];
    });
  }
}
