/** What the rules say of a nest's statements, accesses and dependences. */
import type { Tuple, Value } from "../datalog/values.js";
import { accessId, loopId, positionsIn, statementId } from "../facts/entities.js";
import { placementsOf } from "../passes/decision.js";
import { doubtOf } from "./doubts.js";
import type { AccessName, AccessReport, DependenceReport, Reuse, StatementReport } from "./explanation.js";
import { kindsOf } from "./kinds.js";
import type { Rows } from "./rows.js";
import { _, type View } from "./view.js";

export function statementsOf(view: View): StatementReport[] {
  const { names } = view;
  return placementsOf(view.model.nest, view.decision).map(({ statement, loops }, position) => {
    const order = loops.map((loop) => names.loop(loop));
    const where = (relation: string): string[] =>
      order.filter((_name, at) => view.holds(relation, loopId(position, statement.loops.indexOf(loops[at]))));
    const parallel = where("parallel");
    // Costs judge each statement alone, so a neighbour may make their threaded loop sequential.
    const threaded = where("threaded").find((loop) => parallel.includes(loop));
    const barriers = view.match("charge", "barrier", statementId(position), _).map((row) => Number(row[2]));
    return {
      line: names.lineOfStatement(position),
      loops: statement.loops.map((loop) => names.loop(loop)),
      order,
      parallel,
      threaded,
      barriers: threaded !== undefined && barriers.length > 0 ? barriers.reduce((a, b) => a + b) : undefined,
    };
  });
}

function accessName(view: Rows, id: Value): AccessName {
  const { op, buffer } = view.model.accesses[positionsIn(id)[0]];
  const [reads, writes] = [view.holds("reads", id), view.holds("writes", id)];
  const known = reads && writes ? "update" : reads ? "read" : writes ? "write" : "none";
  const effect = view.holds("unknown_effect", id) ? "unknown" : known;
  return { text: view.names.inText(id), buffer: buffer?.name, line: view.names.line(op), effect };
}

export function accessesOf(view: View): AccessReport[] {
  return view.model.accesses.map(({ statement }, index) => {
    const access = accessId(index);
    const loops = view.model.nest.statements[statement].loops.map((loop, depth) => {
      const id = loopId(statement, depth);
      const kinds: [Reuse, boolean][] = [
        ["self-temporal", view.holds("self_temporal", access, id)],
        ["self-spatial", view.holds("self_spatial", access, id)],
        ["group-temporal", view.holds("group_temporal", access, _, id)],
        ["group-spatial", view.holds("group_spatial", access, _, id)],
      ];
      const stride = view.match("stride", access, id, _).at(0);
      const reuse = kinds.filter(([, found]) => found).map(([kind]) => kind);
      return { loop: view.names.loop(loop), stride: stride && Number(stride[2]), reuse };
    });
    return { ...accessName(view, access), statement, loops };
  });
}

export function dependencesOf(view: View): DependenceReport[] {
  const statementOf = (id: Value): number => view.model.accesses[positionsIn(id)[0]].statement;
  return view
    .match("depends", _, _, _, _, _)
    .filter(([from, to, vector]) => /[<*]/.test(String(vector)) || statementOf(from) !== statementOf(to))
    .flatMap((row) => reportsOf(view, row));
}

/** From a row of `depends`, one for each kind. */
export function reportsOf(view: Rows, row: Tuple): DependenceReport[] {
  const [from, to, vector] = row;
  const direction = String(vector).match(/[<=>*]+/g) ?? [];
  const { statement } = view.model.accesses[positionsIn(from)[0]];
  const loops = view.model.nest.statements[statement].loops.slice(0, direction.length);
  return kindsOf(view.database, from, to).map((kind) => ({
    kind,
    from: accessName(view, from),
    to: accessName(view, to),
    loops: loops.map((loop) => view.names.loop(loop)),
    direction,
    doubt: doubtOf(view, row)?.doubt,
  }));
}
