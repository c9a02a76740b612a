// MLIR's textual form: files, ops, regions and blocks. The result is the syntax tree of src/ir/reader/syntax.ts.
//
// A rule starts at its first token and stops after its last, so that spans are exact; `_` stands between tokens.

{
  // `build` is src/ir/reader/actions.ts, and `context` is a Context of src/ir/reader/context.ts.
  const { actions: build, context } = options;
  const { source } = context;
  context.offset = offset;
  // Only offsets are read from Peggy's errors. Without this, each would count lines through all earlier chunks.
  peg$posDetailsCache[peg$currPos] = { line: 1, column: 1 };

  // Peggy collects a repetition character by character. Tokens are matched by regular expressions instead, which is
  // several times faster and takes no memory for a string of many megabytes. Only these functions move the parser.
  function skipTo(end) {
    if (end >= 0) peg$currPos = end;
    return end >= 0;
  }

  function skip(pattern) {
    pattern.lastIndex = peg$currPos;
    return pattern.test(input) && skipTo(pattern.lastIndex);
  }

  function skipSpace() {
    const code = input.charCodeAt(peg$currPos);
    return (code > SPACE && code !== SLASH) || skipTo(build.skipSpace(input, peg$currPos));
  }
}

Start
  = _ items:(@TopLevel _)* { return items.filter(Boolean); }

TopLevel
  = AliasDefinition
  / Resources
  / Op

AliasDefinition
  = name:AttributeName _ "=" _ &{ return context.beginAlias(); } value:Attribute {
      context.defineAlias(name, value, text().length);
    }
  / name:TypeName _ "=" _ &{ return context.beginAlias(); } type:Type {
      context.defineAlias(name, { kind: "type", type }, text().length);
    }

Resources
  = &ResourcesStart body:Brackets { context.resources.push(body); }

ResourcesStart
  = "{-#"

Op
  = OpStart results:(@ResultName|1.., Comma| _ "=" _)? body:(GenericOp / CustomOp) location:(_ @Location)? {
      const { start, end } = range();
      return { name: context.parents.pop().name, results: results ?? [], body, location, span: { start, end } };
    }

OpStart "an op"
  = &[%"A-Za-z_] { context.opStart = offset(); }

ResultName
  = at:Here name:ValueName count:(_ ":" _ @Digits)? {
      if (count !== null && !(count >= 1 && count <= build.MOST_RESULTS)) {
        build.reject(`a name stands for 1 to ${build.MOST_RESULTS} results`);
      }
      return { name, count: Number(count ?? 1), at };
    }

GenericOp
  = name:GenericName _ "(" _ operands:Uses _ ")"
    successors:(_ "[" _ @Label|1.., Comma| _ "]")?
    properties:(_ "<" _ @Attribute _ ">")?
    regions:(_ "(" _ @Region|1.., Comma| _ ")")?
    dictionary:(_ @Dictionary)?
    _ ":" _ type:FunctionType {
      const isKnown = build.DEFINITIONS.has(name);
      if (isKnown && properties && properties.kind !== "dictionary") build.reject("expected a dictionary of properties");
      const attributes = new Map([...(properties?.entries ?? []), ...(dictionary ?? [])]);
      return {
        operands: build.withTypes(operands, type.inputs),
        resultTypes: type.results,
        attributes,
        properties: properties ?? undefined,
        regions: regions ?? [],
        successors: successors ?? [],
        isGeneric: true,
      };
    }

GenericName
  = name:QuotedOpName { return context.beginGenericOp(name); }

CustomOp
  = op:CustomName @(
      &{ return typeof op.definition?.syntax === "string"; } @FormattedOp
      / &{ return typeof op.definition?.syntax === "function"; } @StructuredOp
      / &{ return op.isForeign; } @ForeignOp
    )

CustomName
  = word:OpName { return context.beginCustomOp(word); }

// Custom syntax that is not known: text up to each of its regions, and then up to its end (src/ir/reader/foreign.ts).
ForeignOp
  = foreign:("" { return new build.ForeignOp(source, context.opStart, context.op.word, context.holder); })
    (&{ return skipTo(foreign.scan(offset())) && foreign.isAtRegion; } region:Region { foreign.takeRegion(region); })*
    &{ return !foreign.isAtRegion && skipTo(foreign.end); } { return foreign.finish(); }

// An op that has a format (src/ir/dialects/format.ts). The form says which phrase comes next.
FormattedOp
  = form:("" { return new build.Form(context.op.definition, context.op.definition.syntax); })
    (
      _ &{ return form.advance(input, offset()); } (
        &{ return form.phrase === "token"; } token:Token { form.takeToken(token); }
        / &{ return form.phrase === "operand"; } use:Use { form.takeOperands([use]); }
        / &{ return form.phrase === "types"; } types:Type|1..{ return form.mostTypes; }, Comma| { form.takeTypes(types); }
        / &{ return form.phrase === "subscripts"; } exprs:Exprs { form.takeSubscripts(build.appliedMap(source, exprs)); }
        / &{ return form.phrase === "operands"; } uses:Uses { form.takeOperands(uses); }
        / &{ return form.phrase === "attribute"; } attribute:Attribute { form.takeAttribute(attribute); }
        / &{ return form.phrase === "attrs"; } entries:Dictionary { build.merge(form.attributes, entries); }
        / &{ return form.phrase === "mixed"; } entries:MixedList { form.takeMixed(entries); }
        / &{ return form.phrase === "inputs"; } inputs:Inputs { form.takeInputs(inputs); }
        / &{ return form.phrase === "signature"; } type:FunctionType { form.takeSignature(type.inputs, type.results); }
        / &{ return form.phrase === "results"; } types:ResultTypes { form.takeTypes(types); }
        / &{ return form.phrase === "successor"; } target:Successor { form.takeSuccessor(target.label, target.operands); }
        / &{ return form.phrase === "region"; } region:Region { form.takeRegion(region); }
        / &{ return form.phrase === "angles"; } angles:Angles { form.takeNotation([angles]); }
        / &{ return form.phrase === "integer"; } literal:Number { form.takeNotation([literal]); }
        / &{ return form.phrase === "integers"; } literals:Number|.., Comma| { form.takeNotation(literals); }
        / &{ return form.phrase === "map"; } map:BareMap { form.takeAttribute(map); }
      )
    )|..{ return form.mostPhrases; }|
    &{ return form.phrase === undefined; } { return form.finish(); }

Region
  = start:Here "{" Deeper _ entry:(@Op _)* labelled:LabelledBlock* end:Here
    ("}" / !. { build.failUnclosed(source, start); }) {
      context.leave();
      return { blocks: entry.length > 0 ? [{ label: undefined, at: start, args: [], ops: entry }, ...labelled] : labelled, end };
    }

LabelledBlock
  = label:Label args:(_ "(" _ @BlockArgument|.., Comma| _ ")")? _ ":" _ ops:(@Op _)* {
      return { label: label.label, at: label.at, args: args ?? [], ops };
    }

BlockArgument
  = at:Here name:ValueName _ ":" _ type:Type location:(_ @Location)? { return { name, at, type, location }; }

Label
  = at:Here label:BlockName { return { label, at }; }

Successor
  = label:Label operands:(_ "(" _ @TypedUses _ ")")? { return { label, operands: operands ?? [] }; }

Use "a value"
  = "%" name:Name index:("#" @Digits)? { return { name, index: Number(index), at: offset(), type: undefined }; }

Uses
  = Use|.., Comma|

TypedUses
  = uses:Use|1.., Comma| _ ":" _ types:Type|1.., Comma| { return build.withTypes(uses, types); }

MixedList
  = (Use / Index)|.., Comma|

// What is inside stays text: nothing here depends on a location.
Location
  = &"loc" "loc" _ &"(" body:Brackets { return `loc${body}`; }

// A rule that starts with this must call context.leave() when it succeeds. If it fails, so does the whole parse.
Deeper
  = &{ return context.enter(); }
