/**
 * Transforms random programs on every core, and runs each before and after in the interpreter.
 *
 *     npm run bench:random -- [--count 100000] [--first SEED] [--passes PIPELINE] [--set NAME=VALUE]...
 *
 * With `--pipelines`, the programs are chains of nests with temporaries, of 2 to `--stages` stages, and the machine is shrunken.
 * With `--scripts`, random schedule scripts take the place of the passes, and `--count` and `--first` count those.
 */
import { once } from "node:events";
import { availableParallelism } from "node:os";
import { parseArgs } from "node:util";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { parsePipeline } from "#dist/passes/pipeline.js";
import { loadRules } from "#dist/passes/rules.js";
import { changeInResults, checkTransform } from "../test/support/compare.js";
import { randomPipeline, SHRUNKEN } from "../test/support/pipelines.js";
import { FAILURES, kindsIn, scriptTrial } from "../test/support/scripts.js";
import { transformer, Unsettled } from "../test/support/transformer.js";

const INTERCHANGE = "affine-loop-interchange";
const BATCH = 50;
/** Shrinking is slow, and one fault tends to break many programs. */
const MOST_FAILURES = 5;

function whole(text, what, least = -Infinity) {
  if (/^-?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
  throw new Error(`${what} takes a whole number${least > -Infinity ? `, ${least} or more` : ""}`);
}

function readSettings() {
  const { values } = parseArgs({
    options: {
      count: { type: "string", default: "100000" },
      first: { type: "string", default: "0" },
      passes: { type: "string" },
      scripts: { type: "boolean", default: false },
      pipelines: { type: "boolean", default: false },
      stages: { type: "string", default: "6" },
      set: { type: "string", multiple: true, default: [] },
    },
  });
  const given = values.set
    .map((text) => text.split(/=(.*)/))
    .map(([name, value]) => [name, whole(value, `--set ${name}`)]);
  const parameters = { ...(values.pipelines && SHRUNKEN), ...Object.fromEntries(given) };
  values.passes ??= values.pipelines ? "affine-loop-optimize" : INTERCHANGE;
  // A wrong name is reported here, once, and not by each worker.
  loadRules({ files: [], parameters });
  const calls = parsePipeline(values.passes);
  return {
    count: whole(values.count, "--count", 1),
    first: whole(values.first, "--first", 0),
    passes: values.passes,
    scripts: values.scripts,
    pipelines: values.pipelines,
    stages: whole(values.stages, "--stages", 2),
    parameters,
    settles: calls.length === 1 && calls[0].name === INTERCHANGE && calls[0].enabled.length === 0,
  };
}

/** Gives a function that tries one seed, and returns `{decisions, failure}`. */
function trial({ passes, parameters, settles, pipelines, stages }) {
  let runs;
  const onDecision = (decision) => runs.at(-1).decisions.push(decision);
  const transform = transformer(passes, { parameters, settles, onDecision });
  const watched = (text) => {
    const run = { decisions: [], kind: "wrong result" };
    runs.push(run);
    try {
      return transform(text);
    } catch (error) {
      run.kind = error instanceof Unsettled ? "second run" : "crash";
      throw error;
    }
  };
  return (seed) => {
    runs = [];
    const failure = pipelines
      ? failureOfPipeline(watched, seed, stages)
      : checkTransform(watched, { count: 1, first: seed }).failure;
    // Later runs belong to shrinking.
    const [{ decisions, kind }] = runs;
    return { decisions, failure: failure && { seed, kind, report: failure } };
  };
}

function failureOfPipeline(transform, seed, stages) {
  const { text, call } = randomPipeline(seed, stages);
  const report = (problem) =>
    `seed ${seed}: ${problem}\n// ARGS: ${call.args.join(" ")}\n// DIMS: ${call.dims.join(" ")}\n${text}`;
  try {
    const after = transform(text);
    const problem = after && changeInResults(text, after, call);
    return problem ? report(problem) : undefined;
  } catch (error) {
    return report(error.stack);
  }
}

/** The same for scripts, with `{verdict, kinds, failure}`. */
function trialOfScripts({ parameters }) {
  const attempt = scriptTrial(loadRules({ files: [], parameters }));
  return (seed) => {
    const { verdict, lines, report } = attempt(seed);
    const failure = FAILURES.includes(verdict) ? { seed, kind: verdict, report } : undefined;
    return { verdict, kinds: verdict === "accepted" ? kindsIn(lines) : [], failure };
  };
}

function serve() {
  const attempt = (workerData.scripts ? trialOfScripts : trial)(workerData);
  parentPort.on("message", ({ from, to }) => {
    const outcomes = [];
    for (let seed = from; seed < to && outcomes.filter(({ failure }) => failure).length < MOST_FAILURES; seed++) {
      outcomes.push(attempt(seed));
    }
    parentPort.postMessage(outcomes);
  });
}

const tally = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

function count(totals, { decisions = [], verdict, kinds = [], failure }) {
  const changed = decisions.filter(({ status }) => status === "changed").length;
  totals.programs++;
  totals.transformed += changed > 0 ? 1 : 0;
  totals.decisions += decisions.length;
  totals.changed += changed;
  for (const { step, taken } of decisions.flatMap(({ steps = [] }) => steps)) {
    if (taken) tally(totals.steps, step);
  }
  for (const kind of kinds) tally(totals.steps, kind);
  tally(totals.verdicts, verdict);
  if (failure) totals.failures.push(failure);
}

async function tryAll(settings, threads) {
  const totals = {
    programs: 0,
    transformed: 0,
    decisions: 0,
    changed: 0,
    steps: new Map(),
    verdicts: new Map(),
    failures: [],
  };
  const end = settings.first + settings.count;
  let next = settings.first;
  const drive = async () => {
    const worker = new Worker(new URL(import.meta.url), {
      workerData: settings,
      resourceLimits: { maxYoungGenerationSizeMb: 192 },
    });
    while (next < end && totals.failures.length < MOST_FAILURES) {
      worker.postMessage({ from: next, to: Math.min(end, (next += BATCH)) });
      const [outcomes] = await once(worker, "message");
      for (const outcome of outcomes) count(totals, outcome);
    }
    await worker.terminate();
  };
  await Promise.all(Array.from({ length: threads }, drive));
  return totals;
}

async function main() {
  const settings = readSettings();
  const threads = Math.min(availableParallelism(), Math.ceil(settings.count / BATCH));
  const start = performance.now();
  const { programs, transformed, decisions, changed, steps, verdicts, failures } = await tryAll(settings, threads);
  const seconds = (performance.now() - start) / 1000;

  for (const { kind, report } of failures.toSorted((a, b) => a.seed - b.seed)) console.log(`${kind}, ${report}\n`);
  const share = (part, all) => `${part} of ${all} (${((100 * part) / (all || 1)).toFixed(1)}%)`;
  const failed = (kind) => failures.filter((failure) => failure.kind === kind).length;
  const early = programs < settings.count ? ", stopped early" : "";
  const judged = (verdict) => verdicts.get(verdict) ?? 0;
  const ofScripts = [
    ["scripts", `${programs}, from number ${settings.first}${early}`],
    ["accepted", share(judged("accepted"), programs)],
    ["wrong results", failed("wrong result")],
    ["crashes", failed("crash")],
    ...["confirmed", "refuted", "out of reach"].map((end) => [`witnesses ${end}`, judged(`witness ${end}`)]),
    ...["assumed dependence", "cannot be made", "misnamed", "no change"].map((verdict) => [verdict, judged(verdict)]),
    ...[...steps.keys()].sort().map((kind) => [`with ${kind}`, steps.get(kind)]),
  ];
  const ofPasses = [
    ["passes", settings.passes],
    ["programs", `${programs}, from seed ${settings.first}${early}`],
    ["wrong results", failed("wrong result")],
    ["crashes", failed("crash")],
    ["changed by a second run", settings.settles ? failed("second run") : "not checked"],
    ["programs transformed", share(transformed, programs)],
    ["nests changed", share(changed, decisions)],
    ...[...steps.keys()].sort().map((step) => [`step ${step}`, steps.get(step)]),
  ];
  const rate = `${(programs / seconds).toFixed(0)} ${settings.scripts ? "scripts" : "programs"} a second, on ${threads} threads`;
  const rows = [...(settings.scripts ? ofScripts : ofPasses), ["rate", rate]];
  for (const [name, value] of rows) console.log(`${name.padEnd(24)} ${value}`);
  if (failures.length > 0) process.exitCode = 1;
}

if (isMainThread) {
  await main().catch((error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
} else serve();
