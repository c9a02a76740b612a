{{
const PRECEDENCE = { bor: 1, bxor: 2, band: 3, bshl: 4, bshr: 4, "+": 5, "-": 5, "*": 6, "/": 6, "%": 6 };

/** Groups `first op operand op operand ...` by precedence, from the left. Consumes `rest`. */
function climb(first, rest, weakest) {
  let left = first;
  while (rest.length > 0 && PRECEDENCE[rest[0][0]] >= weakest) {
    const [operator, operand] = rest.shift();
    const right = climb(operand, rest, PRECEDENCE[operator] + 1);
    left = { kind: "operation", operator, operands: [left, right], at: left.at };
  }
  return left;
}

function integer(digits) {
  return Number.isSafeInteger(Number(digits)) ? Number(digits) + 0 : BigInt(digits);
}
}}

Terms
  = Term|.., "," _|

// The first alternative is a shortcut for most terms.
Term
  = @Variable &[,)]
  / first:Operand _ rest:(&[-+*/%b] @(@Operator _ @Operand _))* { return rest.length === 0 ? first : climb(first, rest, 0); }

Operator "an operator"
  = [-+*%]
  / @"/" !"*"
  / @$("band" / "bor" / "bxor" / "bshl" / "bshr") ![A-Za-z0-9_]

Operand
  = Variable
  / value:(Number / String) { return { kind: "constant", value, at: offset() }; }
  / "(" _ @Term ")"
  / "-" _ operand:Operand { return { kind: "operation", operator: "-", operands: [operand], at: offset() }; }
  / operator:LowerName _ "(" _ operands:Terms ")" { return { kind: "operation", operator, operands, at: offset() }; }
  / name:LowerName !(_ [(:]) {
      error(`'${name}' is not a value: a variable starts with a capital letter, and a symbol is in double quotes`);
    }

Variable "a variable"
  = [A-Z] WordRest { return { kind: "variable", name: text(), at: offset() }; }
  / "_" ![A-Za-z0-9_] { return { kind: "wildcard", name: `_${offset()}`, at: offset() }; }

Number "a number"
  = [0-9]+ "." [0-9] { error("numbers are integers: scale the quantity instead of using a fraction"); }
  / digits:$("0x" [0-9a-fA-F]+ / "-"? [0-9]+) { return integer(digits); }

String "a string"
  = '"' parts:($[^"\\\n]+ / Escape)* '"' { return parts.join(""); }
  / '"' { error("this string is not closed on its line, or has an unknown escape"); }

Escape
  = "\\" @["\\]
  / "\\n" { return "\n"; }
  / "\\t" { return "\t"; }

LowerName "a name"
  = $([a-z] WordRest)

RelationName
  = name:LowerName { return { name, at: offset() }; }

Word "a name"
  = [A-Za-z] WordRest { return { name: text(), at: offset() }; }

WordRest
  = &{ return skip(WORD_REST); }

Gap "a space"
  = [ \t\r\n] _

_ "a space"
  = &{ return skipSpace(); }
  / "/*" { error("this comment is not closed"); }
