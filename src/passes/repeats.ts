/**
 * A model repeats a few nests a thousand times, and most are best as they stand. Once the rules have decided for some
 * loops, equal loops need no solve of their own, provided that their buffers overlap in the same way.
 */
import type { Database } from "../datalog/database.js";
import { linksOf } from "../facts/nest.js";
import { annotationsOf } from "../ir/dialects/annotations.js";
import { fingerprintOf, type Fingerprint } from "../ir/fingerprint.js";
import type { Op } from "../ir/ir.js";
import { inline } from "../ir/spell.js";
import { once } from "../once.js";
import type { Analysis, NestModel } from "./analysis.js";
import { LINK } from "./scheduler.js";

interface Precedent<T> {
  readonly model: NestModel;
  /** The rules with all facts of the model but the link. */
  readonly unlinked: () => Database;
  /** The model's buffers, by their places among the values of the fingerprint. */
  readonly buffers: readonly number[];
  /** The relations through which the module has borne on it, and their rows. */
  readonly links: readonly string[];
  readonly overlaps: string;
  readonly outcome: T;
}

/** What is known of some loops so far. */
export interface Case<T> {
  /** Present if equal loops have been decided. */
  readonly outcome?: T;
  /** Keeps what was decided for these. */
  readonly keep: (model: NestModel, outcome: T) => void;
}

const MOST_REMEMBERED = 500;

export class Repeats<T> {
  private readonly precedents = new Map<string, Precedent<T>>();

  constructor(private readonly analysis: Analysis) {}

  /** `setting` is whatever else the facts of the loops depend on. */
  caseOf(roots: readonly Op[], setting: string): Case<T> {
    const { definitions, isPure } = this.analysis;
    const print = fingerprintOf(roots, definitions, isPure);
    if (!print) return { keep: () => undefined };
    const key = `${setting}\n${print.text}`;
    const precedent = this.precedents.get(key);
    if (precedent && this.overlapsIn(precedent, print) === precedent.overlaps)
      return { outcome: precedent.outcome, keep: () => undefined };
    return {
      keep: (model, outcome) => {
        const buffers = model.buffers.map((buffer) => print.values.indexOf(buffer));
        const readers = model.database.program.relations.get(LINK)?.readers ?? [];
        // What depends on the choices has no rows to compare.
        if (model.place.isRead || buffers.includes(-1) || readers.some((each) => each.dependsOnChoices)) return;
        const links = readers.filter((each) => model.database.hasRead(each)).map(({ declaration }) => declaration.name);
        if (this.precedents.size === MOST_REMEMBERED) this.precedents.clear();
        const { facts, functors } = model.facts.layer;
        const unlinked = once(() => model.module.extend({ facts: { ...facts, [LINK]: [] }, functors }));
        this.precedents.set(key, { model, unlinked, buffers, links, overlaps: rowsOf(links, model.database), outcome });
      },
    };
  }

  /** The rows of the links, if the precedent had these loops' buffers. Nothing, if finding them has read its names. */
  private overlapsIn({ model, unlinked, buffers, links }: Precedent<T>, { values }: Fingerprint): string | undefined {
    const standsFor = linksOf(
      buffers.map((place) => values[place]),
      this.analysis.idOf,
    );
    const rows = rowsOf(links, unlinked().extend({ facts: { [LINK]: standsFor } }));
    return model.place.isRead ? undefined : rows;
  }
}

function rowsOf(relations: readonly string[], database: Database): string {
  return relations.map((name) => database.rows(name).join(";")).join("\n");
}

/** All that the facts say of the ops around a nest. */
export function settingOf(around: readonly Op[]): string {
  return around
    .map((op) => [op.name, ...annotationsOf(op).map(([name, value]) => `${name}=${inline.attribute(value)}`)].join())
    .join(";");
}
