// Affine maps, integer sets and subscripts. src/ir/reader/expressions.ts gives the expressions their meaning.

BareMap
  = inputs:Declarations _ "->" _ "(" _ results:Exprs _ ")" {
      return { kind: "map", map: build.affineMap(source, inputs, results) };
    }

BareSet
  = inputs:Declarations _ ":" _ "(" _ comparisons:Comparison|.., Comma| _ ")" {
      return { kind: "set", set: build.integerSet(source, inputs, comparisons) };
    }

Declarations
  = "(" _ dims:Word|.., Comma| _ ")" symbols:(_ "[" _ @Word|.., Comma| _ "]")? { return { dims, symbols: symbols ?? [] }; }

Comparison
  = left:Expr _ relation:(">" / "<" / "=") _ "=" _ right:Expr { return { left, relation: `${relation}=`, right }; }

// The operands of a map or a set: its dimensions, and its symbols.
Inputs
  = "(" _ dims:Uses _ ")" symbols:(_ "[" _ @Uses _ "]")? { return [dims, symbols ?? []]; }

Exprs
  = Expr|.., Comma|

Expr
  = first:Product rest:(_ @Addend)* { return rest.length > 0 ? { kind: "chain", first, rest, at: first.at } : first; }

Addend
  = operator:AdditiveOperator _ operand:Product { return { operator, operand, at: offset() }; }

AdditiveOperator "an operator"
  = "+" { return "add"; }
  / "-" { return "subtract"; }

Product
  = first:Primary rest:(_ @Factor)* { return rest.length > 0 ? { kind: "chain", first, rest, at: first.at } : first; }

Factor
  = operator:MultiplicativeOperator _ operand:Primary { return { operator, operand, at: offset() }; }

MultiplicativeOperator "an operator"
  = "*" { return "mul"; }
  / @("mod" / "floordiv" / "ceildiv") Stop

Primary
  = use:Use { return { kind: "value", use, as: "dim", at: use.at }; }
  / digits:Digits { return { kind: "number", digits, at: offset() }; }
  / &"symbol" "symbol" _ "(" _ use:Use _ ")" { return { kind: "value", use, as: "symbol", at: use.at }; }
  / name:Word { return { kind: "identifier", name, at: offset() }; }
  / "(" Deeper _ expr:Expr _ ")" {
      context.leave();
      return expr;
    }
  / "-" Deeper _ operand:Primary {
      context.leave();
      return { kind: "negation", operand, at: offset() };
    }
