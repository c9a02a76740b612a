// The rule language. The result's types are in src/datalog/syntax.ts.
// Rule files are parsed on every run, so the commonest alternative comes first and little is read twice.

{{
/** Rules are checked and run by recursion over their parts, so the stack limits how many tokens one may have. */
const LONGEST_RULE = 2000;

const SPACE = /[ \t\r\n\uFEFF]+|\/\/[^\n]*|\/\*[^]*?\*\//y;
const WORD_REST = /\w*/y;
}}

{
// Peggy collects a repetition character by character, so space and names are matched by regular expressions.
function skip(pattern) {
  pattern.lastIndex = peg$currPos;
  if (!pattern.test(input)) return false;
  peg$currPos = pattern.lastIndex;
  return true;
}

/** False if it stops at a comment that is not closed. */
function skipSpace() {
  while (skip(SPACE));
  return !input.startsWith("/*", peg$currPos);
}

function limitLength() {
  if (range().end - offset() <= LONGEST_RULE) return;
  if (text().replace(/"(\\.|[^"\\])*"|\/\/.*|\/\*[^]*?\*\/|\s|\B\w/g, "").length > LONGEST_RULE) {
    error("this rule is too long; move part of it to a relation of its own");
  }
}
}

StartFile
  = items:(gap:$_ item:Item { return { gap, item }; })* end:$_ { return { items, end }; }

StartGoal
  = _ body:Body ("." _)? { limitLength(); return body; }

// An item leaves the space after it unread, since that holds the next item's doc comment.
Item
  = Rule
  / Declaration
  / Functor
  / ".choice" Gap rule:Rule { return { ...rule, choice: true }; }
  / ".always" Gap rule:Rule { return { ...rule, always: true }; }
  / ".type" Gap name:Word { return { kind: "type", ...name }; }
  / ".override" Gap name:Word { return { kind: "override", ...name }; }
  / ".include" _ path:String { return { kind: "include", path, at: offset() }; }

Rule
  = head:Atom body:(":-" _ @Body)? Dot {
      limitLength();
      return { kind: "rule", head, body: body ?? [], choice: false, always: false, at: head.at };
    }

// The dot of a directive does not end the rule before it.
Dot "'.'"
  = "." !(("decl" / "functor" / "choice" / "always" / "type" / "override" / "include") [ \t]+ [^ \t(])

Declaration
  = ".decl" Gap name:RelationName _ columns:Columns qualifiers:(_ @Qualifier)* key:(_ @Key)? more:(_ @Qualifier)* {
      return { kind: "relation", ...name, columns, qualifiers: [...qualifiers, ...more], key };
    }

Functor
  = ".functor" Gap name:RelationName _ parameters:Columns results:(_ "->" _ @Columns)? {
      return { kind: "functor", ...name, parameters, results: results ?? [] };
    }

Columns
  = "(" _ @Column|.., "," _| ")"

Column
  = name:Word _ ":" _ type:Word _ { return { name: name.name, type: type.name, at: type.at }; }

Qualifier
  = @("input" / "public" / "open" / "replaceable") ![A-Za-z0-9_(]

Key
  = "key" _ "(" _ @(@Word _)|1.., "," _| ")"

// Bodies

Body
  = first:Conjunction rest:(";" _ @Conjunction)* {
      return rest.length === 0 ? first : [{ kind: "disjunction", branches: [first, ...rest], at: offset() }];
    }

Conjunction
  = first:Literal rest:("," _ @Literal)* { return [first, ...rest].flat(); }

Literal
  = @Atom !AfterTerm
  / "!" _ literal:(Atom / Call) { return { ...literal, negated: true }; }
  / Call
  / left:Term right:RightSide { return right(left); }
  / "(" _ results:Terms ")" _ "=" _ call:Call { return { ...call, results }; }
  / "(" _ @Body ")" _

// Tells `min(A, B) < C` from an atom.
AfterTerm
  = [-+*/%=<>]
  / "!="
  / "b" ("and" / "or" / "xor" / "shl" / "shr")

RightSide
  = "=" _ @Generator
  / operator:Comparator _ right:Term { return (left) => ({ kind: "comparison", operator, left, right, at: left.at }); }

Generator
  = call:Call { return (result) => ({ ...call, results: [result] }); }
  / "range" _ "(" _ low:Term "," _ high:Term ")" _ {
      return (result) => ({ kind: "range", result, low, high, at: result.at });
    }
  / "count" _ body:Braces { return (result) => ({ kind: "aggregate", operator: "count", result, body, at: result.at }); }
  / operator:("sum" / "product" / "min" / "max") ![A-Za-z0-9_] _ value:Term body:Braces {
      return (result) => ({ kind: "aggregate", operator, result, value, body, at: result.at });
    }

Braces
  = ":" _ @("{" _ @Body "}" _ / atom:Atom { return [atom]; })

Atom
  = relation:LowerName _ "(" _ terms:Terms ")" _ { return { kind: "atom", relation, terms, negated: false, at: offset() }; }

Call
  = "@" functor:LowerName _ "(" _ terms:Terms ")" _ {
      return { kind: "call", functor, terms, results: [], negated: false, at: offset() };
    }

Comparator "a comparison"
  = "=" / "!=" / "<=" / ">=" / "<" / ">"
