Declaration
  = Extension specifiers:Specifiers declared:(
      declarator:Declarator tail:Trailers entity:("" { return c.declare(specifiers, declarator, tail); }) init:("=" _ @Initializer)?
      { c.initialize(declarator.name, init); return { entity, init: init ?? undefined }; }
    )|.., "," _| ";" _
    { return node("declaration", { declared: declared.filter(({ entity }) => entity) }); }
  / Assertion { return node("block", { items: [] }); }

Assertion = Extension ("_Static_assert" / "static_assert") End Parentheses ";" _

// A typedef's name is a type only where no other has been given.
Specifiers
  = before:Modifier* after:(name:TypedefName rest:Modifier* { return [name, ...rest]; } / (TypeSpecifier / Modifier)*)
    &{ return before.length + after.length > 0; } { return c.specifiers([...before, ...after]); }

TypeStart = "[[" / word:Word &{ return c.startsType(word); }

Modifier
  = Attribute
  / ("_Alignas" / "alignas") End Parentheses { return {}; }
  / word:Word &{ return c.isModifier(word); } _ !(&{ return word === "_Atomic"; } "(") { return { word }; }

Attribute
  = ("__attribute__" / "__attribute" / "__declspec") End text:Parentheses { return { attribute: text }; }
  / text:$("[[" _ Balanced* "]]") _ { return { attribute: text }; }

Trailers = (Attribute / AssemblyWord text:Parentheses { return { attribute: `alias${text}` }; })*

TypedefName = word:Word &{ return c.isTypedef(word); } _ { return { type: c.typedefOf(word) }; }

TypeSpecifier
  = word:Word &{ return c.isTypeWord(word); } _ { return { word }; }
  / Record
  / Enumeration
  / ("__typeof__" / "__typeof" / "typeof_unqual" / "typeof") End "(" _ operand:(TypeName / Expression) ")" _ { return { type: c.typeOf(operand) }; }
  / ("_Atomic" / "_BitInt") End Parentheses { return { type: c.unknownType("an atomic or bit-precise type") }; }

Record
  = keyword:("struct" / "union") End before:Attribute* tag:Name? record:(
      opened:("{" _ { return c.record(keyword, tag, true); }) members:Member* "}" _ after:Attribute*
      { c.closeRecord(opened, members.flat(), [...before, ...after]); return opened; }
    / !"{" { return c.record(keyword, tag, false); }
    ) { return { type: { kind: "record", record } }; }

Member
  = Assertion { return []; }
  / ";" _ { return []; }
  / Extension specifiers:Specifiers members:(
      declarator:Declarator width:(":" _ Conditional)? tail:Trailers { return c.member(specifiers, declarator, tail, width !== null); }
    )|1.., "," _| ";" _ { return members; }

Enumeration
  = "enum" End attributes:Attribute* tag:Name? base:(":" _ &TypeStart Specifiers)?
    values:(("{" _ { c.openEnumeration(); }) @Enumerator|1.., "," _| ("," _)? "}" _)? more:Attribute*
    { return { type: c.enumeration(tag, values, base !== null || attributes.length + more.length > 0) }; }

Enumerator = name:Name Attribute* value:("=" _ @Conditional)? { return c.enumerator(name, value, offset()); }

// Its name may be missing. Derivations are listed from the name outward.
Declarator
  = Attribute* pointers:("*" _ modifiers:Modifier* { return { kind: "pointer", modifiers }; })*
    core:(name:Name { return { name, start: offset(), derivations: [] }; } / "(" _ !(")" / !Attribute TypeStart) @Declarator ")" _)?
    suffixes:Suffix*
    { return { ...core, derivations: [...(core?.derivations ?? []), ...suffixes, ...pointers.reverse()] }; }

Suffix
  = !"[[" "[" _ modifiers:Modifier* length:("*" _ &"]" { return null; } / Assignment)? "]" _ { return { kind: "array", modifiers, length }; }
  / ("(" _ { c.open(); }) parameters:(Parameter|1.., "," _| / OldParameter|.., "," _|) rest:$("," _ "..." / "...")? _ ")" _
    { c.close(); return { kind: "function", parameters: parameters.filter(Boolean), isVariadic: rest !== "" }; }

Parameter = &TypeStart specifiers:Specifiers declarator:Declarator tail:Trailers { return c.parameter(specifiers, declarator, tail); }

OldParameter = name:Name { return c.parameter(null, { name, start: offset(), derivations: [] }, []); }

TypeName = &TypeStart specifiers:Specifiers declarator:Declarator { return { type: c.typeName(specifiers, declarator) }; }

Initializer = List / Assignment

List
  = "{" _ items:(designator:Designator? value:Initializer { return { designator, value }; })|.., "," _| ("," _)? "}" _
    { return node("list", { items: items.map(({ value }) => value), designators: items.map(({ designator }) => designator ?? undefined) }); }

Designator
  = steps:("." _ @Name / "[" _ Conditional ("..." _ Conditional)? "]" _ { return "[]"; })+ ("=" _)? { return steps.join("."); }
  / @Name ":" _
