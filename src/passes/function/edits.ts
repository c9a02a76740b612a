/** The edits of a whole function. Each is made where `function_edit` has a row, and as the rules say. */
import type { Tuple } from "../../datalog/values.js";
import { carry, type Carrying } from "../../edits/function/carry.js";
import { chunk } from "../../edits/function/chunk.js";
import { collapse } from "../../edits/function/collapse.js";
import { contract } from "../../edits/function/contract.js";
import { cycle } from "../../edits/function/cycle.js";
import { drop } from "../../edits/function/drop.js";
import { flatten } from "../../edits/function/flatten.js";
import { inline } from "../../edits/function/inline.js";
import { lower } from "../../edits/function/lower.js";
import { move } from "../../edits/function/move.js";
import { pad } from "../../edits/function/pad.js";
import { partialSums } from "../../edits/function/partial-sums.js";
import { relax } from "../../edits/function/relax.js";
import { reuse } from "../../edits/function/reuse.js";
import { rows } from "../../edits/function/rows.js";
import { transpose } from "../../edits/function/transpose.js";
import { unroll } from "../../edits/function/unroll.js";
import { unswitch } from "../../edits/function/unswitch.js";
import { widen } from "../../edits/function/widen.js";
import type { Op } from "../../ir/ir.js";
import type { Site } from "../../region/function/sites.js";
import type { FunctionSurvey, Subject } from "./survey.js";

const _ = undefined;

interface Definition {
  /** What stands at a subject's place. A producer is a nest, and goes by the name of the buffer that it stores to. */
  readonly names: "loop" | "allocation" | "producer" | "copy" | "load";
  /** What `other` is, and for a second name, the word before it. */
  readonly other?: "size" | "to" | "for";
  /** The input that tells a nest's own rules of the edit, for the buffer that it is made of. */
  readonly outcome?: string;
  readonly apply: (survey: FunctionSurvey, subjects: readonly Subject[]) => Op;
}

export const FUNCTION_EDITS = {
  lower: {
    names: "copy",
    apply: (survey, subjects) =>
      lower(survey.sites, sitesOf(survey, subjects), survey.analysis.globalsFor(survey.sites.func)),
  },
  flatten: { names: "allocation", apply: (survey, subjects) => flatten(survey.sites, sitesOf(survey, subjects)) },
  unroll: {
    names: "loop",
    apply: (survey, subjects) => unroll(survey.sites, sitesOf(survey, subjects), survey.mayShare),
  },
  inline: {
    names: "producer",
    outcome: "made_inlined",
    apply({ sites, database, mayShare }, subjects) {
      const inlinings = subjects.map(({ place }) => ({
        producer: sites.at(place),
        consumers: database.match("inlined_into", [place, _]).map(([, task]) => sites.at(task)),
      }));
      return inline(sites, inlinings, database.rows("delayed_release"), mayShare);
    },
  },
  drop: { names: "allocation", apply: (survey, subjects) => drop(survey.sites, sitesOf(survey, subjects)) },
  move: {
    names: "loop",
    other: "to",
    apply: (survey, subjects) => move(survey.sites, pairsOf(survey, subjects), survey.database.rows("delayed_release")),
  },
  rows: {
    names: "loop",
    apply: ({ sites }, subjects) =>
      rows(
        sites,
        subjects.map(({ place }) => sites.at(place)),
      ),
  },
  unswitch: {
    names: "loop",
    apply({ sites, database }, subjects) {
      const branchesOf = (place: number): Site[] =>
        database.match("switched_branch", [place, _]).map(([, branch]) => sites.at(branch));
      return unswitch(
        sites,
        subjects.map(({ place }) => ({ site: sites.at(place), branches: branchesOf(place).sort(byPlace) })),
      );
    },
  },
  cycle: {
    names: "loop",
    other: "size",
    apply({ sites }, subjects) {
      const loops = subjects.map(({ place, other }) => ({ site: sites.at(place), period: BigInt(other) }));
      return cycle(sites, loops);
    },
  },
  widen: {
    names: "loop",
    other: "size",
    apply({ sites, database }, subjects) {
      const widenings = subjects.map(({ place, other }) => {
        const scratch = database.match("gets_columns", [place, _, _]).map(([, allocation, task]) => ({
          allocation: sites.at(allocation),
          task: sites.at(task),
        }));
        scratch.sort((a, b) => byPlace(a.allocation, b.allocation));
        return { site: sites.at(place), size: BigInt(other), scratch };
      });
      return widen(sites, widenings);
    },
  },
  chunk: {
    names: "loop",
    other: "size",
    apply({ sites, database }, subjects) {
      const allocationOf = ([, buffer]: Tuple): Site =>
        sites.at(database.match("allocated_at", [buffer, _, _, _])[0][1]);
      const chunkings = subjects.map(({ place, other }) => ({
        site: sites.at(place),
        size: BigInt(other),
        allocations: database.match("chunk_owns", [place, _]).map(allocationOf).sort(byPlace),
        leads: new Map(
          database.match("stage_lead", [place, _, _]).map(([, stage, lead]) => [sites.at(stage), BigInt(lead)]),
        ),
      }));
      return chunk(sites, chunkings);
    },
  },
  contract: {
    names: "allocation",
    outcome: "made_contracted",
    apply({ sites, ids, database, mayShare }, subjects) {
      const contractions = subjects.map(({ place }) => {
        const allocation = sites.at(place);
        const buffer = ids.of(allocation.op.results[0]);
        const folds = database.match("fold", [buffer, _, _, _, _, _]).map(([, dim, loop, kind, size, low]) => ({
          dim: Number(dim),
          size: BigInt(size),
          window: kind === "from" ? { loop: sites.counterAt(loop), low: BigInt(low) } : undefined,
        }));
        const inside = database.match("allocated_in", [buffer, _]).map(([, loop]) => sites.at(loop));
        return { allocation, folds, inside: inside.at(0) };
      });
      return contract(sites, contractions, mayShare);
    },
  },
  "fast-math": { names: "loop", apply: relaxed },
  relax: { names: "loop", apply: relaxed },
  "partial-sums": {
    names: "loop",
    other: "size",
    apply({ sites, database }, subjects) {
      const rows = subjects.map(({ place, other }) => ({
        loop: sites.counterAt(place),
        lanes: BigInt(other),
        totals: database
          .match("row_total", [place, _, _, _])
          .map(([, start, end, kind]) => ({ start: Number(start), end: Number(end), kind: String(kind) })),
      }));
      return partialSums(sites, rows);
    },
  },
  transpose: {
    names: "load",
    other: "size",
    apply({ sites, database }, subjects) {
      const placesIn = (relation: string, load: number): Site[] =>
        database.match(relation, [load, _]).map(([, place]) => sites.at(place));
      const transpositions = subjects.map(({ place, other }) => ({
        nest: placesIn("copied_before", place)[0],
        loads: placesIn("reads_alike", place).sort(byPlace),
        dim: other - 1,
        row: BigInt(database.match("copy_row", [place, _])[0][1]),
        alignment: BigInt(database.rows("copy_alignment")[0][0]),
      }));
      return transpose(sites, transpositions);
    },
  },
  collapse: {
    names: "loop",
    apply(survey, subjects) {
      const viewings = survey.database
        .rows("collapsed_in")
        .map(([nest, buffer]) => ({ nest: survey.sites.at(nest), buffer: survey.ids.valueOf(buffer) }));
      const firstUse = ({ buffer }: (typeof viewings)[number]): number => survey.sites.usersOf(buffer)[0].number;
      return collapse(
        survey.sites,
        sitesOf(survey, subjects),
        viewings.sort((a, b) => firstUse(a) - firstUse(b)),
      );
    },
  },
  pad: {
    names: "allocation",
    other: "size",
    apply({ sites, database }, subjects) {
      const paddings = subjects.map(({ place, other }) => [sites.at(place), BigInt(other)] as const);
      return pad(sites, paddings, BigInt(database.rows("padded_alignment")[0][0]));
    },
  },
  carry: {
    names: "loop",
    apply({ sites, database }, subjects) {
      const pairsIn = (place: number): Carrying["pairs"] =>
        database
          .match("carried_load", [place, _, _])
          .map(([, load, store]) => ({ load: sites.at(load), store: sites.at(store) }));
      return carry(
        sites,
        subjects.map(({ place }) => ({ site: sites.at(place), pairs: pairsIn(place) })),
      );
    },
  },
  reuse: {
    names: "allocation",
    other: "for",
    apply: (survey, subjects) => reuse(survey.sites, pairsOf(survey, subjects)),
  },
} satisfies Record<string, Definition>;

export type FunctionEditKind = keyof typeof FUNCTION_EDITS;

export interface FunctionEdit {
  readonly kind: FunctionEditKind;
  readonly subjects: readonly Subject[];
}

export function isFunctionEditKind(kind: unknown): kind is FunctionEditKind {
  return typeof kind === "string" && Object.hasOwn(FUNCTION_EDITS, kind);
}

export function definitionOf(kind: FunctionEditKind): Definition {
  return FUNCTION_EDITS[kind];
}

/** In the order of the text. */
export function subjectsIn({ database }: FunctionSurvey): Subject[] {
  const subjects = database
    .rows("function_edit")
    .map(([, place, other]) => ({ place: Number(place), other: Number(other) }));
  return subjects.sort((a, b) => a.place - b.place);
}

function relaxed({ sites, database }: FunctionSurvey, subjects: readonly Subject[]): Op {
  const relaxations = subjects.map(({ place }) => ({
    loop: sites.at(place),
    sums: database
      .match("fused_product", [place, _, _])
      .map(([, sum, operand]) => ({ sum: Number(sum), operand: Number(operand) })),
    functions: database
      .match("approximated", [place, _, _])
      .map(([, op, fused]) => ({ op: Number(op), isFused: fused === 1 })),
  }));
  return relax(sites, relaxations);
}

function sitesOf({ sites }: FunctionSurvey, subjects: readonly Subject[]): Site[] {
  return subjects.map(({ place }) => sites.at(place));
}

function pairsOf({ sites }: FunctionSurvey, subjects: readonly Subject[]): [Site, Site][] {
  return subjects.map(({ place, other }) => [sites.at(place), sites.at(other)]);
}

function byPlace(a: Site, b: Site): number {
  return a.number - b.number;
}
