Expression = head:Assignment tail:("," _ right:Assignment { return [",", right]; })* { return c.fold(head, tail); }

Assignment
  = left:Conditional rest:(operator:$([*/%+\-&^|] / "<<" / ">>")? "=" !"=" _ right:Assignment { return { operator: operator || undefined, right }; })?
    { return rest ? node("assign", { left, ...rest }) : left; }

Conditional
  = test:Binary rest:("?" _ then:Expression? ":" _ otherwise:Conditional { return { then: then ?? undefined, otherwise }; })?
    { return rest ? node("conditional", { test, ...rest }) : test; }

// `fold` knows which operators bind tighter.
Binary = head:Cast tail:(@Operator _ @Cast)* { return c.fold(head, tail); }

Operator = $("||" / "&&" / "==" / "!=" / ("<<" / ">>") !"=" / "<=" / ">=" / "<" !"<" / ">" !">" / [*/%+\-&^|] !"=")

Cast
  = "(" _ name:TypeName ")" _ result:(
      list:List suffixes:Postfix* { return c.postfix(node("other", { what: "a compound literal", parts: [list] }), suffixes); }
    / operand:Cast { return { kind: "cast", type: name.type, operand }; }
    ) { return node(result.kind, result); }
  / Unary

Unary
  = operator:("++" / "--") _ operand:Unary { return node("step", { operator: operator[0], isPrefix: true, operand }); }
  / "&&" _ Name { return node("other", { what: "the address of a label", parts: [] }); }
  / operator:[&*+\-~!] _ operand:Cast { return node("unary", { operator, operand }); }
  / "sizeof" End subject:Measured { return node("sizeof", subject); }
  / ("_Alignof" / "__alignof__" / "__alignof" / "alignof") End Measured { return node("other", { what: "an alignment", parts: [] }); }
  / "__extension__" End @Cast
  / ("__real__" / "__imag__" / "__real" / "__imag") End operand:Cast
    { return node("other", { what: "a complex number", parts: [node("unary", { operator: "&", operand })] }); }
  / head:Primary suffixes:Postfix* { return c.postfix(head, suffixes); }

Measured = "(" _ @TypeName ")" _ List? / operand:Unary { return { operand }; }

Postfix
  = "[" _ index:Expression "]" _ { return { kind: "index", index, end: c.endOf(range()) }; }
  / "(" _ args:Assignment|.., "," _| ")" _ { return { kind: "call", args, end: c.endOf(range()) }; }
  / operator:("." / "->") _ name:Name { return { kind: operator, name, end: c.endOf(range()) }; }
  / operator:("++" / "--") _ { return { kind: "step", operator: operator[0], end: c.endOf(range()) }; }

Primary
  = text:Number { return node("number", { text }); }
  / text:Character { return node("character", { text }); }
  / Strings { return node("other", { what: "a string", parts: [] }); }
  / name:Word &{ return c.takesTypes(name); } _ Opaque { return node("other", { what: name, parts: [] }); }
  / name:Name !{ return c.isTypedef(name); } { return node("name", { name, entity: c.mention(name, offset()) }); }
  / "(" _ body:Block ")" _ { return node("statements", { body }); }
  / "(" _ !TypeStart inner:Expression ")" _ { return c.node(inner.kind, inner, range()); }
