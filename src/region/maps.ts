/** Linear forms as the results of an affine map. */
import type { AffineExpr, Value } from "../ir/ir.js";
import type { Linear } from "../presburger/linear.js";
import type { Space } from "./space.js";
import type { Applied } from "../ir/build.js";

export function applyForms(space: Space, forms: readonly Linear[], valueOf = (value: Value): Value => value): Applied {
  const [dims, symbols]: Value[][] = [[], []];
  const ofVariable = (name: string): AffineExpr => {
    const meaning = space.get(name);
    switch (meaning.kind) {
      case "division":
        return {
          kind: "floordiv",
          left: ofForm(meaning.numerator),
          right: { kind: "constant", value: meaning.divisor },
        };
      case "nonlinear":
        return { kind: meaning.operator, left: ofForm(meaning.left), right: ofForm(meaning.right) };
      case "loop":
      case "value": {
        const [kind, list] = space.symbols.has(name) ? (["symbol", symbols] as const) : (["dim", dims] as const);
        const value = valueOf(meaning.value);
        return { kind, position: list.includes(value) ? list.indexOf(value) : list.push(value) - 1 };
      }
    }
  };
  const ofForm = ({ constant, terms }: Linear): AffineExpr => {
    const ordered = [...terms].sort(([a], [b]) => Number(space.symbols.has(a)) - Number(space.symbols.has(b)));
    const parts = ordered.map(([name, value]): AffineExpr =>
      value === 1n ? ofVariable(name) : { kind: "mul", left: ofVariable(name), right: { kind: "constant", value } },
    );
    if (constant !== 0n || parts.length === 0) parts.push({ kind: "constant", value: constant });
    return parts.reduce((left, right) => ({ kind: "add", left, right }));
  };
  const results = forms.map(ofForm);
  return { map: { dims: dims.length, symbols: symbols.length, results }, operands: [...dims, ...symbols] };
}
