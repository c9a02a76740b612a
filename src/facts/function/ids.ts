/** The ids of a function's buffers. They are those of the module's facts, where no edit has made the value since. */
import type { Tuple } from "../../datalog/values.js";
import type { Value } from "../../ir/ir.js";
import type { Sites } from "../../region/function/sites.js";

export class BufferIds {
  /** The rows of `copied_value` and `added_value`. */
  readonly copied: Tuple[] = [];
  readonly added: Tuple[] = [];
  private readonly ids = new Map<Value, string>();
  readonly values = new Map<string, Value>();

  constructor(
    private readonly sites: Sites,
    private readonly inModule: (buffer: Value) => string | undefined,
  ) {}

  of(buffer: Value): string {
    let id = this.ids.get(buffer);
    if (id !== undefined) return id;
    const known = this.inModule(buffer);
    id = known !== undefined && !this.values.has(known) ? known : `%${buffer.name ?? ""}#+${this.ids.size}`;
    if (known === undefined) this.added.push([id, this.sites.definitions.get(buffer)?.name ?? "block"]);
    else if (id !== known) this.copied.push([id, known]);
    this.ids.set(buffer, id);
    this.values.set(id, buffer);
    return id;
  }

  /** Nothing, for a value that the function does not name. */
  known(buffer: Value): string | undefined {
    return this.ids.get(buffer);
  }

  valueOf(id: unknown): Value {
    return this.values.get(String(id)) ?? {};
  }
}

/** A text of the rules, with names for the ids in it. */
export function withoutIds(text: unknown): string {
  return String(text).replace(/%([^\s#]*)#\+?\d+/g, (_, name: string) => (/^\d/.test(name) ? `%${name}` : name));
}
