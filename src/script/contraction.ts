/** The line of a script that contracts a buffer. */
import { didYouMean } from "../datalog/nearest.js";
import { contract } from "../edits/storage/contract.js";
import { bufferId } from "../facts/entities.js";
import { lifetimeFacts } from "../facts/lifetimes.js";
import type { Op } from "../ir/ir.js";
import { walk } from "../ir/ops.js";
import { studyLoops } from "../passes/change.js";
import { isLoop } from "../region/extract.js";
import type { Source } from "../source.js";
import { Refusal } from "./faults.js";
import { isAt, Misnamed } from "./loops.js";
import { printName } from "./print.js";
import { pathTo, variablesOf, withSiblings } from "./program.js";
import type { Name } from "./syntax.js";
import type { Site } from "./workspace.js";

export function contractLine(name: Name, scope: () => Op, { workspace, functionName, line }: Site): void {
  workspace.settle();
  const { analysis } = workspace;
  const { allocation, siblings } = allocationNamed(name, scope(), analysis.source);
  const [buffer] = allocation.results;
  const uses = (op: Op): Op[] => {
    const found: Op[] = [];
    walk(op, (inner) => inner.operands.includes(buffer) && found.push(inner));
    return found;
  };
  const root = siblings.find((op) => isLoop(op) && uses(op).length > 0);
  if (!root) throw new Misnamed(name, `no loop beside the allocation of ${printName(name)} uses it`);
  const inside = uses(root);
  const outside = uses(scope()).filter((op) => !inside.includes(op));

  const own = studyLoops({ analysis, functionName }, [root]);
  if (!own.buffers.includes(buffer))
    throw new Misnamed(name, `the loop beside its allocation only takes views of ${printName(name)}`);
  const id = bufferId(own.buffers.indexOf(buffer));
  const study = {
    ...own,
    database: own.database.extend(lifetimeFacts(own, buffer, { inside, outside }, analysis.source)),
  };
  const facts = { asked_contraction: [[id]] };
  const asked = study.database.extend({ facts });
  const [reason] = asked.rows("uncontractible").map(([, text]) => String(text));
  if (reason !== undefined) throw new Refusal(line, study, { kind: "unsupported", reason });
  const sizes = new Map(asked.rows("contraction").map(([, dim, size]) => [Number(dim), BigInt(size)]));
  const ops = contract(siblings, allocation, sizes);
  workspace.module = withSiblings(pathTo(workspace.module, variablesOf(root)[0]), ops);
  workspace.made.push({ study, lines: [line], ops: [ops[siblings.indexOf(root)]], facts });
}

function allocationNamed(given: Name, scope: Op, source: Source): { allocation: Op; siblings: readonly Op[] } {
  const all: { allocation: Op; siblings: readonly Op[] }[] = [];
  let isArgument = false;
  walk(scope, ({ regions }) => {
    for (const { args, ops } of regions.flatMap(({ blocks }) => blocks)) {
      isArgument ||= args.some(({ name }) => name === given.name);
      for (const op of ops) if (/^memref\.alloca?$/.test(op.name)) all.push({ allocation: op, siblings: ops });
    }
  });
  const named = all.filter(
    ({ allocation }) => allocation.results[0].name === given.name && isAt(given, source, allocation.span?.start ?? 0),
  );
  const found = given.copy === undefined ? named : named.slice(given.copy - 1, given.copy);
  if (found.length === 1) return found[0];
  const text = printName(given);
  if (found.length > 1)
    throw new Misnamed(given, `several buffers are named '${text}'; add @LINE, or #1 to #${found.length}`);
  if (isArgument)
    throw new Misnamed(
      given,
      `${text} is an argument, and only a buffer that the function allocates can be contracted`,
    );
  const near = didYouMean(
    given.name,
    all.map(({ allocation }) => allocation.results[0].name ?? ""),
  );
  throw new Misnamed(given, `the function allocates no buffer '${text}'${near}`);
}
