/** What is reported of the nests that a script has changed, and the facts by which queries see its edits. */
import type { Tuple } from "../datalog/values.js";
import { accessId, loopAt, loopId } from "../facts/entities.js";
import { FactTable } from "../facts/table.js";
import type { Op } from "../ir/ir.js";
import { historyOf, type NestHistory } from "../passes/history.js";
import type { Analysis } from "../passes/analysis.js";
import { rewriteNests } from "../passes/nests.js";
import type { PassContext } from "../passes/pass.js";
import { modelOf } from "../passes/models.js";
import { rootsOf, sourcePlacements, type Loop, type Nest } from "../region/nest.js";
import { isPointLoop, isStripLoop, leavesOf, sharedDepth, type Leaf, type Region } from "../region/tree.js";
import type { Decision } from "../select/decide.js";
import { lineOf, type Source } from "../source.js";
import type { Made } from "./workspace.js";

const BY_PURPOSE = { tile: "made_tiled", jam: "made_jammed", vector: "made_vectorized" };

/** `module` is as the script found it. */
export function historiesOf(
  module: Op,
  made: readonly Made[],
  analysis: Analysis,
  script: Source,
  context: PassContext,
): NestHistory[] {
  const histories: NestHistory[] = [];
  const waiting = new Map<number, Made[]>();
  for (const each of made)
    for (const start of new Set(rootsOf(each.model.nest).map(({ span }) => span?.start ?? 0)))
      waiting.set(start, [...(waiting.get(start) ?? []), each]);

  // Inner nests come first, and so each change goes to the innermost that holds it.
  rewriteNests(module, (loop, functionName) => {
    const starts = [...waiting.keys()].filter((start) => isWithin(start, loop));
    const own = made.filter((each) => starts.some((start) => waiting.get(start)?.includes(each)));
    for (const start of starts) waiting.delete(start);
    if (own.length > 0) histories.push(historyFor(loop, functionName, own));
    return [loop];
  });

  function historyFor(loop: Op, functionName: string, own: readonly Made[]): NestHistory {
    const written = modelOf({
      analysis,
      functionName,
      loop,
      edited: { before: [], root: loop, after: [] },
      steps: [],
      fine: false,
    });
    const isOwn = ({ variant, model }: Made): boolean =>
      variant?.loop.span === loop.span && variant?.analysis === analysis && rootsOf(model.nest).length === 1;
    const main = own.find(isOwn);
    const model = main?.model ?? written;
    const steps = own
      .flatMap(({ lines }) => [...new Set(lines)])
      .map(({ content, offset, text }) => ({
        step: content.kind,
        taken: true,
        reason: `line ${lineOf({ source: script, offset })} of the script says '${text}'`,
      }));
    const variant = main?.variant?.steps.length ? { ...main.variant, source: written } : undefined;
    const solution = { kind: "given", facts: main ? factsOf(main, script) : {} } as const;
    const parts = {
      module,
      nest: model.nest,
      model: () => model,
      solution,
      rewritten: own[own.length - 1].ops,
      variant,
      steps,
    };
    const stages = own
      .filter((each) => each !== main)
      .map((each) => {
        const facts = factsOf(each, script);
        const statements = each.model.nest.statements.filter(({ loops }) =>
          isWithin(loops[0].op.span?.start ?? 0, loop),
        );
        const subjects = Object.keys(facts).filter((name) => name !== "swapped" && name !== "cut");
        return {
          name: each.lines[0].content.kind,
          model: () => each.model,
          facts,
          subjects,
          statements: statements.map(({ position }) => position),
        };
      });
    const derivations = own.flatMap(({ derivation }) => derivation ?? []);
    return { ...historyOf(parts, functionName, context), stages: [...stages, ...derivations] };
  }

  return histories;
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
  const facts = new FactTable();
  const leaves = leavesOf(tree);
  const placements = sourcePlacements(nest);
  for (const leaf of leaves) {
    const { position } = leaf.statement;
    const { loops, shared } = placements[position];
    const points = leaf.path.filter(isPointLoop);
    const places = loops.map(({ value }) => points.findIndex(({ loop }) => loop.value === value));
    const before = leaves.find(({ statement }) => statement.position === position - 1);
    places.forEach((place, depth) => {
      places.forEach((other, inner) => {
        if (inner > depth && other >= 0 && other < place)
          facts.add("swapped", loopId(position, depth), loopId(position, inner));
      });
      if (depth < shared && place >= 0 && !before?.path.includes(points[place]))
        facts.add("cut", loopId(position, depth));
    });
    for (const { strips, purpose = "tile" } of leaf.path.filter(isStripLoop))
      for (const { loop, size } of strips) {
        const depth = loops.findIndex(({ value }) => value === loop.value);
        if (depth >= 0) facts.add(BY_PURPOSE[purpose], loopId(position, depth), Number(size));
      }
  }
  const packed = accesses.flatMap(({ op, buffer, statement }, index) =>
    op.results.length > 0 && packs.some((pack) => pack.statement === statement && pack.buffer === buffer?.name)
      ? [[accessId(index)]]
      : [],
  );
  const none = Object.fromEntries(["swapped", "cut", ...Object.values(BY_PURPOSE)].map((name) => [name, []]));
  return { ...none, ...facts.rows, made_fused: fusedIn(nest, leaves), made_packed: packed };
}

/** The pairs of different loops for which one node stands. */
function fusedIn(nest: Nest, leaves: readonly Leaf[]): Tuple[] {
  const standing = leaves.map((leaf) => standingFor(nest, leaf));
  const loopOf = (id: string): Loop => {
    const { statement, depth } = loopAt(id);
    return nest.statements[statement].loops[depth];
  };
  return leaves.flatMap((leaf, mine) =>
    leaves.flatMap((other, theirs) => {
      if (other.statement.position <= leaf.statement.position) return [];
      return standing[mine].slice(0, sharedDepth(leaf.path, other.path)).flatMap((id, depth) => {
        const partner = standing[theirs][depth];
        return id && partner && loopOf(id) !== loopOf(partner) ? [[id, partner]] : [];
      });
    }),
  );
}

/** For each node of the path that stands for one loop of the statement, the id of that loop. */
function standingFor(nest: Nest, { statement: { position, domain }, path }: Leaf): (string | undefined)[] {
  const { loops } = nest.statements[position];
  return path.map((head) => {
    if (head.kind !== "loop" || loops.some(({ value }) => value === head.loop.value)) return undefined;
    const tied = domain.filter(({ constraints }) => constraints[0]?.expr.terms.has(head.loop.variable));
    const depth = loops.findIndex(
      ({ variable }) =>
        tied.some(({ constraints }) => constraints[0].expr.terms.has(variable)) ||
        path.some(
          (each) => each.kind === "let" && each.loop.variable === variable && each.form.terms.has(head.loop.variable),
        ),
    );
    return depth < 0 ? undefined : loopId(position, depth);
  });
}
