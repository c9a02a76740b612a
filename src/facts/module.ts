/** A module as the facts of rules/schema/module.dl. */
import type { Layer, Tuple } from "../datalog/database.js";
import type { Op, Value } from "../ir/ir.js";
import { stridesOf } from "../region/layout.js";
import { effectName, integersOf, mayBeBuffer, memrefOf, textOf, walk } from "../ir/ops.js";
import { byteRanges } from "./arenas.js";
import { forSymbolsIn } from "./mentions.js";
import { FactTable } from "./table.js";

export const MAY_OVERLAP = "loopwright.may_overlap";

export interface ModuleFacts {
  readonly layer: Layer;
  /** The entity that stands for each memref. */
  readonly ids: ReadonlyMap<Value, string>;
}

export function moduleFacts(module: Op): ModuleFacts {
  const facts = new FactTable();
  const ids = new Map<Value, string>();
  const functions: Op[] = [];
  const names = new Set<string>();
  const users: Op[] = [];
  let calls = 0;

  function idOf(value: Value): string {
    const id = ids.get(value) ?? `%${value.name ?? ""}#${ids.size}`;
    ids.set(value, id);
    return id;
  }

  function addOp(op: Op): void {
    const name = effectName(op);
    names.add(name);
    const call = calls++;
    op.operands.forEach((operand, index) => {
      if (!mayBeBuffer(operand)) return;
      if (users[users.length - 1] !== op) users.push(op);
      facts.add("used_by", idOf(operand), name, index);
      if (op.name === "func.call") facts.add("passes", call, name, index, idOf(operand));
    });
    op.results.forEach((result) => mayBeBuffer(result) && addResult(facts, op, idOf(result)));
    op.regions.forEach(({ blocks }) =>
      blocks.forEach(({ args }, block) =>
        args.forEach((arg, index) => {
          if (!mayBeBuffer(arg)) return;
          if (op.name === "func.func" && block === 0) facts.add("argument", idOf(arg), symbolOf(op), index);
          else facts.add("made_by", idOf(arg), "block");
        }),
      ),
    );
    if (op.name === "func.func") functions.push(op);
    if (op.name === "func.func" && op.attributes.has(MAY_OVERLAP)) facts.add("overlapping_arguments", symbolOf(op));
    if (op.name === "memref.global" && !op.attributes.has("constant")) {
      // With no initial value it is only declared here, and the file that defines it can name it.
      const isOwn = textOf(op, "sym_visibility") === "private" && op.attributes.has("initial_value");
      if (!isOwn) facts.add("public_global", symbolOf(op));
    }
    if (name === "memref.distinct_objects") {
      op.results.forEach((result, at) => facts.add("distinct_object", idOf(result), idOf(op.operands[at]), call));
    }
    if (op.isAmbiguous || (op.name !== "func.call" && op.name !== "memref.get_global")) forSymbolsIn(op, addMention);
  }

  function addMention(symbol: string): void {
    facts.add("address_taken", `@${symbol}`);
    facts.add("public_global", `@${symbol}`);
  }

  // There are many of these where the types are foreign, and only views need them.
  const madeFrom = (): Tuple[] =>
    users.flatMap(({ results, operands }) =>
      results
        .filter(mayBeBuffer)
        .flatMap((result) => operands.filter(mayBeBuffer).map((operand) => [idOf(result), idOf(operand)])),
    );

  walk(module, addOp);
  for (const name of names) facts.add("op_name", name, name.startsWith("@") ? "@" : name.split(".")[0]);
  addBodies(facts, functions, names);
  ids.forEach((id, value) => addLayout(facts, value, id));
  return {
    layer: {
      facts: {
        ...facts.rows,
        made_from: madeFrom,
        refers_to: () => functions.flatMap(referencesOf),
        byte_range: () => byteRanges(module, users, idOf),
      },
    },
    ids,
  };
}

function symbolOf(op: Op): string {
  return `@${textOf(op, "sym_name")}`;
}

function referencesOf(func: Op): Tuple[] {
  const names = new Set<string>();
  walk(func, (op) => {
    if (op.name === "func.call") names.add(`@${textOf(op, "callee")}`);
    if (op.name === "memref.get_global") names.add(`@${textOf(op, "name")}`);
  });
  return [...names].map((name) => [symbolOf(func), name]);
}

function addResult(facts: FactTable, op: Op, id: string): void {
  facts.add("made_by", id, effectName(op));
  if (op.name === "memref.get_global") facts.add("global", id, `@${textOf(op, "name")}`);
  if (op.name === "memref.subview" && integersOf(op, "static_strides").some((step) => step <= 0n)) {
    facts.add("irregular_layout", id);
  }
}

/** Nested modules may each have a function of one name. What holds for any of them then holds for the name. */
function addBodies(facts: FactTable, functions: readonly Op[], called: ReadonlySet<string>): void {
  const declared = new Set(functions.filter(({ regions }) => !regions[0]?.blocks.length).map(symbolOf));
  for (const op of functions) {
    const symbol = symbolOf(op);
    if (!called.has(symbol) || declared.has(symbol)) continue;
    facts.add("has_body", symbol);
    const held = new Set<string>();
    walk(op, (inner) => inner !== op && held.add(effectName(inner)));
    for (const name of held) facts.add("function_holds", symbol, name);
  }
}

function addLayout(facts: FactTable, value: Value, id: string): void {
  if (value.type?.kind === "other" && value.type.shaped?.container === "memref") facts.add("laid_out", id, 0);
  const type = memrefOf(value);
  if (!type || type.layout.kind === "identity") return;
  const strides = stridesOf(type);
  if (!strides) facts.add("irregular_layout", id);
  type.shape.forEach((size, dim) => {
    facts.add("laid_out", id, dim);
    if (size !== undefined) facts.add("layout_size", id, dim, size);
    if (strides?.[dim] !== undefined) facts.add("layout_stride", id, dim, strides[dim]);
  });
}
