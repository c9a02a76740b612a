// Passes as mlir-opt spells them: `builtin.module(func.func(pass{a=1 b}, other))`, or the options of one flag.

StartPipeline = _ @Passes _

StartOptions = _ @Options

Passes = passes:Element|.., _ "," _| { return passes.flat(); }

// Each pass gets the names of the ops that it is anchored on, outermost first.
Element
  = anchor:Name _ "(" _ passes:Passes _ ")" {
      return passes.map((pass) => ({ ...pass, anchors: [anchor, ...pass.anchors] }));
    }
  / name:Name options:(_ "{" _ @Options "}")? { return [{ name, options: options ?? [], anchors: [] }]; }

Options = (@Option [ \t\r\n,]*)*

Option = name:Name value:("=" @Value)? { return { name, value: value ?? undefined }; }

Name "a name" = $[A-Za-z0-9_.-]+

Value "a value"
  = '"' @$[^"]* '"'
  / "'" @$[^']* "'"
  / $([^ \t\r\n{},] / "," &[0-9])+

_ "space" = [ \t\r\n]*
