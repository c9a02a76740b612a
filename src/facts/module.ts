/** A module as the facts of rules/schema/module.dl. */
import type { Layer } from "../datalog/database.js";
import type { Attribute, Op, Value } from "../ir/ir.js";
import { stridesOf } from "../schedule/layout.js";
import { effectName, integersOf, mayBeBuffer, memrefOf, textOf, walk } from "../schedule/ops.js";
import { FactTable } from "./table.js";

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
  let calls = 0;

  function idOf(value: Value): string {
    const id = ids.get(value) ?? `%${value.name ?? ""}#${ids.size}`;
    ids.set(value, id);
    return id;
  }

  function addOp(op: Op): void {
    const name = effectName(op);
    names.add(name);
    const taken = op.operands.filter(mayBeBuffer);
    const call = calls++;
    op.operands.forEach((operand, index) => {
      if (!taken.includes(operand)) return;
      facts.add("used_by", idOf(operand), name, index);
      if (op.name === "func.call") facts.add("passes", call, name, index, idOf(operand));
    });
    for (const result of op.results.filter(mayBeBuffer)) {
      facts.add("made_by", idOf(result), name);
      for (const operand of taken) facts.add("made_from", idOf(result), idOf(operand));
      if (op.name === "memref.get_global") facts.add("global", idOf(result), `@${textOf(op, "name")}`);
      if (op.name === "memref.subview" && integersOf(op, "static_strides").some((step) => step <= 0n)) {
        facts.add("irregular_layout", idOf(result));
      }
    }
    const symbol = `@${textOf(op, "sym_name")}`;
    for (const { blocks } of op.regions) {
      blocks.forEach(({ args }, block) =>
        args.forEach((arg, index) => {
          if (!mayBeBuffer(arg)) return;
          if (op.name === "func.func" && block === 0) facts.add("argument", idOf(arg), symbol, index);
          else facts.add("made_by", idOf(arg), "block");
        }),
      );
    }
    if (op.name === "func.func") functions.push(op);
    if (op.name === "memref.global" && textOf(op, "sym_visibility") !== "private" && !op.attributes.has("constant")) {
      facts.add("public_global", symbol);
    }
    if (op.name === "func.call" || op.name === "memref.get_global") return;
    for (const named of symbolsIn(op)) {
      facts.add("address_taken", `@${named}`);
      facts.add("public_global", `@${named}`);
    }
  }

  walk(module, addOp);
  for (const name of names) facts.add("op_name", name, name.startsWith("@") ? "@" : name.split(".")[0]);
  addBodies(facts, functions, names);
  for (const [value, id] of ids) addLayout(facts, value, id);
  return { layer: { facts: facts.rows }, ids };
}

/** Nested modules may each have a function of one name. What holds for any of them then holds for the name. */
function addBodies(facts: FactTable, functions: readonly Op[], called: ReadonlySet<string>): void {
  const symbolOf = (op: Op): string => `@${textOf(op, "sym_name")}`;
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

function symbolsIn(op: Op): string[] {
  const named: string[] = [];
  if (op.foreign) for (const piece of op.foreign) if (piece.kind === "text") addSymbolsOfText(named, piece.text);
  for (const attribute of op.attributes.values()) addSymbols(named, attribute);
  return named;
}

function addSymbols(named: string[], attribute: Attribute): void {
  if (attribute.kind === "symbol") named.push(...attribute.path);
  if (attribute.kind === "array") for (const element of attribute.elements) addSymbols(named, element);
  if (attribute.kind === "dictionary") for (const entry of attribute.entries.values()) addSymbols(named, entry);
  if (attribute.kind === "other") addSymbolsOfText(named, attribute.text);
}

function addSymbolsOfText(named: string[], text: string): void {
  if (!text.includes("@")) return;
  for (const found of text.matchAll(/@(?:"([^"]*)"|([\w$.-]+))/g)) named.push(found[1] ?? found[2]);
}
