// The custom forms that no format can describe, from after the op's name. src/ir/reader/structured.ts builds the ops.

StructuredOp
  = name:("" { return context.op.name; }) @(
      &{ return name === "affine.for"; } @AffineFor
      / &{ return name === "affine.if"; } @AffineIf
      / &{ return name === "affine.parallel"; } @AffineParallel
      / &{ return name === "arith.select"; } @Select
      / &{ return name === "builtin.module"; } @Module
      / &{ return name === "cf.switch"; } @Switch
      / &{ return name === "func.func"; } @Function
      / &{ return name === "memref.global"; } @Global
      / &{ return name === "scf.for"; } @ScfFor
      / &{ return name === "scf.forall"; } @ScfForall
      / &{ return name === "scf.if"; } @ScfIf
      / &{ return name === "scf.index_switch"; } @IndexSwitch
      / &{ return name === "scf.parallel"; } @ScfParallel
      / &{ return name === "scf.reduce"; } @ScfReduce
      / &{ return name === "scf.while"; } @ScfWhile
    )

// Parts that several ops share.

Attrs
  = (_ !ResourcesStart @Dictionary)?

KeywordAttrs
  = (_ "attributes" _ @Dictionary)?

Arrow
  = types:(_ "->" _ @ResultTypes)? { return types ?? []; }

Variable
  = at:Here name:ValueName location:(_ @Location)? { return { name, at, location }; }

Variables
  = "(" _ @Variable|.., Comma| _ ")"

Assignments
  = "(" _ @(@Variable _ "=" _ @Use)|.., Comma| _ ")"

Carried
  = pairs:Assignments types:Arrow { return { pairs, types }; }

Branches
  = resultTypes:Arrow _ then:Region otherwise:(_ "else" _ @Region)? dictionary:Attrs {
      return { resultTypes, then, otherwise, dictionary };
    }

// builtin, func, memref, arith and cf

Module
  = name:(_ @SymbolName)? dictionary:KeywordAttrs _ body:Region {
      return { attributes: build.attributesOf({ sym_name: build.string(name) }, dictionary), regions: [body] };
    }

Function
  = visibility:(_ @("private" / "public" / "nested"))? _ name:SymbolName _ "(" _ inputs:Parameter|.., Comma| _ ")"
    outputs:(_ "->" _ @FunctionResults)? dictionary:KeywordAttrs body:(_ !ResourcesStart @Region)? {
      return build.func({ visibility, name, inputs, outputs: outputs ?? [], dictionary, body });
    }

Parameter
  = at:Here name:(@ValueName _ ":" _)? type:Type attributes:Attrs location:(_ @Location)? {
      return { name: name ?? undefined, at, type, attributes, location };
    }

FunctionResults
  = "(" _ @(type:Type attributes:Attrs { return { type, attributes }; })|.., Comma| _ ")"
  / !"(" type:Type { return [{ type }]; }

Global
  = visibility:(_ @String)? constant:(_ "constant")? _ name:SymbolName _ ":" _ type:GlobalType
    value:(_ "=" _ @("uninitialized" { return build.UNIT; } / Attribute))? EndOfGlobal
    alignment:(_ "alignment" _ "=" _ @Number)? dictionary:Attrs {
      const entries = {
        sym_name: build.string(name),
        sym_visibility: build.string(visibility),
        constant: constant && build.UNIT,
        type: { kind: "type", type },
        initial_value: value,
        alignment: alignment && build.number(alignment),
      };
      return { attributes: build.attributesOf(entries, dictionary), keywords: alignment ? ["alignment"] : undefined };
    }

GlobalType
  = type:Type {
      context.elementsType = build.tensorFor(type);
      return type;
    }

EndOfGlobal
  = "" { context.elementsType = undefined; }

Select
  = _ operands:Use|3, Comma| dictionary:Attrs _ ":" _ types:Type|1..2, Comma| { return build.select(operands, types, dictionary); }

Switch
  = _ flag:Use _ ":" _ type:Type Comma "[" _ "default" _ ":" _ otherwise:Successor cases:(Comma @Case)* _ "]" dictionary:Attrs {
      return build.cfSwitch({ ...flag, type }, otherwise, cases, dictionary);
    }

Case
  = literal:Number _ ":" _ target:Successor { return { ...target, literal }; }

// affine

AffineFor
  = _ variable:Variable _ "=" _ lower:LowerBound _ "to" Stop _ upper:UpperBound step:(_ "step" Stop _ @Index)?
    carried:(_ "iter_args" _ @Carried)? _ body:Region dictionary:Attrs {
      return build.affineFor({ variables: [variable], lower, upper, step: step ?? 1n, body, dictionary }, carried);
    }

LowerBound
  = keyword:("max" Stop _)? bound:Bound { return build.checkedBound(bound, keyword !== null, "max"); }

UpperBound
  = keyword:("min" Stop _)? bound:Bound { return build.checkedBound(bound, keyword !== null, "min"); }

Bound
  = value:Index (_ ":" _ "index")? { return build.constantBound(value); }
  / use:Use { return build.valueBound(use); }
  / map:Attribute _ inputs:Inputs { return build.mapBound(map, inputs); }

AffineIf
  = _ condition:Attribute _ inputs:Inputs branches:Branches { return build.affineIf(condition, inputs, branches); }

AffineParallel
  = _ variables:Variables _ "=" _ "(" _ lower:LowerGroup|.., Comma| _ ")" _ "to" _ "(" _ upper:UpperGroup|.., Comma| _ ")"
    step:(_ "step" _ "(" _ @Index|.., Comma| _ ")")? reductions:(_ "reduce" _ "(" _ @String|.., Comma| _ ")")?
    resultTypes:Arrow _ body:Region dictionary:Attrs {
      return build.affineParallel(source, { variables, lower, upper, step, body, dictionary }, reductions ?? [], resultTypes);
    }

LowerGroup
  = "max" _ "(" _ @Exprs _ ")"
  / !"max" @Expr|1|

UpperGroup
  = "min" _ "(" _ @Exprs _ ")"
  / !"min" @Expr|1|

// scf

ScfFor
  = unsigned:(_ "unsigned")? _ variable:Variable _ "=" _ lower:Use _ "to" _ upper:Use _ "step" _ step:Use
    carried:(_ "iter_args" _ @Carried)? type:Ascription? _ body:Region dictionary:Attrs {
      return build.scfFor({ variables: [variable], lower, upper, step, body, dictionary }, carried, type, unsigned !== null);
    }

ScfIf
  = _ condition:Use branches:Branches { return build.scfIf(condition, branches); }

ScfWhile
  = pairs:(_ @Assignments)? _ ":" _ type:FunctionType _ before:Region _ "do" _ after:Region dictionary:KeywordAttrs {
      return build.scfWhile({ pairs: pairs ?? [], types: type.inputs }, type.results, [before, after], dictionary);
    }

ScfParallel
  = _ variables:Variables _ "=" _ lower:UseTuple _ "to" _ upper:UseTuple _ "step" _ step:UseTuple
    inits:(_ "init" _ @UseTuple)? resultTypes:Arrow _ body:Region dictionary:Attrs {
      return build.scfParallel({ variables, lower, upper, step, body, dictionary }, inits ?? [], resultTypes);
    }

UseTuple
  = "(" _ @Uses _ ")"

ScfReduce
  = reduced:(_ "(" _ @TypedUses _ ")" _ @Region|1.., Comma|)? dictionary:Attrs {
      const [operands, regions] = reduced ?? [];
      return { operands, regions, attributes: build.attributesOf({}, dictionary) };
    }

ScfForall
  = _ variables:Variables _ range:ForallRange carried:(_ "shared_outs" _ @Carried)? _ body:Region dictionary:Attrs {
      return build.scfForall({ variables, ...range, body, dictionary }, carried);
    }

ForallRange
  = "in" _ upper:MixedTuple { return { lower: upper.map(() => 0n), upper, step: upper.map(() => 1n) }; }
  / "=" _ lower:MixedTuple _ "to" _ upper:MixedTuple _ "step" _ step:MixedTuple { return { lower, upper, step }; }

MixedTuple
  = "(" _ @MixedList _ ")"

IndexSwitch
  = _ selector:Use dictionary:Attrs resultTypes:(_ "->" _ @Type|1.., Comma|)?
    cases:(_ "case" _ @Index _ @Region)* _ "default" _ otherwise:Region {
      return {
        operands: build.withTypes([selector], [build.INDEX]),
        resultTypes: resultTypes ?? [],
        attributes: build.attributesOf({ cases: build.integers(cases.map(([value]) => value)) }, dictionary),
        regions: [otherwise, ...cases.map(([, region]) => region)],
      };
    }
