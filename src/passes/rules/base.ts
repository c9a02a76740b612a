/** Holds another rule base, as `--rules-dir` gives it, against the built-in one. */
import { relative } from "node:path";
import { didYouMean } from "../../datalog/nearest.js";
import type { Program, Relation, Rule } from "../../datalog/program.js";
import { renderDeclaration, renderRule } from "../../datalog/render.js";
import type { Column } from "../../datalog/syntax.js";
import { diagnostic, lineOf, UserError, type Diagnostic } from "../../source.js";

const FUSION_READS =
  `fusion_candidate join_candidate offers_strip paired time_candidate fusion_window sweep_shift pins last_sweep time_skew time_threads
  thread_lead panel_width panel_skew panel_shift sweep_report line_shift line_skew`.split(/\s+/);

const ENABLING_READS = `step_order wrapping_op taken_reading within_row has_placement merge_host merged_place
  merged_rank deferred extended`.split(/\s+/);

const OUTPUT_READS =
  "declared_fork forked_op fork_threshold fork_counts loop_hint restrict_argument unexamined opaque_body".split(" ");

const FUNCTION_READS =
  `function_agenda function_edit function_fault function_report reconsider edit_saving may_share fusion
  inlined_into delayed_release chunk_owns stage_lead fold allocated_in padded_alignment carried_load
  fused_product approximated row_total`.split(/\s+/);

/** What src/ reads by name, beside the public relations and the choices. */
const READ_BY_NAME = new Set([
  ...FUSION_READS,
  "broken",
  "unwritable",
  ...FUNCTION_READS,
  "unfit",
  "tile_loop",
  "wave_loop",
  "shared_tile_loop",
  "packed_in_blocks",
  "value_to_pack",
  "packed_in_squares",
  "packed_in_vectors",
  "single_lanes",
  "last_tile",
  "hoisted_past",
  "prefetched",
  "deinterleaved",
  "stage_order",
  "steps_aside",
  "effectless",
  "obstacle",
  "out_of_range",
  "raised",
  ...ENABLING_READS,
  ...OUTPUT_READS,
  "unraised",
  "gets_columns",
]);

/** The files of the built-in base that results depend on. */
const LEGALITY =
  /^(schema|memory|order|tree|enable|emit|raise|block|fuse|function)\b(?!.(agenda|fusion|grains|lengths|costs|sizes|causes|menu|reports|footprints|obstacles|packing|prefetching|rivals|traffic|[a-z]+-(sizes?|shifts|texts|costs))\.dl)/;

/** These only rank legal decisions, whichever file they stand in. */
const CHARGE = /charge$/;

/**
 * Whatever Loopwright reads must be there, and whatever it reads or supplies must have the columns that it expects.
 * A base owes only the public relations of its origin, so src/ may read a later one only if it is in READ_BY_NAME.
 */
export function checkInterface(theirs: Program, ours: Program, origin: Program, directory: string): void {
  for (const [name, { declaration, choice }] of ours.relations) {
    const isOwed = declaration.public && origin.declarations.get(name)?.public;
    const isRead = isOwed || choice || READ_BY_NAME.has(name);
    const found = theirs.relations.get(name);
    if (found?.declaration.rank !== 0) {
      if (!isRead) continue;
      const added = [...theirs.declarations.keys()].filter((other) => !ours.declarations.has(other));
      const near = didYouMean(name, added).replace(/; did you mean (.*)\?/, " (it has $1)");
      const needed = renderDeclaration(declaration);
      throw new UserError(`the rules in '${directory}' lack '${name}'${near}; Loopwright needs: ${needed}`);
    }
    const { columns, position } = found.declaration;
    if ((isRead || declaration.input) && kindsOf(columns) !== kindsOf(declaration.columns)) {
      throw new UserError(`Loopwright needs other columns here: ${renderDeclaration(declaration)}`, position);
    }
    if (choice && !found.choice) throw new UserError(`'${name}' is decided, so it needs a '.choice' rule`, position);
  }
  for (const [name, { parameters, results }] of ours.functors) {
    const found = theirs.functors.get(name);
    if (found?.rank !== 0) continue;
    if (kindsOf(found.parameters) === kindsOf(parameters) && kindsOf(found.results) === kindsOf(results)) continue;
    const expected = `(${kindsOf(parameters)}) -> (${kindsOf(results)})`;
    throw new UserError(`Loopwright supplies '${name}' as ${expected}`, found.position);
  }
}

/** Entity types are strings, whatever a rule base calls them. */
function kindsOf(columns: readonly Column[]): string {
  return columns.map(({ type }) => (type === "number" || type === "any" ? type : "symbol")).join(", ");
}

/**
 * One warning for each relation that results depend on, and whose rules are neither those of the origin nor today's.
 * Rules are compared, not files: a new comment changes nothing, and a rule can weaken legality from any file.
 */
export function legalityWarnings(theirs: Program, ours: Program, origin: Program, root: string): Diagnostic[] {
  const fileOf = ({ position }: Rule): string => relative(root, position.source.name);
  return [...origin.relations].flatMap(([name, relation]) => {
    const guarded = relation.rules.filter((rule) => LEGALITY.test(fileOf(rule)));
    if (guarded.length === 0 || relation.declaration.key || CHARGE.test(name)) return [];
    const found = theirs.relations.get(name);
    if (found && textOf(found) === textOf(ours.relations.get(name))) return [];
    const added = addedRule(found, relation);
    const kept = new Set(found?.rules.map(renderRule));
    const lost = guarded.find((rule) => !kept.has(renderRule(rule)));
    if (!lost && !added) return [];
    const place = lost ? `${fileOf(lost)}:${lineOf(lost.position)}` : fileOf(guarded[0]);
    const which = origin === ours ? "built-in" : "exported";
    const message = `'${name}' differs from the ${which} ${place}, and results depend on it: they may now be wrong`;
    const position = (added ?? (lost && nearestRule(found, lost)) ?? found?.declaration)?.position;
    return diagnostic("warning", message, position);
  });
}

function textOf(relation: Relation | undefined): string | undefined {
  return relation?.rules.map(renderRule).sort().join("\n");
}

/** An open relation may gain rules, as it may from `--rules`. */
function addedRule(theirs: Relation | undefined, ours: Relation): Rule | undefined {
  if (ours.declaration.open) return undefined;
  const known = new Set(ours.rules.map(renderRule));
  return theirs?.rules.find((rule) => !known.has(renderRule(rule)));
}

/** The rule that was probably edited from `lost`: one with the same head. */
function nearestRule(theirs: Relation | undefined, lost: Rule): Rule | undefined {
  const headOf = (rule: Rule): string => renderRule({ ...rule, body: [] });
  return theirs?.rules.find((rule) => headOf(rule) === headOf(lost));
}
