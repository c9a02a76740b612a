/** What is said of the loops, guards and accesses outside the affine dialect. */
import type { Raising } from "../passes/raising.js";
import { atMost, indented, joined, table } from "./layout.js";

const MOST_LISTED = 20;

/** Ops of MLIR have a dialect. */
const isSourceLoop = (op: string): boolean => !op.includes(".");

export function raisingVerdict({ op, line, status, reason, faultLine = line, option, advice }: Raising): string {
  if (status === "raised") return `${op} is raised`;
  const fault = faultLine === line ? "" : ` (line ${faultLine})`;
  if (isSourceLoop(op))
    return `the ${op.includes(" ") ? op : `${op} loop`} is left: ${reason}${fault}${advice ? `; ${advice}` : ""}`;
  const remedy = option ? `; -affine-loop-interchange=${option}=1 or -affine-loop-optimize would raise it` : "";
  return `${op} stays: ${reason}${fault}${remedy}`;
}

export function renderRaisings(raisings: readonly Raising[], file: string): string {
  const left = raisings.filter(({ status }) => status === "skipped");
  const rows = (shown: readonly Raising[]): string[] =>
    table(shown.map((each) => [`line ${each.line}`, `@${each.function}`, raisingVerdict(each)]));
  const raised = raisings.length - left.length;
  const heading = raisings.every(({ op }) => isSourceLoop(op))
    ? `${file}: ${left.length} ${left.length === 1 ? "loop is" : "loops are"} left as written`
    : `${file}: raising: ${raised} ${raised === 1 ? "loop" : "loops"} raised, ${left.length} ${left.length === 1 ? "op stays" : "ops stay"}`;
  return joined([heading, ...indented(atMost(MOST_LISTED, left, rows))]);
}
