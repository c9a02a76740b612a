import test from "ava";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { run } from "#dist/passes/run.js";
import { BLOCK_PROBES } from "../support/block-probes.js";
import { changeInResults } from "../support/compare.js";
import { EAGER } from "../support/eager.js";
import { PROBES } from "../support/probes.js";
import { sampled } from "../support/suites.js";
import { firstFault, rulesIn } from "../support/teeth.js";
import { overlapsAfter, unknownView } from "../support/views.js";

/** Whether a statement shares a loop with the one before it, inside a loop that it does not share. No tree is like that. */
function sharesInsideOwnLoop({ nest: { statements }, solution }) {
  const { swapped = [], cut = [] } = solution?.decision ?? {};
  const has = (rows, ...row) => rows.some((each) => `${each}` === `${row}`);
  return statements.some(({ loops }, position) => {
    const id = (depth) => `S${position}.L${depth}`;
    const isShared = (depth) => statements[position - 1]?.loops[depth] === loops[depth] && !has(cut, id(depth));
    const isOutside = (a, b) => (a < b ? !has(swapped, id(a), id(b)) : has(swapped, id(b), id(a)));
    return loops.some(
      (_, inner) => isShared(inner) && loops.some((_, outer) => !isShared(outer) && isOutside(outer, inner)),
    );
  });
}

/** What goes wrong with a probe of plain interchange under some rules, if anything. */
function interchangeFault({ text, enabled = [], changes, runs = true }, rules) {
  const histories = [];
  const { output } = run({
    source: { name: "probe", text },
    passes: parsePipeline("affine-loop-interchange").map((pass) => ({ ...pass, enabled })),
    rules: () => rules,
    record: (history) => histories.push(history),
  });
  // The test of schedules would hide what the rules let through.
  const caught = histories.find(({ fault }) => fault);
  if (caught) return caught.decision.reason;
  if (histories.some(sharesInsideOwnLoop)) return "describes no tree";
  const changed = histories.some(({ decision }) => decision.status === "changed");
  if (changes === false) return changed ? "was changed" : undefined;
  if (changes && !changed) return "was refused";
  return runs ? changeInResults(text, output, {}) : undefined;
}

const ORDER_PROBES = EAGER.flatMap(({ rules: wishes }, wish) =>
  PROBES.filter(({ changes }) => wish === 0 || changes === undefined).map((probe) => ({
    name: probe.name,
    rules: [...wishes.map(({ text }) => text), probe.rules ?? ""].join("\n"),
    fault: (rules) => interchangeFault(probe, rules),
  })),
);

const UNKNOWN_VIEW = {
  name: "a view that an edit has made",
  fault: (rules) => (overlapsAfter(unknownView, rules) === 0 ? "is taken to overlap nothing" : undefined),
};

/**
 * Each subject has its files of legality, and probes. `except` lists the relations in those files that no legality reads.
 * The first suite leaves out one rule in `every`, and the second each of the others.
 */
const SUBJECTS = [
  {
    name: "orders",
    entry: "main.dl",
    files: [
      "memory/aliasing.dl",
      "memory/overlap.dl",
      "memory/dependences.dl",
      "order/choices.dl",
      "order/legality.dl",
    ],
    except: ["dependence", "direction", "named_dependence", "from_argument", "assumption", "innermost", "outermost"],
    probes: [...ORDER_PROBES, UNKNOWN_VIEW],
    every: 30,
  },
  {
    name: "blocks",
    entry: "optimize.dl",
    files: ["terms", "restraints", "bands", "legality", "registers", "asked", "plans", "waivers", "threads"].map(
      (name) => `block/${name}.dl`,
    ),
    except: ["charge", "blocked", "in_kernel", "fully_tiled", "waiver_cost"],
    probes: BLOCK_PROBES,
    every: 60,
  },
];

for (const subject of SUBJECTS) {
  test(`with every rule in place, no probe of ${subject.name} goes wrong`, (t) => {
    t.is(firstFault(subject), undefined);
  });

  const rules = subject.files.flatMap(rulesIn).filter(({ relation }) => !subject.except.includes(relation));
  for (const [index, rule] of rules.entries()) {
    sampled(index, subject.every)(`a probe goes wrong without the rule at ${rule.place}`, (t) => {
      t.truthy(firstFault(subject, rule), rule.text);
    });
  }
}
