// C17 with the GNU extensions of system headers, after preprocessing. One call reads one declaration or function of the
// file. `c` is the Scope of src/languages/c/scope.ts, which declares names as they are read; so no rule that declares
// one is ever tried and given up.

{
  const c = options.scope;
  const node = (kind, fields) => c.node(kind, fields, range());
}

StartItem = _ @(External / Nothing)

External
  = Extension specifiers:Specifiers? first:Declarator tail:Trailers result:(
      &{ return first.derivations[0]?.kind === "function"; } &("{" / TypeStart)
      definition:("" { return c.openFunction(specifiers, first, tail); }) Declaration* body:Block
      { return c.closeFunction(definition, body); }
    / &{ return specifiers !== null; } ("" { return c.declare(specifiers, first, tail); })
      init:FileInitializer? ("" { c.initialize(first.name, init); })
      ("," _ next:Declarator more:Trailers ("" { c.declare(specifiers, next, more); }) value:FileInitializer? { c.initialize(next.name, value); })*
      ";" _ { return undefined; }
    ) { return result; }

// A large table says nothing that is needed.
FileInitializer = "=" _ @(&"{" Braces { return null; } / Assignment)

Nothing = (Assertion / Assembly / ";" _) { return undefined; }
