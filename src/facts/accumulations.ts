/** The facts of rules/enable/reassociation.dl. */
import type { Tuple } from "../datalog/values.js";
import type { Op } from "../ir/ir.js";
import { accumulationsOf } from "../region/accumulations.js";
import { accessId, type Entities } from "./entities.js";

export function accumulationRows({ nest, accesses }: Entities): Tuple[] {
  return accumulationsOf(nest, accesses).map(({ load, store, kind, chain }) => [
    accessId(load),
    accessId(store),
    kind,
    arithmeticOf(chain),
  ]);
}

function arithmeticOf(chain: readonly Op[]): string {
  if (!/f$|fma$/.test(chain[0].name)) return "integer";
  const isFree = ({ attributes }: Op): boolean => {
    const flags = attributes.get("fastmath");
    return flags?.kind === "other" && /\b(reassoc|fast)\b/.test(flags.text);
  };
  return chain.every(isFree) ? "reassoc" : "float";
}
