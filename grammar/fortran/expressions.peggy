// Expressions, from the operators that bind least. Parentheses stay in the tree.

{{
  const chain = (head, tail) => tail.reduce((left, [operator, right]) => ({ kind: "binary", operator: operator.toLowerCase(), left, right }), head);
  const COMPARISONS = { ".eq.": "==", ".ne.": "!=", "/=": "!=", ".lt.": "<", ".le.": "<=", ".gt.": ">", ".ge.": ">=" };
}}

Expression = head:Disjunction tail:((".eqv."i / ".neqv."i) Disjunction)* { return chain(head, tail); }

Disjunction = head:Conjunction tail:(".or."i Conjunction)* { return chain(head, tail); }

Conjunction = head:Negation tail:(".and."i Negation)* { return chain(head, tail); }

Negation = ".not."i operand:Negation { return { kind: "unary", operator: ".not.", operand }; } / Comparison

Comparison = head:Sum tail:(Comparator Sum)? { return tail ? chain(head, [tail]) : head; }

Comparator
  = ("==" / "/=" / "<=" / ">=" / "<" / ">" / "." ("eq"i / "ne"i / "lt"i / "le"i / "gt"i / "ge"i) ".") { return COMPARISONS[text().toLowerCase()] ?? text(); }

Sum
  = sign:[+-]? first:Product tail:(([+-] / "//") Product)*
    { return chain(sign ? { kind: "unary", operator: sign, operand: first } : first, tail); }

Product = head:Power tail:($("*" !"*" / "/" ![/=)]) Power)* { return chain(head, tail); }

Power = base:Primary exponent:("**" Power)? { return exponent ? chain(base, [exponent]) : base; }

Primary
  = Number
  / "." value:("true"i / "false"i) "." Kind? { return { kind: "logical", value: value.length === 4 }; }
  / Name? "''"+ { return { kind: "other", what: "a string" }; }
  / Path
  / (Brackets / &"(/" Parentheses) { return { kind: "other", what: "an array constructor" }; }
  / "(" inner:Expression imaginary:("," Expression)? ")" { return imaginary ? { kind: "other", what: "a complex number" } : { kind: "group", inner }; }

// In `1.eq.n`, the point belongs to the operator.
Number
  = digits:$([0-9]+ ("." !([a-z]i+ ".") [0-9]*)? / "." [0-9]+) exponent:$([ed]i [+-]? [0-9]+)? suffix:Kind?
    { return { kind: exponent || digits.includes(".") ? "real" : "integer", text: (digits + exponent).toLowerCase(), suffix: suffix ?? undefined }; }

Kind = "_" @(Name / $[0-9]+)

Brackets = "[" ([^[\]]+ / Brackets)* "]"

Path = parts:Part|1.., "%"| { return { kind: "path", parts, text: text() }; }

Part = name:Name args:("(" @Argument|.., ","| ")")? { return { name, args: args ?? undefined }; }

Argument = keyword:(@Name "=" ![=>])? value:Section { return { keyword: keyword?.toLowerCase(), value }; }

Section
  = low:Expression? rest:(":" @Expression? @(":" @Expression)?)? &{ return low || rest; }
    { return rest ? { kind: "range", low: low ?? undefined, high: rest[0] ?? undefined, step: rest[1] ?? undefined } : low; }
