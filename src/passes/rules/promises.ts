/** Refuses a user's promise that the rule base, or another promise, shows to be false. */
import type { Database } from "../../datalog/database.js";
import type { Proof } from "../../datalog/proof.js";
import { prove } from "../../datalog/prove.js";
import { UserError, type Position } from "../../source.js";

/** Before any module is read: as if one held every op that has an effect, so that a dialect's promise covers them. */
export function checkPromisesAhead(database: Database): void {
  const ops = ["reads_operand", "writes_operand", "allocates"].flatMap((relation) => database.rows(relation));
  checkPromises(database.extend({ facts: { op_name: ops.map(([op]) => [op, String(op).split(".")[0]]) } }));
}

export function checkPromises(database: Database): void {
  if (database.program.declarations.get("contradiction")?.rank !== 0) return;
  for (const row of database.rows("contradiction")) {
    const [op, one, other] = row;
    const position = usersRuleIn(prove(database, "contradiction", row));
    if (position)
      throw new UserError(`this promise cannot hold: it would mean that '${op}' ${one} and also ${other}`, position);
  }
}

function usersRuleIn(proof: Proof): Position | undefined {
  if (proof.kind !== "derived") return undefined;
  return proof.rule.rank > 0 ? proof.position : proof.children().map(usersRuleIn).find(Boolean);
}
