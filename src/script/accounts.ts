/** What is reported of the nests that a script has changed, and the facts by which queries see its edits. */
import type { Tuple } from "../datalog/values.js";
import { accessId, loopId } from "../facts/entities.js";
import type { Op } from "../ir/ir.js";
import { accountOf, type Account } from "../passes/account.js";
import type { Analysis } from "../passes/analysis.js";
import { rewriteNests } from "../passes/nests.js";
import type { PassContext } from "../passes/pass.js";
import { studyOf } from "../passes/studies.js";
import { rootsOf, sourcePlacements, type Loop } from "../region/nest.js";
import { isPointLoop, isStripLoop, leavesOf, sharedDepth, type Leaf, type Region } from "../region/tree.js";
import type { Decision } from "../select/decide.js";
import { lineOf, type Source } from "../source.js";
import type { Made } from "./workspace.js";

const BY_PURPOSE = { tile: "made_tiled", jam: "made_jammed", vector: "made_vectorized" };

/** `module` is as the script found it. */
export function accountsOf(
  module: Op,
  made: readonly Made[],
  analysis: Analysis,
  script: Source,
  context: PassContext,
): Account[] {
  const accounts: Account[] = [];
  const waiting = new Map<number, Made[]>();
  for (const each of made)
    for (const start of new Set(rootsOf(each.study.nest).map(({ span }) => span?.start ?? 0)))
      waiting.set(start, [...(waiting.get(start) ?? []), each]);

  // Inner nests come first, and so each change goes to the innermost that holds it.
  rewriteNests(module, (loop, functionName) => {
    const starts = [...waiting.keys()].filter((start) => isWithin(start, loop));
    const own = made.filter((each) => starts.some((start) => waiting.get(start)?.includes(each)));
    for (const start of starts) waiting.delete(start);
    if (own.length > 0) accounts.push(accountFor(loop, functionName, own));
    return [loop];
  });

  function accountFor(loop: Op, functionName: string, own: readonly Made[]): Account {
    const written = studyOf({
      analysis,
      functionName,
      loop,
      edited: { before: [], root: loop, after: [] },
      steps: [],
      fine: false,
    });
    const isOwn = ({ variant, study }: Made): boolean =>
      variant?.loop.span === loop.span && variant?.analysis === analysis && rootsOf(study.nest).length === 1;
    const main = own.find(isOwn);
    const study = main?.study ?? written;
    const steps = own
      .flatMap(({ lines }) => [...new Set(lines)])
      .map(({ content, offset, text }) => ({
        step: content.kind,
        taken: true,
        reason: `line ${lineOf({ source: script, offset })} of the script says '${text}'`,
      }));
    const variant = main?.variant?.steps.length ? { ...main.variant, source: written } : undefined;
    const judgement = { kind: "given", facts: main ? factsOf(main, script) : {} } as const;
    const course = {
      module,
      nest: study.nest,
      study: () => study,
      judgement,
      rewritten: own[own.length - 1].ops,
      variant,
      steps,
    };
    const stages = own
      .filter((each) => each !== main)
      .map((each) => {
        const facts = factsOf(each, script);
        const statements = each.study.nest.statements.filter(({ loops }) =>
          isWithin(loops[0].op.span?.start ?? 0, loop),
        );
        const subjects = Object.keys(facts).filter((name) => name !== "swapped" && name !== "cut");
        return {
          name: each.lines[0].content.kind,
          study: () => each.study,
          facts,
          subjects,
          statements: statements.map(({ position }) => position),
        };
      });
    return { ...accountOf(course, functionName, context), stages };
  }

  return accounts;
}

export function isWithin(offset: number, { span }: Op): boolean {
  return span !== undefined && span.start <= offset && offset < span.end;
}

function factsOf({ region, lines, facts }: Made, script: Source): Decision {
  const edits = lines.map(({ content, offset, text }) => [content.kind, lineOf({ source: script, offset }), text]);
  return { made_edit: edits, ...facts, ...(region && decisionOf(region)) };
}

/** The tree in the terms of a decision, for the loops that it has kept. */
function decisionOf({ nest, accesses, tree, packs }: Region): Decision {
  const rows: Record<string, Tuple[]> = {
    swapped: [],
    cut: [],
    made_fused: [],
    made_tiled: [],
    made_jammed: [],
    made_vectorized: [],
  };
  const leaves = leavesOf(tree);
  const idOf = ({ statement: { position } }: Leaf, { value }: Loop): string[] => {
    const depth = nest.statements[position].loops.findIndex((loop) => loop.value === value);
    return depth < 0 ? [] : [loopId(position, depth)];
  };
  /** For each node that stands for one loop of a statement, that loop. */
  const standing = (leaf: Leaf): (string | undefined)[] => {
    const { loops } = nest.statements[leaf.statement.position];
    return leaf.path.map((head) => {
      if (head.kind !== "loop" || loops.some(({ value }) => value === head.loop.value)) return undefined;
      const tied = leaf.statement.domain.filter(({ constraints }) =>
        constraints[0]?.expr.terms.has(head.loop.variable),
      );
      const own = loops.find(
        ({ variable }) =>
          tied.some(({ constraints }) => constraints[0].expr.terms.has(variable)) ||
          leaf.path.some(
            (each) => each.kind === "let" && each.loop.variable === variable && each.form.terms.has(head.loop.variable),
          ),
      );
      return own && idOf(leaf, own)[0];
    });
  };
  for (const leaf of leaves) {
    const { position } = leaf.statement;
    const { loops, shared } = sourcePlacements(nest)[position];
    const points = leaf.path.filter(isPointLoop);
    const at = ({ value }: Loop): number => points.findIndex(({ loop }) => loop.value === value);
    loops.forEach((loop, depth) => {
      for (const inner of loops.slice(depth + 1))
        if (at(inner) >= 0 && at(inner) < at(loop)) rows.swapped.push([...idOf(leaf, loop), ...idOf(leaf, inner)]);
      const before = leaves.find(({ statement }) => statement.position === position - 1);
      if (depth < shared && at(loop) >= 0 && !before?.path.includes(points[at(loop)])) rows.cut.push(idOf(leaf, loop));
    });
    for (const { strips, purpose = "tile" } of leaf.path.filter(isStripLoop))
      for (const { loop, size } of strips)
        for (const id of idOf(leaf, loop)) rows[BY_PURPOSE[purpose]].push([id, Number(size)]);
    for (const other of leaves.filter(({ statement }) => statement.position > position)) {
      const [mine, theirs] = [leaf, other].map((each) => standing(each).slice(0, sharedDepth(leaf.path, other.path)));
      const loopOf = ({ statement }: Leaf, id: string): Loop =>
        nest.statements[statement.position].loops[Number(id.split(".L")[1])];
      mine.forEach((id, depth) => {
        const partner = theirs[depth];
        if (id && partner && loopOf(leaf, id) !== loopOf(other, partner)) rows.made_fused.push([id, partner]);
      });
    }
  }
  const packed = accesses.flatMap(({ op, buffer, statement }, index) =>
    op.results.length > 0 && packs.some((pack) => pack.statement === statement && pack.buffer === buffer?.name)
      ? [[accessId(index)]]
      : [],
  );
  return { ...rows, made_packed: packed };
}
