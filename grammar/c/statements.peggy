Block = ("{" _ { c.open(); }) items:Item* "}" _ { c.close(); return node("block", { items }); }

Item
  = "__label__" End [^;]* ";" _ { return node("block", { items: [] }); }
  / !(Name ":") &(Extension (TypeStart / "_Static_assert" / "static_assert")) @Declaration
  / Statement

Statement
  = Block
  / "if" End "(" _ test:Expression ")" _ then:Statement otherwise:("else" End @Statement)?
    { return node("if", { test, then, otherwise: otherwise ?? undefined }); }
  / ("for" End "(" _ { c.open(); }) init:(&(Extension TypeStart) @Declaration / Simple) test:Expression? ";" _ step:Expression? ")" _ body:Statement
    { c.close(); return node("loop", { keyword: "for", init, test: test ?? undefined, step: step ?? undefined, body }); }
  / "while" End "(" _ test:Expression ")" _ body:Statement { return node("loop", { keyword: "while", test, body }); }
  / "do" End body:Statement "while" End "(" _ test:Expression ")" _ ";" _ { return node("loop", { keyword: "do", test, body }); }
  / "switch" End "(" _ test:Expression ")" _ body:Statement { return node("switch", { test, body }); }
  / keyword:("break" / "continue" / "return") End value:Expression? ";" _ { return node("jump", { keyword, value: value ?? undefined }); }
  / "goto" End value:(Name { return undefined; } / "*" _ @Expression) ";" _ { return node("jump", { keyword: "goto", value }); }
  / isCase:(("case" End Conditional ("..." _ Conditional)? / "default" End) { return true; } / Name { return false; }) ":" _ Attribute* body:Item?
    { return node("label", { isCase, body: body ?? node("block", { items: [] }) }); }
  / Assembly { return node("expression", { value: node("other", { what: "assembly", parts: [] }) }); }
  / Attribute+ @Statement
  / Simple

// After a name that is not declared, `a * b;` may be a declaration of `b` with a type that was not understood.
Simple
  = !(name:Name &{ return !c.isDeclared(name); } "*") value:Expression? ";" _
    { return value ? node("expression", { value }) : node("block", { items: [] }); }

AssemblyWord = ("__asm__" / "__asm" / "asm") End

Assembly = AssemblyWord (Word _)* Opaque ";" _
