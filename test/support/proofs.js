// Checks proofs step by step against the rules, with the naive evaluator in place of the engine's.
import assert from "node:assert/strict";
import { contributions, fold, keyOf, solutions, valueOf } from "./naive-datalog.js";

const fits = (row, pattern) => pattern.every((value, column) => value === undefined || value === row[column]);

/** Returns a function that checks a proof to its leaves, throws at a wrong step, and counts the steps by kind. */
export function proofChecker(database) {
  const { program } = database;
  const world = {
    rows: (name) => database.rows(name),
    call: (name, values) => database.call(program.functors.get(name), values),
    bodiesOf: (aggregate) => aggregate.alternatives,
  };
  const holds = (conditions, bindings) => solutions(conditions, bindings, world).length > 0;
  const patternOf = (terms, bindings) => terms.map((term) => valueOf(term, bindings));
  const counts = {};
  const finished = new Set();
  const open = new Set();
  // A reason for an absence starts afresh: it may mention rows that the proof above it is still deriving.
  const deferred = [];

  function checkPremises({ conditions, bindings }, children) {
    assert.equal(children.length, conditions.length, "one step for each condition");
    conditions.forEach((condition, index) => {
      const child = children[index];
      assert(holds([condition], bindings), `${child.text} holds`);
      if (condition.kind === "atom") {
        assert.equal(child.relation, condition.relation);
        assert.deepEqual(condition.negated ? child.pattern : child.tuple, patternOf(condition.terms, bindings));
      } else {
        assert.equal(child.condition, condition);
        assert.deepEqual(child.bindings, bindings);
      }
    });
  }

  /** The bindings that a pattern forces on the rule's head, unless its constants or repeated variables rule it out. */
  function headBindings({ head }, pattern) {
    const known = head.terms.flatMap((term, column) =>
      pattern[column] === undefined ? [] : [[term, pattern[column]]],
    );
    const bindings = new Map(known.filter(([term]) => term.name).map(([term, value]) => [term.name, value]));
    return known.every(([term, value]) => term.kind === "operation" || valueOf(term, bindings) === value) && bindings;
  }

  function checkAbsence({ relation, pattern }, children) {
    assert(!database.rows(relation).some((row) => fits(row, pattern)), "no row matches");
    for (const rule of database.rulesOf(program.relations.get(relation))) {
      const given = headBindings(rule, pattern);
      const reasons = children.filter((child) => child.rule === rule);
      if (!rule.choice) assert.equal(reasons.length > 0, Boolean(given), "a reason for each rule whose head fits");
      for (const reason of reasons) if (reason.kind === "failed") checkFirstFailure(reason, rule.alternatives, given);
    }
  }

  function checkFirstFailure({ condition, bindings, text }, alternatives, given) {
    const first = alternatives.some((conditions) => {
      // A check of the head comes after the whole body.
      const index = conditions.indexOf(condition);
      const before = index < 0 ? conditions : conditions.slice(0, index);
      return holds(before, bindings) && (index < 0 || !holds([...before, condition], given));
    });
    assert(first, `${text} is the first condition to fail`);
  }

  function checkStep(proof, children) {
    switch (proof.kind) {
      case "input":
      case "choice": {
        const relation = program.relations.get(proof.relation);
        assert.equal(proof.kind === "choice", relation.choice);
        assert(
          database.supplied(relation).rows.some((row) => fits(row, proof.tuple)),
          `${proof.text} is supplied`,
        );
        return;
      }
      case "derived":
        assert(program.relations.get(proof.relation).rules.includes(proof.rule) && !proof.rule.choice);
        assert(proof.rule.alternatives.includes(proof.conditions));
        assert.equal(proof.position, proof.rule.position);
        assert.deepEqual(patternOf(proof.rule.head.terms, proof.bindings), proof.tuple);
        return checkPremises(proof, children);
      case "member":
        return checkPremises(proof, children);
      case "absent":
        return checkAbsence(proof, children);
      case "call":
      case "arithmetic":
        return assert(holds([proof.condition], proof.bindings), `${proof.text} holds`);
      case "aggregate": {
        const { condition, bindings } = proof;
        const values = children.filter(({ kind }) => kind === "member").map(({ value }) => value);
        assert.deepEqual(values.toSorted(), contributions(condition, condition.alternatives, bindings, world).sort());
        return assert.equal(fold(condition.operator, values), valueOf(condition.result, bindings));
      }
      case "failed":
        return assert(!holds([proof.condition], proof.bindings), `${proof.text} fails`);
      case "replaced": {
        const [winner] = children;
        assert(winner.rule.rank > proof.rule.rank, "a later file replaces it");
        const { key } = program.declarations.get(proof.relation);
        return assert(key.every((column) => winner.tuple[column] === proof.tuple[column]));
      }
      default:
        assert.fail(`unknown step ${proof.kind}`);
    }
  }

  function visit(proof) {
    const claim =
      ["derived", "absent"].includes(proof.kind) &&
      `${proof.kind} ${proof.relation} ${keyOf(proof.tuple ?? proof.pattern)}`;
    if (finished.has(claim)) return;
    assert(!open.has(claim), `${proof.text} does not rest on itself`);
    counts[proof.kind] = (counts[proof.kind] ?? 0) + 1;
    const children = proof.children();
    checkStep(proof, children);
    if (claim) open.add(claim);
    if (proof.kind === "absent") deferred.push(...children.map((child) => [child, depth + 1]));
    else children.forEach(visit);
    open.delete(claim);
    if (claim) finished.add(claim);
  }

  // `r(X) :- r(X + 1)` has reasons for absence without end.
  const MOST_NESTED_ABSENCES = 4;
  let depth = 0;

  return (root) => {
    deferred.push([root, 0]);
    while (deferred.length > 0) {
      const [proof, level] = deferred.shift();
      depth = level;
      if (level <= MOST_NESTED_ABSENCES) visit(proof);
    }
    return counts;
  };
}
