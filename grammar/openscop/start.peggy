// OpenScop 1.0. Line ends matter only within a relation, whose first line says how many rows follow.

StartFile
  = ByteOrderMark? _ !. { return []; }
  / Outside @(@Scop Outside)+

// Tools print their own messages around their scops.
Outside = _ (!"<OpenScop>" !"</OpenScop>" [^#] _)*

Scop
  = start:Here "<OpenScop>" _ language:Language _ context:Relation _ parameters:Parameters _ count:Count _
    statements:(@Statement _)|count| extensions:(@Extension _)* "</OpenScop>" end:Here {
      return { span: { start, end }, language, context, parameters, statements, extensions };
    }

Language "the name of a language" = $[A-Za-z0-9+_]+

Parameters
  = "0" { return undefined; }
  / "1" _ "<strings>" _ @(@Name _)* "</strings>"

Statement
  = start:Here count:Count _ relations:(@Relation _)|count| more:Count extensions:(_ @Extension)|more| end:Here {
      return { span: { start, end }, relations, extensions };
    }

Relation = start:Here type:Type _ parts:Parts end:Here { return { span: { start, end }, type, parts }; }

Type "the type of a relation" = "CONTEXT" / "DOMAIN" / "SCATTERING" / "READ" / "WRITE" / "MAY_WRITE" / "UNDEFINED"

Parts
  = count:Count &LineEnd @(_ @Part)|count|
  / part:Part { return [part]; }

Part
  = start:Here height:Count sizes:(Blank @Count)|5| &LineEnd rows:(_ @Row)|height| {
      const [columns, outputs, inputs, locals, parameters] = sizes;
      return { start, columns, outputs, inputs, locals, parameters, rows };
    }

Row = start:Here numbers:Integer|1.., Blank| &LineEnd { return { start, numbers }; }

// Its text is kept as it stands. One may hold others.
Extension
  = start:Here "<" tag:Tag ">" text:$(!("</" other:Tag ">" &{ return other === tag; }) .)* "</" Tag ">" end:Here {
      return { span: { start, end }, tag, text: text.replace(/\r\n?/g, "\n") };
    }

Tag "the name of an extension" = !"OpenScop" @$[A-Za-z0-9_]+

Name "a name" = $[^ \t\r\n#<]+

Count "a count" = digits:$[0-9]+ { return Number(digits); }

Integer "an integer" = "+"? digits:$("-"? [0-9]+) { return BigInt(digits); }

// As UTF-8 or as single bytes.
ByteOrderMark = "\uFEFF" / "\xEF\xBB\xBF"

Here = "" { return offset(); }

Blank "a space" = [ \t]+

LineEnd "the end of the line" = [ \t]* ([#\r\n] / !.)

_ "space" = ([ \t\r\n]+ / "#" [^\r\n]*)*
