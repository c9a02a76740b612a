// Each token takes the space after it. Line markers and pragmas count as space.

_ = ([ \t\r\n\f\v]+ / "#" [^\n]*)*

Word = $([A-Za-z_$\x80-\uffff] [A-Za-z0-9_$\x80-\uffff]*)

End = ![A-Za-z0-9_$\x80-\uffff] _

Name "a name" = name:Word !{ return c.isKeyword(name); } _ { return name; }

Number = @$("."? [0-9] ([eEpP] [+-] / [0-9A-Za-z_.'])*) _

Character = @$(Encoding? "'" ("\\" . / [^'\\\n])+ "'") _

Strings = (Encoding? '"' ("\\" . / [^"\\\n])* '"' _)+

Encoding = "u8" / [uUL]

Extension = ("__extension__" End)*

// Anything in brackets. Gives its text.
Parentheses = @$("(" _ Balanced* ")") _

Braces = "{" _ Balanced* "}" _

Balanced = Strings / Character / Number / Word _ / Parentheses / Braces / "[" _ Balanced* "]" _ / [^()[\]{}] _

// The variables that such text names may be read, written or pointed at.
Opaque = text:Parentheses { c.touch(text, offset()); }
