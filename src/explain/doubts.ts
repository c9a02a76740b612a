/** The rows of `doubt`, in words. */
import type { Tuple, Value } from "../datalog/values.js";
import { positionsIn } from "../facts/entities.js";
import { spelled } from "../passes/names.js";
import type { Rows } from "./rows.js";
import { _ } from "./view.js";

/** Why a row of `depends` may be no real dependence, and how the user could say so. */
export function doubtOf(view: Rows, [from, to, vector]: Tuple): { doubt: string; advice?: string } | undefined {
  const [reason] = view
    .match("named_dependence", _, from, to, vector)
    .flatMap(([dependence]) => view.match("doubt", dependence, _).map((row) => String(row[1])));
  if (reason === undefined) return undefined;
  const { names, model } = view;
  const accessAt = (id: Value): (typeof model.accesses)[number] => model.accesses[positionsIn(id)[0]];
  const [first, second] = [from, to].map((id) => accessAt(id).buffer?.name);
  const blamed = (relation: string): Value => (view.holds(relation, from) ? from : to);
  switch (reason) {
    case "unknown effect": {
      const access = blamed("unknown_effect");
      return { doubt: `the effect of ${names.inText(access)} is unknown`, advice: promiseFor(view, access) };
    }
    case "buffers may overlap": {
      const within = view.match("loop_function", _, _).at(0)?.[1];
      const advice = `if they never do, put distinct_buffers("${within}", "${first}", "${second}"). in a --rules file`;
      return { doubt: `${spelled(first)} and ${spelled(second)} may share memory`, advice };
    }
    case "buffer may move":
      return { doubt: `${spelled(first)} may be other memory in each iteration` };
    case "no subscripts":
      return { doubt: `${accessAt(blamed("no_subscripts")).op.name} may touch any element of ${spelled(first)}` };
    case "subscript is not affine": {
      const [row] = [from, to].flatMap((id) => view.match("opaque_subscript", id, _));
      if (!row) break;
      const line = names.line(accessAt(row[0]).op);
      return { doubt: `the subscript ${names.variable(String(row[1]))} at line ${line} is not affine` };
    }
  }
  return { doubt: reason };
}

/** How to declare that the op of an access is harmless. */
export function promiseFor(view: Rows, access: Value): string | undefined {
  const op = view.match("access", access, _, _).at(0)?.[2];
  if (op === undefined || !view.holds("unknown_effect", access)) return undefined;
  return view.model.accesses[positionsIn(access)[0]].buffer
    ? `say what it does with reads_operand("${op}", N). and writes_operand("${op}", N). in a --rules file`
    : `if it has no effect, put pure("${op}"). in a --rules file`;
}
