/** Runs statements. What follows an `if` that may `continue` or `return` becomes a part of both its branches. */
import { runInTurn } from "../../kernel/statements.js";
import { unfit } from "../../kernel/unfit.js";
import { partsOf, within, type Statement, type Syntax } from "../syntax.js";
import { branch } from "./branches.js";
import { declare } from "./declarations.js";
import { readLoop } from "./loops.js";
import { store } from "./memory.js";
import { truthOf } from "./numbers.js";
import type { Reader } from "./reader.js";

function mayJump(node: Syntax): boolean {
  return node.kind === "jump" || (node.kind !== "loop" && partsOf(node).some(mayJump));
}

export function run(reader: Reader, statements: readonly Statement[]): void {
  runInTurn(reader, statements, mayJump, (statement, rest) => execute(reader, statement, rest));
}

/** Also runs the `rest`, unless the statement jumps. */
function execute(reader: Reader, statement: Statement, rest: readonly Statement[]): void {
  switch (statement.kind) {
    case "block":
      return run(reader, [...statement.items, ...rest]);
    case "declaration":
      for (const { entity, init } of statement.declared) declare(reader, entity, init && (() => reader.evaluate(init)));
      return;
    case "expression":
      return void reader.evaluate(statement.value);
    case "if": {
      const side = (own?: Statement) => (): undefined => void run(reader, own ? [own, ...rest] : rest);
      return void branch(
        reader,
        truthOf(reader, reader.evaluate(statement.test)),
        side(statement.then),
        side(statement.otherwise),
      );
    }
    case "loop": {
      const exit = within(statement.body).find((node) => node.kind === "jump" && node.keyword !== "continue");
      if (exit?.kind === "jump")
        unfit(
          exit.keyword === "goto" ? "it jumps, by goto" : `it may leave a loop early, by ${exit.keyword}`,
          exit.keyword === "goto" ? "write it with if" : "let the loops run to their end",
          reader.calls.length > 0 ? undefined : exit.start,
        );
      const isOnce = statement.keyword === "do" && statement.test?.kind === "number" && statement.test.text === "0";
      return isOnce ? run(reader, [statement.body]) : readLoop(reader, statement);
    }
    case "jump": {
      const { keyword, value } = statement;
      const result = reader.calls.at(-1)?.result;
      if (keyword === "continue") return;
      if (keyword !== "return" || !result) return unfit(`it leaves by ${keyword}`);
      const given = value && reader.evaluate(value);
      return void (given && result.type.kind !== "void" && store(reader, { kind: "reference", entity: result }, given));
    }
    case "switch":
    case "label":
      return unfit(`it holds a ${statement.kind}`, statement.kind === "switch" ? "write it with if" : undefined);
  }
}
