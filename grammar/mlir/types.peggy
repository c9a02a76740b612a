// Types.

{{
  // Most builtin types, whole: a word, and at most two levels of angle brackets.
  const PLAIN_TYPE_REST = /[\w$.]*(?:<[^<>\n]*(?:<[^<>\n]*>[^<>\n]*)?>)?/y;
  const SCALAR = /^(?:[su]?i\d+|f(?:16|32|64|80|128)|bf16|tf32|f[468]E\dM\d(?:B11)?(?:FN|FNU|FNUZ)?)$/;
  const DIMENSION = /(?:\d+|\?|\[\s*\d+\s*\])(?=\s*x)/y;
  const TYPE_START = /[(!]|(?:[su]?i\d+|b?f\d\w*|tf32|index|none|memref|tensor|vector|complex|tuple)(?![\w$.])/y;
}}

Type
  = spelling:PlainSpelling &{ return context.types.has(spelling); } { return context.types.get(spelling); }
  / TypeStart Deeper type:NewType {
      context.leave();
      if (build.matchEnd(PLAIN_TYPE_REST, input, offset() + 1) === range().end) context.types.set(text(), type);
      return type;
    }

PlainSpelling "a type"
  = $([a-z] &{ return skip(PLAIN_TYPE_REST); })

TypeStart "a type"
  = &{ return build.matchEnd(TYPE_START, input, offset()) >= 0; }

NewType
  = FunctionType
  / DialectType
  / ShapedType
  / name:("complex" / "tuple") _ "<" _ parts:Types _ ">" { return { kind: "other", text: `${name}<${build.inline.typeList(parts)}>` }; }
  / "index" { return build.INDEX; }
  / "none" { return { kind: "other", text: "none" }; }
  / name:Word &{ return SCALAR.test(name); } { return build.scalarType(name); }

Types
  = Type|.., Comma|

FunctionType
  = "(" _ inputs:Types _ ")" _ "->" _ results:ResultTypes { return { kind: "function", inputs, results }; }

// What follows an arrow.
ResultTypes
  = "(" _ @Types _ ")"
  / !"(" type:Type { return [type]; }

DialectType
  = name:TypeName body:DialectBody? {
      return body || name.includes(".") ? { kind: "other", text: text() } : context.alias(name).type;
    }

ShapedType
  = container:("memref" / "tensor" / "vector") _ "<" _ dimensions:Dimensions element:Type parameters:(Comma @Attribute)* _ ">" {
      return build.shapedType({ container, dimensions, element, parameters });
    }

Dimensions
  = "*" _ "x" _ { return undefined; }
  / (@Dimension _ "x" _)*

Dimension "a size"
  = size:$&{ return skip(DIMENSION); } {
      return size.replace(/\s/g, "").replace(/\d+/, (digits) => build.integerIn(build.INDEX, digits.slice(0, build.MOST_DIGITS)));
    }
