/** `loopwright explain [PASS FLAGS] FILE` */
import { existsSync } from "node:fs";
import { refuseUnlessSchedule } from "../exchange/passes.js";
import { editCandidate } from "../explain/edits.js";
import { explain } from "../explain/explain.js";
import { joined } from "../explain/layout.js";
import { renderRaisings } from "../explain/raising.js";
import { historiesWith } from "../explain/select.js";
import { renderText } from "../explain/text.js";
import { byTime, withShares } from "../explain/time.js";
import { Coverage, unexaminedLine } from "../explain/unexamined.js";
import { withHints } from "../passes/hints.js";
import { View } from "../explain/view.js";
import { sourceLoopOf, type NestHistory } from "../passes/history.js";
import type { PassCall } from "../passes/pipeline.js";
import type { Raising } from "../passes/raising.js";
import { isWithin } from "../script/histories.js";
import { startsEdit } from "../script/read.js";
import { tryEdits, type Trial } from "../script/why-not.js";
import { UserError } from "../source.js";
import { historiesOf, asJson, orDefault } from "./histories.js";
import { report, writeOutput } from "./files.js";
import { jobOf, ruleFilesOf, type JobFlags } from "./job.js";
import { isSourceName, languageOf, preprocessorFlags } from "./languages.js";
import { extensionWarnings } from "./mistakes.js";
import { refuseOverwrite } from "./overwrites.js";

interface Flags extends JobFlags {
  readonly at?: string;
  readonly whyNot?: string;
  readonly rank?: boolean;
  readonly json?: boolean;
  readonly html?: string;
}

/** With more nests than this, it takes `--at` to hear which options would help. */
const MOST_HINTED = 40;

export async function explainFile(file: string | undefined, passes: readonly PassCall[], flags: Flags): Promise<void> {
  const question = flags.whyNot?.replace(/^\s*order\s+(?=[^\s,][^;#]*$)/, "");
  const edit = question !== undefined && startsEdit(question) ? question.trim() : undefined;
  const order = question === undefined || edit ? undefined : orderIn(question);
  if (file === undefined && flags.html && isSourceName(flags.html) && existsSync(flags.html)) {
    throw new UserError(`--html takes the name of the page; run: loopwright explain --html OUT.html ${flags.html}`);
  }
  const job = await jobOf(file, orDefault(passes, languageOf(file, flags)), flags);
  const { source } = job;
  const raising: Raising[] = [];
  const coverage = new Coverage();
  const histories = historiesOf({ ...job, see: coverage.see, record: coverage.record }, flags.at, raising);
  if (!histories) return;
  const tried = edit ? tryEdits(edit, job, flags.at === undefined ? undefined : Number(flags.at)) : undefined;
  if (job.translation?.language === "openscop")
    for (const { kind } of tried?.commands ?? []) refuseUnlessSchedule(kind);
  const trialOf = (history: NestHistory): Trial | undefined =>
    tried?.trials.find(({ offsets }) => offsets.some((offset) => isWithin(offset, sourceLoopOf(history))));
  const asked = order ? historiesWith(histories, order, source) : tried ? histories.filter(trialOf) : histories;
  if (edit && asked.length === 0) throw new UserError(`'${edit}' edits no nest that is explained here`);
  const each = asked.map((history) => {
    const explanation = explain(asked.length > MOST_HINTED ? history : withHints(history), source, order);
    const trial = trialOf(history);
    if (!edit || !tried || !trial) return explanation;
    return {
      ...explanation,
      whyNot: editCandidate(View.of(history, source), { ...trial, text: edit, edits: tried.commands }),
    };
  });
  const isWholeFile = flags.at === undefined && question === undefined;
  const explained = (isWholeFile ? withShares(each) : each).map((explanation, at) => ({
    history: asked[at],
    explanation,
  }));
  if (flags.rank) explained.sort((a, b) => byTime(a.explanation, b.explanation));
  const nests = explained.map(({ explanation }) => explanation);
  const unexamined = isWholeFile ? coverage.unexamined(job.rules().database) : [];
  if (flags.json) {
    return writeOutput(
      asJson({ nests, ...(raising.length > 0 && { raising }), ...(unexamined.length > 0 && { unexamined }) }),
    );
  }
  if (flags.html === undefined) {
    const before = raising.length > 0 ? [renderRaisings(raising, source.name)] : [];
    const left = unexamined.length > 0 ? [joined([`${source.name}: ${unexaminedLine(unexamined)}`])] : [];
    const after = nests.length > 0 || raising.length === 0 ? [renderText(nests, source.name, flags.rank)] : [];
    return writeOutput([...before, ...(flags.rank ? [...left, ...after] : [...after, ...left])].join("\n"));
  }
  const { renderPage } = await import("../explain/page/page.js");
  const commandLine = { flags: decidingFlags(passes, flags), file: file === "-" ? undefined : file };
  refuseOverwrite(flags.html, "the page", { source: file ?? "-", rules: ruleFilesOf(flags, job.rules()) });
  writeOutput(
    renderPage(explained, source, order, { raisings: raising, unexamined, ranked: flags.rank, commandLine }),
    flags.html,
  );
  report(extensionWarnings(flags.html, "a page"));
}

/** The words that make another command decide as this one has. */
function decidingFlags(passes: readonly PassCall[], flags: JobFlags): string[] {
  const each = (flag: string, values: string | readonly string[] = []): string[] =>
    [values].flat().flatMap((value) => [flag, value]);
  return [
    ...each("--import", flags.import),
    ...each("--schedule", flags.schedule),
    ...passes
      .filter(({ script }) => !script)
      .map(({ name, given }) => {
        const options = given.map(({ name: option, value = "1" }) => `${option}=${value}`);
        return options.length > 0 ? `-${name}=${options.join(" ")}` : `-${name}`;
      }),
    ...each("--rules-dir", flags.rulesDir),
    ...each("--target", flags.target),
    ...each("--rules", flags.rules),
    ...each("--set", flags.set),
    ...each("-x", flags.language),
    ...preprocessorFlags(flags),
    ...(flags.splitInputFile ? ["--split-input-file"] : []),
  ];
}

function orderIn(text: string): string[] {
  if (text.includes(";")) throw new UserError(`--why-not takes the loops of one statement, with no ';'; not '${text}'`);
  const names = (text.match(/[^\s,()]+/g) ?? []).map((name) => name.replace(/^%/, ""));
  if (names.length > 1 && !names.includes("") && new Set(names).size === names.length) return names;
  throw new UserError(`--why-not takes two or more different loop names, outermost first, as in j,i,k; not '${text}'`);
}
