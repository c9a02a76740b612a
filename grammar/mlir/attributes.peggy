// Attributes.

{{
  const ATTRIBUTE_START = /[-\d"@#[\x7B(!a-z]/y;
}}

Attribute
  = AttributeStart Deeper attribute:NewAttribute {
      context.leave();
      return attribute;
    }

AttributeStart "an attribute"
  = &{ return build.matchEnd(ATTRIBUTE_START, input, offset()) >= 0; }

NewAttribute
  = &Number literal:Number type:Ascription? { return build.number(literal, type ?? undefined); }
  / DialectAttribute
  / &"[" "[" _ elements:Attribute|.., Comma| _ "]" { return { kind: "array", elements }; }
  / &"{" entries:Dictionary { return { kind: "dictionary", entries }; }
  / &'"' value:String type:Ascription? {
      const string = { kind: "string", value };
      return type ? { kind: "other", text: build.inline.attribute(string), type } : string;
    }
  / &"@" path:SymbolName|1.., _ "::" _| { return { kind: "symbol", path }; }
  / KeywordAttribute
  / type:Type { return { kind: "type", type }; }

// The keyword is matched once and the choice made on it, so that an error names no keyword that was merely possible.
KeywordAttribute
  = &Word word:Word @(
      &{ return word === "true" || word === "false"; } { return build.boolean(word === "true"); }
      / &{ return word === "unit"; } { return build.UNIT; }
      / &{ return word === "affine_map"; } _ "<" _ @BareMap _ ">"
      / &{ return word === "affine_set"; } _ "<" _ @BareSet _ ">"
      / &{ return word === "strided"; } _ "<" _ @Strides _ ">"
      / &{ return word === "array"; } _ "<" _ @DenseArray _ ">"
      / &{ return word === "dense"; } _ body:Angles type:ElementsType { return build.dense(body, type); }
      / &{ return word === "sparse" || word === "dense_resource"; } _ body:Angles type:ElementsType {
          return { kind: "other", text: word + body, type };
        }
      / &{ return word === "loc"; } _ &"(" body:Brackets { return { kind: "other", text: word + body }; }
      / &{ return word === "distinct"; } _ &"[" id:Brackets _ body:Angles { return { kind: "other", text: word + id + body }; }
    )

Ascription
  = _ ":" _ @Type

// In `memref.global` the type of the elements is not written again.
ElementsType
  = &{ return context.elementsType; } { return context.elementsType; }
  / Ascription

DialectAttribute
  = name:AttributeName !"<" !{ return name.includes("."); } { return context.alias(name); }
  / text:$(AttributeName DialectBody?) type:Ascription? { return type ? { kind: "other", text, type } : { kind: "other", text }; }

Dictionary
  = "{" _ entries:Entry|.., Comma| _ "}" {
      const dictionary = new Map();
      build.merge(dictionary, entries);
      return dictionary;
    }

Entry
  = key:(Word / String) value:(_ "=" _ @Attribute)? { return [key, value ?? build.UNIT]; }

Strides
  = "[" _ strides:Extent|.., Comma| _ "]" offset:(Comma "offset" _ ":" _ extent:Extent { return [extent]; })? {
      return build.layoutAttribute({ kind: "strided", strides, offset: offset ? offset[0] : 0n });
    }

Extent
  = "?" { return undefined; }
  / Index

DenseArray
  = type:Type literals:(_ ":" _ @(Number / "true" { return "1"; } / "false" { return "0"; })|1.., Comma|)? {
      return build.denseArray(type, literals ?? []);
    }
