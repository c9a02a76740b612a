/** `loopwright measure [PASS FLAGS] FILE` */
import { totalmem } from "node:os";
import { historiesAt } from "../explain/select.js";
import { signatureOf } from "../ir/dialects/builtin.js";
import type { Op } from "../ir/ir.js";
import { bytesIn, checkNames, parseSizes, spellSizes, type Argument } from "../measure/call.js";
import { regretOf, SAME_PROGRAM, verdictOf, type Measurement } from "../measure/findings.js";
import { ordersOf, type Orders } from "../measure/orders.js";
import { entriesOf, Subject } from "../measure/subject.js";
import type { NestHistory } from "../passes/history.js";
import { adviceFor } from "../passes/advice.js";
import type { PassCall } from "../passes/pipeline.js";
import { RAISE } from "../passes/raise.js";
import { failed, run, type Job } from "../passes/run.js";
import { UserError, type Position } from "../source.js";
import { checkAt, orDefault } from "./histories.js";
import { report } from "./files.js";
import { jobOf, type JobFlags } from "./job.js";
import { languageOf } from "./languages.js";
import { showEach, type Result } from "./measure-results.js";
import { Race, type Limits, type Version } from "./measure-runs.js";
import { NOT_RUNNABLE, secondsIn, threadsOf } from "./measure-settings.js";
import { Workshop } from "./measure-workshop.js";

interface Flags extends JobFlags {
  readonly function?: string;
  readonly size?: readonly string[];
  readonly allOrders?: boolean;
  readonly at?: string;
  readonly runs: string;
  readonly timeLimit: string;
  readonly json?: boolean;
}

interface Outcome {
  readonly before: Op;
  readonly after: Op;
  readonly histories: readonly NestHistory[];
}

/** All that is timed of one function. */
interface Plan {
  readonly subject: Subject;
  readonly args: readonly Argument[];
  readonly transformed?: Op;
  readonly nests: readonly Orders[];
  readonly notes: readonly string[];
  readonly mayRound: boolean;
}

export async function measureFile(file: string | undefined, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const [limits, asked] = [limitsOf(flags), parseSizes(flags.size ?? [])];
  const job = await jobOf(file, flags.import ? passes : orDefault(passes, languageOf(file, flags)), flags);
  if (job.translation?.language === "openscop") throw new UserError(NOT_RUNNABLE);
  if (job.translation)
    return (await import("./measure-source.js")).measureSource(job, job.translation, asked, limits, flags);
  const [source, rules] = [job.source, job.rules()];
  const outcome = outcomeOf(job);
  if (!outcome) return;
  const entries = entriesOf(outcome.before, flags.function, source);
  checkNames(asked, entries);
  const ordersIn = flags.allOrders ? orderFinder(job, outcome, flags.at) : () => [];
  let workshop: Workshop | undefined;
  const resultOf = async (entry: Op): Promise<Result> => {
    const subject = new Subject(entry, outcome.before, source, rules.database);
    const transformed = subject.isSameIn(outcome.after) ? undefined : outcome.after;
    const orders = ordersIn(subject);
    const nests = orders.filter((each) => typeof each !== "string");
    const notes = [
      ...orders.filter((each) => typeof each === "string"),
      ...(transformed ? [] : nextSteps(subject, job.passes)),
    ];
    if (!transformed && nests.length === 0) return { function: subject.name, notes };
    // For MLIR, the first release fails where `reassociate` alone changes bits, and scripts may rely on that.
    const mayRound = subject.hasFastMath() || passes.some(({ enabled }) => enabled.includes("fast-math"));
    const args = fitting(subject.argumentsFor(asked), subject);
    const plan = { subject, args, transformed, nests, notes, mayRound };
    return measure(plan, (workshop ??= new Workshop(threadsOf(passes))), limits);
  };
  await showEach(entries, resultOf, flags.json);
}

function limitsOf({ runs, timeLimit, at, allOrders, splitInputFile }: Flags): Limits {
  if (splitInputFile) throw new UserError("measure takes one module, and no --split-input-file");
  if (at !== undefined && !allOrders)
    throw new UserError("--at picks a nest for --all-orders; --function picks a function");
  checkAt(at);
  if (!/^[1-9]\d{0,3}$/.test(runs)) throw new UserError(`--runs takes a whole number from 1 to 9999, not '${runs}'`);
  return { runs: Number(runs), timeLimit: secondsIn(timeLimit) };
}

/** Nothing after an error, which has been reported. */
function outcomeOf(job: Job): Outcome | undefined {
  const histories: NestHistory[] = [];
  let outcome: Outcome | undefined;
  const write: Job["write"] = ({ module }, after) => {
    outcome = { before: module, after, histories };
    return "";
  };
  const { diagnostics } = run({ ...job, write, record: (history) => histories.push(history) });
  report(diagnostics);
  if (failed(diagnostics)) process.exitCode = 1;
  return failed(diagnostics) ? undefined : outcome;
}

/**
 * The orders are those among which the first pass that judges nests chooses, since only it sees the source's. If no
 * pass does, interchange follows the others.
 */
function orderFinder(job: Job, outcome: Outcome, at: string | undefined): (subject: Subject) => (Orders | string)[] {
  const judged =
    outcome.histories.length > 0 ? outcome : outcomeOf({ ...job, passes: [...job.passes, ...orDefault([])] });
  const all = judged?.histories ?? [];
  // Each call of a pass has a list of options of its own.
  const histories = all.filter(({ invocation }) => invocation.given === all[0].invocation.given);
  const asked = at === undefined ? histories : historiesAt(histories, Number(at), job.source);
  return (subject) =>
    asked.filter(({ root }) => subject.reaches(root)).map((history) => ordersOf(history, histories, job.source));
}

/** What to try for a function that the passes leave as it is. */
function nextSteps(subject: Subject, passes: readonly PassCall[]): string[] {
  const raises = passes.some(({ enabled }) => enabled.includes(RAISE));
  const { name: pass, given, enabled } = passes[0];
  return [
    ...(subject.hasScfLoop() && !raises
      ? [`Its scf loops are not looked at: ${adviceFor([RAISE], { pass, given, enabled })}.`]
      : []),
    ...(passes.some(({ name }) => name === "affine-loop-optimize")
      ? []
      : ["-affine-loop-optimize tries every transformation that keeps the results."]),
  ];
}

function positionOf({ source, entry }: Subject): Position {
  return { source, offset: entry.span?.start ?? 0 };
}

/** The results of the first version are kept in a file, which may be in memory too. */
function fitting(args: readonly Argument[], subject: Subject): readonly Argument[] {
  const [needed, memory] = [Number(bytesIn(args)), Math.min(totalmem(), process.constrainedMemory() || Infinity)];
  if (2 * needed <= memory) return args;
  const spell = (bytes: number): string => `${(bytes / 2 ** 30).toFixed(1)} GiB`;
  const remedy = spellSizes(args).length > 0 ? "give a smaller --size" : "make its memrefs and loops smaller";
  const problem = `its buffers take ${spell(needed)}, over half of this machine's ${spell(memory)}`;
  throw new UserError(`@${subject.name} is not run, since ${problem}; ${remedy}`, positionOf(subject));
}

const NO_EFFECT =
  "The function changes no memory and returns nothing, so a compiler may delete it. Each access was made volatile.";

const FAST_MATH =
  "The C ignores fastmath flags. They allow other bits, and LLVM may use them differently in each version.";

async function measure(plan: Plan, workshop: Workshop, limits: Limits, volatile = false): Promise<Measurement> {
  const { subject, args } = plan;
  const versionOf = (label: string, module: Op): Version => ({
    label,
    program: subject.program(module, args, volatile),
  });
  const source = versionOf(`the source of @${subject.name}`, subject.module);
  const transformed = plan.transformed && versionOf(`the transformed @${subject.name}`, plan.transformed);
  const orders = plan.nests.map(({ line, orders }) =>
    orders.map(({ label, module }) => versionOf(`the order ${label} of line ${line}`, module)),
  );
  const race = new Race(workshop, limits, positionOf(subject), spellSizes(args), plan.mayRound);
  const first = await race.enter(source);
  const returns = signatureOf(subject.entry.attributes).results.length > 0;
  if (first && !first.changes && !returns && !volatile) return measure(plan, workshop, limits, true);
  for (const version of [transformed ?? source, ...orders.flat()]) await race.enter(version);
  await race.finish();
  const [before, after] = [race.timingOf(source.program), transformed && race.timingOf(transformed.program)];
  const rankings = plan.nests.map((nest, at) => {
    const timed = nest.orders.map(({ label, rank, costs, isSource, isChosen }, index) => {
      return { order: label, rank, costs, isSource, isChosen, ...race.timingOf(orders[at][index].program) };
    });
    return { ...nest, orders: timed, regret: regretOf(timed) };
  });
  const isSame = first !== undefined && transformed?.program.text === source.program.text;
  const weak = `${first?.notFinite} of the results are infinite or NaN, which can hide a difference and distort the times.`;
  return {
    function: subject.name,
    sizes: spellSizes(args),
    compiler: workshop.command,
    timeLimit: limits.timeLimit,
    source: before,
    transformed: after,
    verdict: after && (isSame ? SAME_PROGRAM : verdictOf(before, after, limits.timeLimit)),
    rankings,
    notes: [
      ...plan.notes,
      ...(subject.hasFastMath() ? [FAST_MATH] : []),
      ...(volatile ? [NO_EFFECT] : []),
      ...(first?.notFinite ? [weak] : []),
    ],
  };
}
