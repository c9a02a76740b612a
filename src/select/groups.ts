/** Finds charges that exclude each other, such as "i is innermost" and "j is innermost", and those that are related. */
import type { Formula } from "../datalog/circuit.js";
import type { Cone } from "./cone.js";

export interface Term {
  readonly when: Formula;
  readonly amount: bigint;
}

/** At most one term of a group holds. */
export interface Group {
  readonly terms: Term[];
  /** The choices that the terms read, one bit each. */
  support: bigint;
}

/** Sets of choices, one bit each: those that a formula reads, and those that are true and false wherever it holds. */
interface Outline {
  readonly support: bigint;
  readonly chosen: bigint;
  readonly refused: bigint;
}

const NOTHING: Outline = { support: 0n, chosen: 0n, refused: 0n };

/** Grouping is quadratic, and only speeds up the search. Past these limits a term is a group of its own. */
const MOST_CHOICES = 2048;
const MOST_COMPARISONS = 20_000_000;

function placeOf(formula: Formula): number {
  return formula > 0 ? 2 * formula : 1 - 2 * formula;
}

export class Grouping {
  private comparisons = 0;
  /** By `placeOf` the formula. */
  private readonly outlines: Outline[];

  constructor(cone: Cone) {
    this.outlines = new Array<Outline>(2 * cone.circuit.gates.length).fill(NOTHING);
    cone.choices.slice(0, MOST_CHOICES).forEach((choice, index) => {
      const bit = 1n << BigInt(index);
      this.outlines[placeOf(choice)] = { support: bit, chosen: bit, refused: 0n };
      this.outlines[placeOf(-choice)] = { support: bit, chosen: 0n, refused: bit };
    });
    for (const { gate, inputs } of cone.conjunctions) {
      let { support, chosen, refused } = NOTHING;
      let alwaysChosen = -1n;
      let alwaysRefused = -1n;
      for (const input of inputs) {
        const outline = this.outline(input);
        const opposite = this.outline(-input);
        support |= outline.support;
        chosen |= outline.chosen;
        refused |= outline.refused;
        alwaysChosen &= opposite.chosen;
        alwaysRefused &= opposite.refused;
      }
      this.outlines[placeOf(gate)] = { support, chosen, refused };
      this.outlines[placeOf(-gate)] = { support, chosen: alwaysChosen, refused: alwaysRefused };
    }
  }

  /** Puts each term in the first group all of whose terms it excludes. */
  groups(terms: readonly Term[]): Group[] {
    const groups: (Group & { members: Outline[] })[] = [];
    for (const term of terms) {
      const outline = this.outline(term.when);
      let group =
        this.comparisons < MOST_COMPARISONS
          ? groups.find(({ members }) => this.excludesAll(outline, members))
          : undefined;
      if (!group) groups.push((group = { terms: [], support: 0n, members: [] }));
      group.terms.push(term);
      group.members.push(outline);
      group.support |= outline.support;
    }
    return groups;
  }

  private excludesAll({ chosen, refused }: Outline, members: readonly Outline[]): boolean {
    return members.every((member) => {
      this.comparisons++;
      return (chosen & member.refused) !== 0n || (refused & member.chosen) !== 0n;
    });
  }

  private outline(formula: Formula): Outline {
    return this.outlines[placeOf(formula)];
  }
}

/** Partial sums cost the solver variables, and pay only between groups that are unrelated or more than this many. */
const MOST_PARTS = 64;

/** Splits two or more groups: near the middle, so that the halves read no choice in common, or else one by one. */
export function partition(groups: readonly Group[]): Group[][] {
  const sorted = groups
    .map((group) => ({ group, first: group.support & -group.support }))
    .sort((a, b) => (a.first < b.first ? -1 : a.first > b.first ? 1 : 0))
    .map(({ group }) => group);
  const middle = sorted.length / 2;
  const after = sorted.map(({ support }) => support);
  for (let index = after.length - 2; index > 0; index--) after[index] |= after[index + 1];
  let before = 0n;
  let split = 0;
  for (let index = 1; index < sorted.length; index++) {
    before |= sorted[index - 1].support;
    if ((before & after[index]) === 0n && Math.abs(index - middle) < Math.abs(split - middle)) split = index;
  }
  if (split === 0 && sorted.length <= MOST_PARTS) return sorted.map((group) => [group]);
  split ||= Math.floor(middle);
  return [sorted.slice(0, split), sorted.slice(split)];
}
