/** The statements and variables of a procedure that is being written, and what each value of the IR is called there. */
import type { AffineExpr, AffineMap, Type, Value } from "../../../ir/ir.js";
import { INDEX } from "../../../ir/types.js";
import { constantOf, fixed, product, shifted, sum, term, type Form } from "../../kernel/forms.js";
import { unfit } from "../../kernel/unfit.js";
import { primary, sumText, type Text } from "./operations.js";
import { floorDivision, formText, Names, typeName } from "./text.js";

/** How the elements of a memref are named. */
export interface Place {
  /** The variable that holds them. */
  readonly array: string;
  readonly sizes: readonly Form[];
  readonly element: (subscripts: readonly Form[]) => string;
  /** Present if its array has one dimension. It counts from the memref's first element. */
  readonly flat?: (offset: Form) => string;
  /** The kind of its elements, if they are logicals of another than the default. */
  readonly logicalKind?: number;
}

export class Body {
  readonly names = new Names();
  readonly lines: string[] = [];
  /** For each local variable, its type with its attributes, and its shape. */
  readonly declared = new Map<string, { readonly type: string; readonly shape: string }>();
  readonly places = new Map<Value, Place>();
  /** The text of each variable of a form. */
  private readonly terms = new Map<string, string>();
  private readonly ids = new Map<string, string>();
  private readonly forms = new Map<Value, Form>();
  /** A text for each lane. One alone stands for all. */
  private readonly texts = new Map<Value, readonly Text[]>();
  private readonly counters = new Map<string, string[]>();
  private readonly running = new Set<string>();
  private depth = 1;

  /** `nameOf` names the variables of forms that come from the region's test. */
  constructor(private readonly nameOf: (id: string) => string) {}

  line(text: string): void {
    this.lines.push("  ".repeat(this.depth) + text);
  }

  indented(write: () => void): void {
    this.depth++;
    write();
    this.depth--;
  }

  variable(hint: string | undefined, type: Type | string, shape = ""): string {
    const name = this.names.fresh(hint ?? "v");
    this.declared.set(name, { type: typeof type === "string" ? type : typeName(type), shape });
    return name;
  }

  /** Loops that follow each other may share a counter. */
  counter(hint: string): string {
    const own = this.counters.get(hint) ?? [];
    const name = own.find((each) => !this.running.has(each)) ?? own[own.push(this.variable(hint, INDEX)) - 1];
    this.counters.set(hint, own);
    this.running.add(name);
    return name;
  }

  release(counter: string): void {
    this.running.delete(counter);
  }

  /** The form of an integer of kind 8. */
  term(text: string): Form {
    const id = this.ids.get(text) ?? `t${String(this.ids.size).padStart(6, "0")}`;
    this.ids.set(text, id);
    this.terms.set(id, text);
    return term(id);
  }

  spell(form: Form, isWide = false): string {
    return formText(form, (id) => this.terms.get(id) ?? this.nameOf(id), isWide);
  }

  setForm(value: Value, form: Form): void {
    this.forms.set(value, form);
    this.texts.delete(value);
  }

  setTexts(value: Value, texts: readonly Text[]): void {
    this.texts.set(value, texts);
    this.forms.delete(value);
  }

  isKnown(value: Value): boolean {
    return this.texts.has(value);
  }

  formOf(value: Value): Form {
    if (this.forms.has(value)) return this.forms.get(value) as Form;
    const [{ text, binding }] = this.lanesOf(value);
    return this.term(binding === primary("").binding ? text : `(${text})`);
  }

  lanesOf(value: Value): readonly Text[] {
    const form = this.forms.get(value);
    return form
      ? [sumText(this.spell(form, true))]
      : (this.texts.get(value) ?? unfit("it uses a value that has not been written"));
  }

  lane(value: Value, lane = 0): Text {
    const lanes = this.lanesOf(value);
    return lanes[lane % lanes.length];
  }

  placeOf(memref: Value): Place {
    return this.places.get(memref) ?? unfit("Fortran has no way to name one of its arrays");
  }

  applied({ dims, results }: AffineMap, operands: readonly Value[]): Form[] {
    const formOf = (expr: AffineExpr): Form => {
      if (expr.kind === "constant") return fixed(expr.value);
      if ("position" in expr) return this.formOf(operands[expr.position + (expr.kind === "dim" ? 0 : dims)]);
      const [left, right] = [formOf(expr.left), formOf(expr.right)];
      if (expr.kind === "add" || expr.kind === "mul")
        return expr.kind === "add" ? sum(left, right) : product(left, right);
      const divisor = constantOf(right) ?? unfit("it divides by what is no constant");
      if (expr.kind === "mod") return this.term(`modulo(${this.spell(left, true)}, ${divisor}_8)`);
      return this.term(
        floorDivision(this.spell(expr.kind === "ceildiv" ? shifted(left, divisor - 1n) : left, true), divisor),
      );
    };
    return results.map(formOf);
  }

  /** The least or the greatest, with `more` added. */
  extreme(side: "min" | "max", forms: readonly Form[], more = 0n): Form {
    const all = forms.map((form) => shifted(form, more));
    return all.length === 1 ? all[0] : this.term(`${side}(${all.map((form) => this.spell(form, true)).join(", ")})`);
  }
}

export const offsetOf = (subscripts: readonly Form[], strides: readonly Form[], origin: Form): Form =>
  subscripts.reduce((all, form, dim) => sum(all, product(form, strides[dim])), origin);
