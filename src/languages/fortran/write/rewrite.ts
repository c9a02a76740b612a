/** The lines that are added for the regions that have changed. No line of the source is touched. */
import type { Database } from "../../../datalog/database.js";
import { inRegisters } from "../../../emit/registers.js";
import type { Op } from "../../../ir/ir.js";
import { lineInText, locate, type Source } from "../../../source.js";
import { wholeVectorTest } from "../../kernel/short-loops.js";
import { orUnfit, unfit, Unfit } from "../../kernel/unfit.js";
import type { Dialect } from "../dialect.js";
import type { Found } from "../regions.js";
import type { Unit } from "../syntax.js";
import { NOTICE } from "./earlier.js";
import { guardFor } from "./guard.js";
import { pickFunction, pickName, WIDEST_VECTOR, type Habits } from "./habits.js";
import { procedureFor } from "./procedure.js";
import { laidOut } from "./text.js";

export interface Addition {
  /** It goes before this line of the expanded text, counted from 1. */
  readonly line: number;
  /** Each is the lines of one statement. */
  readonly statements: readonly (readonly string[])[];
  readonly region: Found;
}

export interface Setting {
  readonly source: Source;
  readonly dialect: Dialect;
  readonly habits: Habits;
  /** It loads the rules, so it is asked only if there is a change. */
  readonly database: () => Database;
  /** Throws if lines cannot be added in this unit. */
  readonly check?: (region: Found, host: Unit) => void;
  readonly giveUp: (region: Found, why: Unfit) => void;
}

const LONGEST_STEM = 36;

/** An internal procedure cannot contain another, so its host does. */
function hostOf({ site: { owner } }: Found): Unit {
  const outer = owner.parent?.unit;
  return outer && !outer.kind.endsWith("module") ? outer : (owner.unit as Unit);
}

/** gfortran takes a variable that is not declared to belong to the block that names it first. */
function implicitMentions({ surface, site }: Found): string[] {
  const tests = [...surface.variables.values()].flatMap(({ root, type, isOwn }) =>
    isOwn || root.attributes.size > 0 || root.type || root.dimensions || root.scope !== site.owner
      ? []
      : `${root.name}${type.base === "logical" ? "" : " < 0"}`,
  );
  return tests.length > 0 ? [`if (.false. .and. ${tests.join(" .and. ")}) continue`] : [];
}

/** In the order in which they stand, where they go before one line. */
export function additionsFor(
  changes: readonly { readonly region: Found; readonly func: Op }[],
  setting: Setting,
): Addition[] {
  if (changes.length === 0) return [];
  const { source, dialect, habits, check, giveUp } = setting;
  const rules = setting.database();
  const [[leastWork]] = rules.rows("least_region_work");
  const [inBodies, atEnds]: Addition[][] = [[], []];
  const registerBytes = Math.min(WIDEST_VECTOR, Number(rules.match("parameter", ["vector_bytes", undefined])[0][1]));
  /** For each unit that has got a procedure, the kinds of real for which it has got a function that picks. */
  const hosts = new Map<Unit, number[]>();
  const lineAt = (offset: number): number => lineInText({ source, offset });
  const indentationAt = (offset: number): string => {
    const [space] = /^\s*/.exec(locate({ source, offset }).sourceLine) as string[];
    return dialect.fixedWidth === undefined ? space.replaceAll("\t", "  ") : space.slice(6).replaceAll("\t", "  ");
  };

  changes.forEach(({ region, func }, at) => {
    const { kernel, start, end } = region;
    const host = hostOf(region);
    const stem = `lw_${kernel.name.length > LONGEST_STEM ? `region_${at + 1}` : kernel.name.replace(".", "_").replaceAll("$", "_")}`;
    const addition = (line: number, offset: number, statements: readonly string[]): Addition => ({
      line,
      statements: statements.map((statement) => laidOut(statement, indentationAt(offset), dialect)),
      region,
    });
    const failure = orUnfit(() => {
      if (!host.last.opensLine) unfit("the end of its procedure shares a line with another statement");
      check?.(region, host);
      const procedure = procedureFor(inRegisters(func, registerBytes), `${stem}_loops`, region, habits);
      const steps = [...kernel.steps, ...(leastWork === 0 ? [] : wholeVectorTest(func, kernel.args))];
      const guard = guardFor(region, steps, procedure, stem, habits);
      const notice = `! ${NOTICE} ${stem}_loops does the work of the statements below. Where a test fails, they run as written. After a change to them, to what they call or to their variables, run Loopwright on this file again.`;
      const opening = addition(lineAt(start), start, [
        notice,
        ...implicitMentions(region),
        `${stem}: block`,
        ...guard.map((line) => `  ${line}`),
      ]);
      const closing = addition(lineAt(end - 1) + 1, start, [`end block ${stem}`]);
      const isFirst = !host.contained && !hosts.has(host);
      const known = hosts.get(host) ?? [];
      const kinds = [4, 8].filter(
        (bytes) => !known.includes(bytes) && procedure.lines.some((line) => line.includes(`${pickName(bytes)}(`)),
      );
      const lines = [...procedure.lines, ...kinds.flatMap(pickFunction)].map((line) => `  ${line}`);
      atEnds.push(addition(lineAt(host.last.start), host.last.start, [...(isFirst ? ["contains"] : []), ...lines]));
      inBodies.push(opening, closing);
      hosts.set(host, [...known, ...kinds]);
    });
    if (failure instanceof Unfit) giveUp(region, failure);
  });
  return [...inBodies, ...atEnds];
}

/** `lines` keep their ends. Each addition has the lines that go before the one at this index. */
export function withAdditions(lines: readonly string[], additions: readonly (readonly [number, string])[]): string {
  const before = new Map<number, string>();
  for (const [index, text] of additions) before.set(index, (before.get(index) ?? "") + text);
  return lines.map((line, index) => (before.get(index) ?? "") + line).join("");
}
