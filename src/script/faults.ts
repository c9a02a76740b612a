/** Why a line of a script is refused, in the source's names. */
import { reportsOf } from "../explain/accesses.js";
import { doubtOf } from "../explain/doubts.js";
import type { Finding } from "../explain/explanation.js";
import { findingLine, witnessLines } from "../explain/phrases.js";
import { Rows } from "../explain/rows.js";
import { witnessAmong } from "../explain/witness.js";
import { Breaches } from "../facts/breaches.js";
import { positionsIn } from "../facts/entities.js";
import type { NestModel } from "../passes/analysis.js";
import type { Fault } from "../passes/carry-out.js";
import { Names } from "../passes/names.js";
import type { Source } from "../source.js";
import type { Line } from "./syntax.js";

export class Refusal extends Error {
  constructor(
    readonly line: Line,
    readonly model: NestModel,
    readonly fault: Fault,
    /** What else was tried. */
    readonly note?: string,
  ) {
    super(line.text);
  }
}

/** For each way of `breaks`: what the edit does, and what would become of the two iterations. */
const WAYS: Readonly<Record<string, readonly [string, string]>> = {
  backward: ["reverses a dependence", "the edit would run them the other way round"],
  parallel: ["runs a dependence in parallel", "the edit would run them at the same time"],
  vector: ["puts a dependence into one vector", "the edit would run them at the same time"],
  tile: ["runs a dependence backward in a register tile", "a tile may run them the other way round"],
  pack: ["copies an element before it is written", "the second would read the old copy"],
};

export function findingOf({ model, fault }: Pick<Refusal, "model" | "fault">, source: Source): Finding {
  const view = new Rows(model, new Names(model, source), {});
  const { names } = view;
  if (fault.kind === "unsupported") return { reason: names.inText(fault.reason), subject: "" };
  if (fault.kind === "unwritable") {
    const named = names.of(fault.subject);
    return { reason: fault.reason, subject: names.inText(fault.subject), line: named?.line };
  }
  const [a, b, compared, level, way] = fault.row;
  const [row] = view.match("depends", a, b, undefined, level, compared);
  const [from, to] = [a, b].map((id) => model.accesses[positionsIn(id)[0]]);
  const breaches = [...new Breaches(model, fault.region.tree).of(from, to, String(compared), Number(level))];
  const systems = breaches.filter((breach) => breach.way === way).map(({ system }) => system);
  const [dependence] = reportsOf(view, row);
  const witness = witnessAmong(view, row, systems);
  return {
    reason: WAYS[String(way)][0],
    subject: `${dependence.from.text} -> ${dependence.to.text}`,
    line: dependence.from.line,
    advice: doubtOf(view, row)?.advice,
    dependence,
    witness: witness && { ...witness, outcome: WAYS[String(way)][1] },
  };
}

export function messageOf(refusal: Refusal, source: Source, finding = findingOf(refusal, source)): string {
  const { line, fault, note } = refusal;
  if (fault.kind === "unsupported") return `'${line.text}' cannot be made: ${finding.reason}`;
  const { dependence, witness, advice } = finding;
  const details = [
    ...(dependence && witness ? [witnessLines(dependence, witness).join(" ")] : []),
    ...(dependence?.doubt ? [`it is assumed, as ${dependence.doubt}`] : []),
    ...(advice ? [advice] : []),
    ...(note ? [note] : []),
  ];
  const buffer = dependence?.from.buffer === undefined ? "" : ` on %${dependence.from.buffer}`;
  const verdict = fault.kind === "illegal" ? `is illegal${buffer}` : "cannot be made";
  return [`'${line.text}' ${verdict}: it ${findingLine(finding)}`, ...details].join("; ");
}
