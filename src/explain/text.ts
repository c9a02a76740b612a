/** Explanations as text: one screen a nest. */
import type { AccessReport, Candidate, DependenceReport, EditVerdict, Explanation, Finding } from "./explanation.js";
import { atMost, indented, joined, note, section, table } from "./layout.js";
import {
  comparisonOf,
  count,
  directionOf,
  editVerdict,
  findingLine,
  isSame,
  plural,
  rounded,
  scopeNotes,
  stepLine,
  tieNotes,
  titleOf,
  verdictOf,
  witnessLines,
} from "./phrases.js";
import { percentOf, timeLine } from "./time.js";

const MOST = { violations: 2, hindrances: 3, dependences: 5, accesses: 8, statements: 4, terms: 4, tested: 12 };

export function renderText(nests: readonly Explanation[], file: string, ranked = false): string {
  if (nests.length === 0) return joined([`${file} has no loop nest`]);
  const screens = nests.map((nest) => [
    `${file}:${nest.line}: @${nest.function}: ${nest.status}`,
    ...indented(outcomeLines(nest, ranked)),
    ...indented(scopeNotes(nest)),
    ...(nest.whyNot ? whyNotLines(nest, nest.whyNot) : reasonLines(nest)),
  ]);
  return [...(nests.length > 1 ? [summaryLines(nests, file, ranked)] : []), ...screens].map(joined).join("\n");
}

function summaryLines(nests: readonly Explanation[], file: string, ranked: boolean): string[] {
  const tally = (["changed", "kept", "skipped"] as const).map(
    (status) => `${nests.filter((nest) => nest.status === status).length} ${status}`,
  );
  const rows = nests.map((nest) => [
    ...(ranked ? [percentOf(nest).padStart(6)] : []),
    `line ${nest.line}`,
    `@${nest.function}`,
    verdictOf(nest),
  ]);
  return [`${file}: ${nests.length} nests: ${tally.join(", ")}. --at LINE picks one.`, ...indented(table(rows))];
}

function outcomeLines(nest: Explanation, ranked: boolean): string[] {
  const { source, chosen, overruled, parts, loops, reason, steps = [] } = nest;
  const written = source?.label ?? (parts ?? [{ loops }]).map((part) => part.loops.join(", ")).join("; ");
  return table([
    ["source", written],
    ...(chosen ? [["chosen", chosen.label]] : []),
    ["reason", reason],
    ...tieNotes(nest).map((tie) => ["tie", tie]),
    ...(ranked ? [["time", timeLine(nest)]] : []),
    ...(overruled ? [["tier 0", `overrules ${titleOf(overruled)}, which ${comparisonOf(overruled)}`]] : []),
    ...steps.map((step) => ["step", stepLine(step)]),
  ]);
}

function reasonLines(nest: Explanation): string[] {
  const { blocked, source, runnerUp, hindrances } = nest;
  const notes = [
    ...note("Parallelism", parallelLines(nest)),
    ...note("Assumed", assumptionLines(nest.assumptions)),
    ...note(
      "Tested at run time",
      atMost(MOST.tested, nest.tested ?? [], (shown) => [...shown]),
    ),
  ];
  return [
    ...section("In the way", findingLines(hindrances, MOST.hindrances)),
    ...section("The source order is forbidden", findingLines(source?.violations ?? [], MOST.violations)),
    ...(blocked
      ? section(`${titleOf(blocked)} ${comparisonOf(blocked)}, but is illegal`, findingLines(blocked.violations, 1))
      : []),
    ...section("Dependences", dependenceLines(nest.dependences)),
    ...section("Accesses: the stride in bytes and the reuse, by loop", accessLines(nest.accesses)),
    ...section("Costs", costLines(nest, "runner-up", runnerUp)),
    ...section("Distribution", distributionLines(nest)),
    ...(notes.length > 0 ? ["", ...notes] : []),
  ];
}

function whyNotLines(nest: Explanation, asked: Candidate): string[] {
  if (asked.edit) return editLines(nest, asked, asked.edit);
  const question = `Why not (${asked.label})?`;
  const refusals = nest.chosen ? [] : section("In the way", findingLines(nest.hindrances, MOST.hindrances));
  if (asked.violations.length > 0) {
    return [...section(`${question} It is illegal.`, findingLines(asked.violations, MOST.violations)), ...refusals];
  }
  if (!nest.chosen) return ["", `${question} It breaks no rule, but no order was chosen: ${nest.reason}.`, ...refusals];
  if (isSame(asked, nest.chosen)) return ["", `${question} It is the chosen order.`];
  return section(`${question} It is legal.`, costLines({ chosen: nest.chosen }, "asked", asked));
}

function editLines({ chosen }: Explanation, asked: Candidate, edit: EditVerdict): string[] {
  const answer = `Why not '${edit.text}'? It ${editVerdict(edit)}.`;
  if (asked.violations.length > 0) return section(answer, findingLines(asked.violations, MOST.violations));
  if (edit.verdict !== "legal") return ["", answer];
  if (!chosen || asked.orders.length === 0)
    return section(answer, [
      "It has no cost of its own to show; a step above may say why it is not made. --schedule makes it.",
    ]);
  if (isSame(asked, chosen))
    return section(answer, [
      "The decision makes such an edit. The rules offer only the sizes above; --schedule makes others.",
    ]);
  return section(
    `${answer} The cheapest decision with such an edit, in the rules' own sizes:`,
    costLines({ chosen }, "asked", asked),
  );
}

function findingLines(findings: readonly Finding[], most: number): string[] {
  return atMost(most, findings, (shown) =>
    shown.flatMap((finding, index) => {
      const { dependence, witness, advice, rule } = finding;
      const details = [
        ...(dependence ? [`${dependence.kind} dependence, direction ${directionOf(dependence)}`] : []),
        ...(dependence?.doubt ? [`it is assumed, as ${dependence.doubt}`] : []),
        ...(dependence && witness ? witnessLines(dependence, witness) : []),
        ...(advice && advice !== shown[index + 1]?.advice ? [`to get past it: ${advice}`] : []),
      ];
      return [`it ${findingLine(finding)}${rule ? `  [${rule.file}:${rule.line}]` : ""}`, ...indented(details)];
    }),
  );
}

/** Those that run backward in a loop forbid orders. The others only make a loop sequential, or order statements. */
function dependenceLines(dependences: readonly DependenceReport[]): string[] {
  const rank = ({ direction, kind }: DependenceReport): number =>
    (/[>*]/.test(direction.join()) ? 0 : direction.join().includes("<") ? 2 : 4) + Number(kind !== "flow");
  const alike = groupsOf(
    dependences.toSorted((a, b) => rank(a) - rank(b)),
    ({ from, to, loops, direction, doubt }) => [from.text, to.text, loops, direction, doubt],
  );
  const rows = alike.flatMap((group) => {
    const [first, ...rest] = group;
    // An update in place gives all three kinds, between the same two lines.
    const ends = [first.from.line, first.to.line];
    const folded = rest.filter(
      ({ kind, from, to }) => kind !== first.kind && ends.includes(from.line) && ends.includes(to.line),
    );
    const also = [...new Set(folded.map(({ kind }) => kind))].join(" and ");
    return group
      .filter((dependence) => !folded.includes(dependence))
      .map((dependence) => {
        const { kind, from, to, doubt } = dependence;
        const remarks = [dependence === first && also && `also ${also}`, doubt && `assumed: ${doubt}`].filter(Boolean);
        const lines = `line ${from.line} -> ${to.line}`;
        return [kind, `${from.text} -> ${to.text}`, lines, directionOf(dependence), remarks.join("; ")];
      });
  });
  return atMost(MOST.dependences, rows, table);
}

/** In the order of their first members. */
function groupsOf<T>(items: readonly T[], keyOf: (item: T) => unknown): T[][] {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    groups.set(key, [...(groups.get(key) ?? []), item]);
  }
  return [...groups.values()];
}

function accessLines(accesses: readonly AccessReport[]): string[] {
  const moving = accesses.filter(({ loops }) => loops.some(({ stride }) => stride !== undefined));
  const depthOf = (access: AccessReport): number => access.loops.length;
  // Where not all fit, the deepest matter most.
  return atMost(
    MOST.accesses,
    moving.toSorted((a, b) => depthOf(b) - depthOf(a)),
    (shown) => {
      const names = [...new Set(shown.flatMap(({ loops }) => loops.map(({ loop }) => loop)))];
      const rows = moving
        .filter((access) => shown.includes(access))
        .map(({ line, effect, text, loops }) => [
          `line ${line}`,
          `${effect} ${text}`,
          ...names.map((name) => {
            const found = loops.find(({ loop }) => loop === name);
            const kinds = new Set(found?.reuse.map((kind) => (kind.startsWith("group") ? "group" : kind.slice(5))));
            return found?.stride === undefined ? "" : `${count(found.stride)} ${[...kinds].join("+")}`;
          }),
        ]);
      return rows.length > 0 ? table([["", "", ...names], ...rows]) : [];
    },
  );
}

function costLines(
  { chosen, source }: Pick<Explanation, "chosen" | "source">,
  role: string,
  other?: Candidate,
): string[] {
  if (!chosen) return [];
  const columns: [string, Candidate][] = [["chosen", chosen]];
  const otherIsSource = source && other && isSame(source, other);
  if (source && !isSame(source, chosen)) columns.push([otherIsSource ? `source, ${role}` : "source", source]);
  if (other && !otherIsSource) columns.push([role, other]);
  const candidates = columns.map(([, candidate]) => candidate);
  const verdicts = columns.slice(1).map(([, candidate]) => `${titleOf(candidate)} ${comparisonOf(candidate)}`);
  const hasSteps = candidates.some(({ steps }) => steps.length > 0);
  const heading = [
    ["", ...columns.map(([name]) => name)],
    ["", ...candidates.map(({ label }) => label)],
    ...(hasSteps ? [["steps", ...candidates.map(({ steps }) => steps.join(", ") || "none")]] : []),
  ];
  return [
    ...table([...heading, ...costRows(candidates)], 1),
    ...verdicts,
    ...(other ? [] : ["the solver finds no other legal order for the deepest statement"]),
  ];
}

/** Each tier's total, and under it the terms that differ most. */
function costRows(candidates: readonly Candidate[]): string[][] {
  const tiersByTerm = new Map(candidates.flatMap(({ terms }) => terms.map(({ term, tier }) => [term, tier] as const)));
  const terms = [...tiersByTerm].map(([term, tier]) => {
    const costs = candidates.map((candidate) => candidate.terms.find((each) => each.term === term)?.cost ?? 0);
    const decides = candidates.some(({ difference }) => difference?.term === term);
    const spread = Math.max(...costs) - (costs.length > 1 ? Math.min(...costs) : 0);
    return { term, tier, costs, decides, spread };
  });
  terms.sort((a, b) => Number(b.decides) - Number(a.decides) || b.spread - a.spread);
  const shown = terms.filter(({ spread, decides }, place) => decides || (spread > 0 && place < MOST.terms));
  const tiers = [...new Set(tiersByTerm.values())].sort((a, b) => a - b);
  return tiers.flatMap((tier) => {
    const inTier = terms.filter((term) => term.tier === tier);
    const totals = (some: typeof terms): string[] =>
      rounded(candidates.map((_, column) => some.reduce((sum, { costs }) => sum + costs[column], 0)));
    if (inTier.length === 1) return [[`tier ${tier}: ${inTier[0].term}`, ...totals(inTier)]];
    const rest = inTier.filter((term) => !shown.includes(term));
    const folded = rest.length > 1 ? rest : [];
    return [
      [`tier ${tier}`, ...totals(inTier)],
      ...inTier.filter((term) => !folded.includes(term)).map((term) => [`  ${term.term}`, ...totals([term])]),
      ...(folded.length > 0 ? [[`  ${plural(folded.length, "other term")}`, ...totals(folded)]] : []),
    ];
  });
}

function distributionLines({ distribution }: Explanation): string[] {
  if (!distribution) return [];
  const { cuts, uncut } = distribution;
  return [
    cuts.map(({ loop, line }) => `${loop} is cut before line ${line}`).join("; "),
    uncut
      ? `the best order with no cut, ${titleOf(uncut)}, ${comparisonOf(uncut)}`
      : "no legal order does without a cut",
  ];
}

function parallelLines({ statements }: Explanation): string[] {
  return atMost(MOST.statements, statements, (shown) =>
    shown.map(({ line, parallel, threaded, barriers }) => {
      const free = parallel.length > 0 ? `parallel in ${parallel.join(", ")}` : "no loop is parallel";
      const waits = barriers === undefined ? "" : `, with ${plural(barriers, "barrier")}`;
      const threads = threaded === undefined ? "" : `; threads would share ${threaded}${waits}`;
      return `${statements.length > 1 ? `line ${line}: ` : ""}${free}${threads}`;
    }),
  );
}

function assumptionLines(assumptions: readonly Finding[]): string[] {
  return [...new Set(assumptions.map(({ reason }) => reason))].map((text) => {
    const subjects = new Set(assumptions.filter(({ reason }) => reason === text).map(({ subject }) => subject));
    return `${[...subjects].join(", ")}: ${text}`;
  });
}
