/** An edit that the user asks about, beside the decision that was made. */
import { withinLimit } from "../datalog/work.js";
import type { Edit } from "../edits/edit.js";
import { Alternatives } from "./alternatives.js";
import { candidateOf } from "./candidate.js";
import type { Candidate, EditVerdict, Finding } from "./explanation.js";
import { _, type View } from "./view.js";

/** The relation that holds of a loop in a decision that makes such an edit of it. */
const OUTCOMES: Partial<Record<Edit["kind"], string>> = {
  tile: "tiled",
  jam: "jammed",
  vectorize: "vectorized",
  parallel: "forked",
  distribute: "cut",
};

export interface Asked {
  readonly text: string;
  /** Its kinds, with the names of the loops that each edits. */
  readonly edits: readonly { readonly kind: string; readonly loops?: readonly { readonly name: string }[] }[];
  readonly verdict: EditVerdict["verdict"];
  readonly finding?: Finding;
}

/** A legal edit is priced as the cheapest decision that does the like to its loops, if the rules offer one. */
export function editCandidate(view: View, { text, edits, verdict, finding }: Asked): Candidate {
  const bare = { label: text, orders: [], steps: [], violations: [], terms: [], tiers: [] };
  if (verdict === "unsupported" && finding) {
    const reason = finding.subject ? `it ${finding.reason}: ${finding.subject}` : finding.reason;
    return { ...bare, edit: { text, verdict, reason } };
  }
  const edit = { text, verdict };
  if (finding) return { ...bare, violations: [finding], edit };
  const { solution } = view.history;
  const wishes = edits.flatMap(({ kind, loops = [] }) =>
    loops.map(({ name }) => ({
      relation: Object.entries(OUTCOMES).find(([each]) => each === kind)?.[1] ?? "",
      loops: view.match("loop_name", _, name).map(([loop]) => loop),
    })),
  );
  const isPriced =
    verdict === "legal" &&
    solution &&
    "decision" in solution &&
    wishes.every(({ relation }) => view.declares(relation));
  const decision =
    isPriced && wishes.length > 0 ? withinLimit(() => new Alternatives(view).granting(wishes)) : undefined;
  if (!decision) return { ...bare, edit };
  const candidate = candidateOf(view.under(decision), view);
  return { ...candidate, edit: candidate.violations.length > 0 ? { text, verdict: "forbidden" } : edit };
}
