// Specification statements. One that is not here makes its scope unreadable, since it may declare anything.

Specification
  = "use"i ("," Name)? "::"? module:Name only:",only:"i? ","? items:UseItem|.., ","| !.
    { return { kind: "use", module: module.toLowerCase(), isOnly: only !== null, items: items.filter(Boolean) }; }
  / "implicitnone"i Parentheses? !. { return { kind: "ignored" }; }
  / "implicit"i rules:ImplicitRule|1.., ","| !. { return { kind: "implicit", rules }; }
  / "abstract"i? "interface"i name:Name? operator:Parentheses? !. { return { kind: "interface", generic: operator ? undefined : name ?? undefined }; }
  / "enum,"i Rest { return { kind: "enum" }; }
  / "enumerator"i "::"? entities:Entity|1.., ","| !. { return { kind: "declare", type: { base: "integer" }, attributes: [{ name: "parameter" }], entities: entities.map(({ name }) => ({ name })) }; }
  / type:Type attributes:("," @Attribute)* ("::" / ",")? entities:Entity|1.., ","| !. { return { kind: "declare", type, attributes, entities }; }
  / "type"i attributes:("," @Attribute)* "::"? type:Name Parentheses? !. { return { kind: "type", type, attributes }; }
  / "parameter"i "(" entities:Entity|1.., ","| ")" !. { return { kind: "declare", attributes: [{ name: "parameter" }], entities }; }
  / access:("public"i / "private"i) "::"? names:(@Name !"(" / Name Parentheses { return ""; })|.., ","| !. { return { kind: "access", access: access.toLowerCase(), names }; }
  / "procedure"i Parentheses? attributes:("," @Attribute)* "::"? entities:Entity|1.., ","| !. { return { kind: "declare", attributes: [...attributes, { name: "external" }], entities }; }
  / "common"i groups:(("/" Name? "/")? @Entity ","?)+ !. { return { kind: "declare", attributes: [{ name: "common" }], entities: groups }; }
  / "equivalence"i sets:("(" @(@Name Parentheses*)|2.., ","| ")")|1.., ","| !. { return { kind: "declare", attributes: [{ name: "equivalence" }], entities: sets.flat().map((name) => ({ name })) }; }
  / "save"i !. { return { kind: "save" }; }
  / attribute:StatedAttribute "::"? entities:(Entity / "/" Name "/" { return undefined; })|1.., ","| !. { return { kind: "declare", attributes: [attribute], entities: entities.filter(Boolean) }; }
  / ("data"i / "namelist"i) rest:Rest { return { kind: "expose", names: rest.match(/[a-z][\w$]*/gi) ?? [] }; }
  / "entry"i entry:Name dummies:Dummies? suffixes:Suffix* !. { return { kind: "entry", names: [entry, ...suffixes.filter(Boolean)], dummies: dummies ?? [] }; }
  / "generic"i [^:]* "::" generic:Name Rest { return { kind: "declare", attributes: [{ name: "external" }, { name: "generic" }], entities: [{ name: generic }] }; }
  / ("import"i / "sequence"i) Rest { return { kind: "ignored" }; }

UseItem = local:Name "=>" remote:Name { return { local, remote }; } / Name Parentheses ("=>" Name Parentheses)? { return undefined; } / name:Name { return { local: name, remote: name }; }

ImplicitRule = type:(@Type &"(" / BareType) "(" letters:$[a-z,\-]i+ ")" { return { type, letters: letters.toLowerCase() }; }

Type
  = ("type"i / "class"i) "(" inner:(@Type &")" / name:Name &")" { return { base: "derived", name }; } / ([^()]+ / Parentheses)+ { return { base: "other", what: "an open type" }; }) ")" { return inner; }
  / "character"i ("*" ([0-9]+ / Parentheses) / Parentheses)? { return { base: "other", what: "characters" }; }
  / type:BareType bytes:("*" @Label) { return { ...type, bytes }; }
  / type:BareType kind:("(" "kind="i? @Condition ")")? { return kind ? { ...type, kind } : type; }

BareType
  = "doubleprecision"i { return { base: "real", bytes: 8 }; }
  / base:("integer"i / "real"i / "logical"i) { return { base: base.toLowerCase() }; }
  / "byte"i { return { base: "integer", bytes: 1 }; }
  / "double"i? "complex"i { return { base: "other", what: "complex numbers" }; }
  / "character"i { return { base: "other", what: "characters" }; }

Attribute
  = "dimension"i dimensions:Dimensions { return { name: "dimension", dimensions }; }
  / "intent"i "(" way:Name ")" { return { name: way.toLowerCase() }; }
  / "extends"i "(" parent:Name ")" { return { name: "extends", parent }; }
  / name:Name Parentheses? { return { name: name.toLowerCase() }; }

StatedAttribute
  = "intent"i "(" way:Name ")" { return { name: way.toLowerCase() }; }
  / "bind"i Parentheses { return { name: "bind" }; }
  / name:("dimension"i / "allocatable"i / "pointer"i / "target"i / "optional"i / "save"i / "external"i / "intrinsic"i / "value"i / "volatile"i
    / "asynchronous"i / "contiguous"i / "protected"i) { return { name: name.toLowerCase() }; }

Entity
  = name:Name dimensions:Dimensions? length:("*" ([0-9]+ / Parentheses))? init:("=" ">"? @Initializer / OldInitializer)?
    { return { name, dimensions: dimensions ?? undefined, hasLength: length !== null, init: init ?? undefined }; }

Initializer = @Expression &("," / ")" / !.) / ([^(),[]+ / Parentheses / Brackets)+ { return { kind: "other", what: "a list" }; }

// A name between slashes, with a name after it, is the next block of a `common`.
OldInitializer = "/" [^/]+ "/" &("," / !.) { return { kind: "other", what: "a list" }; }

Dimensions = "(" @Dimension|1.., ","| ")"

Dimension
  = ".." { return { shape: "any" }; }
  / low:(@Bound? ":")? "*" { return { shape: "size", low: low ?? undefined }; }
  / low:Bound? ":" high:Bound? { return { shape: high ? "explicit" : "open", low: low ?? undefined, high: high ?? undefined }; }
  / high:Bound { return { shape: "explicit", high }; }

// A bound, be it one that is not understood.
Bound = @Expression &[,:)] / !"*" ([^(),:]+ / Parentheses)+ { return { kind: "other", what: `the bound ${text()}` }; }
