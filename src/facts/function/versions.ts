/** The functors of rules/function/rows.dl and unswitching.dl, whose edits write a nest twice. */
import type { Layer } from "../../datalog/database.js";
import type { Value } from "../../ir/ir.js";
import { conditionOf, textOfCondition, type Condition } from "../../region/function/conditions.js";
import { rowsIn } from "../../region/function/flat.js";
import type { Sites } from "../../region/function/sites.js";
import type { BufferIds } from "./ids.js";

export function versionFunctors(sites: Sites, ids: BufferIds): Layer["functors"] {
  const numbers = new Map<Value, number>();
  const numberOf = (value: Value): number => numbers.get(value) ?? numbers.set(value, numbers.size).size - 1;
  const conditionAt = (nest: unknown, branch: unknown): Condition | undefined =>
    conditionOf(sites, sites.at(nest), sites.at(branch));
  return {
    flat_buffer: (nest) => rowsIn(sites, sites.at(nest)).map(({ buffer, test }) => [ids.of(buffer), test.length]),
    condition_of(nest, branch) {
      const condition = conditionAt(nest, branch);
      return condition ? [[textOfCondition(condition, sites.at(branch), numberOf), Number(condition.varies)]] : [];
    },
    condition_op: (nest, branch) => conditionAt(nest, branch)?.ops.map(({ name }) => [name]) ?? [],
    condition_load: (nest, branch) =>
      conditionAt(nest, branch)?.ops.flatMap(({ name, operands }) =>
        name === "affine.load" ? [[ids.of(operands[0])]] : [],
      ) ?? [],
    in_other_case(place) {
      const { parent, block } = sites.at(place);
      return (
        parent?.op.name === "scf.if" &&
        parent.op.regions[1].blocks[0] === block &&
        sites.definitions.get(parent.op.operands[0])?.name === "affine.for"
      );
    },
  };
}
