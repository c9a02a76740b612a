// Tokens. Each matches its first character itself, and skips over the rest. The names are for error messages.

{{
  const [SPACE, SLASH] = [" ".charCodeAt(0), "/".charCodeAt(0)];
  const WORD_REST = /[\w$.]*/y;
  const NAME = /\d+|[A-Za-z_$.-][\w$.-]*/y;
  const DECIMAL_REST = /\d*/y;
  const HEXADECIMAL_REST = /[\da-fA-F]*/y;
  const FLOAT_REST = /\d*\.\d*(?:[eE][-+]?\d+)?/y;
  const WORD_CHARACTER = /[\w$.]/;
}}

_
  = &{ return skipSpace(); }

Here
  = "" { return offset(); }

Comma
  = _ "," _

// Ends a keyword, so that `to` does not match the start of `total`.
Stop
  = !{ return WORD_CHARACTER.test(input.charAt(offset())); }

Word "a name"
  = $([A-Za-z_] &{ return skip(WORD_REST); })

OpName "an op"
  = Word

QuotedOpName "an op"
  = String

// Whatever comes next, even nothing: the format judges it.
Token "a token"
  = $(Word / "->" / .?)

Name
  = $&{ return skip(NAME); }

ValueName "a value"
  = "%" @Name

BlockName "a block's label"
  = "^" @Name

AttributeName "an alias"
  = $("#" Name)

TypeName "an alias"
  = $("!" Name)

SymbolName "a symbol"
  = "@" @(Word / String)

String "a string"
  = literal:$('"' &{ return skipTo(build.skipString(source, offset() - 1)); }) { return build.unquote(literal); }

Digits "an integer"
  = digits:$("0x" [0-9a-fA-F] &{ return skip(HEXADECIMAL_REST); } / [0-9] &{ return skip(DECIMAL_REST); }) {
      if (digits.length > build.MOST_DIGITS) build.reject(`this number has more than ${build.MOST_DIGITS} digits`);
      return digits;
    }

Number "a number"
  = sign:$("-"?) _ literal:($([0-9] &{ return skip(FLOAT_REST); }) / Digits) { return sign + literal; }

Index "an integer"
  = sign:$("-"?) _ digits:Digits { return build.integerIn(build.INDEX, sign + digits); }

// From an opening bracket to its partner, as text with no comments.
Brackets "a bracket"
  = [([{<] &{ return skipTo(build.skipBrackets(source, offset() - 1)); } { return build.withoutComments(text()); }

// What follows the name of a dialect's attribute or type.
DialectBody "'<'"
  = "<" &{ return skipTo(build.skipDialectBody(source, offset() - 1)); }

Angles "'<'"
  = &"<" @Brackets
