// One line of a schedule script. docs/scripts.md says what each means.

{{
  const given = (fields) => Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== null));
  const sized = (items) => ({ loops: items.map(([loop]) => loop), sizes: items.map(([, size]) => size) });
}}

StartLine = _ @(Section / Directive / Edit)? _ ("//" .*)?

Section
  = "function" __ "@"? name:Word line:("@" @Count)? from:(__ "from" __ @Counts)? {
      return given({ kind: "function", name, line, from });
    }
  / "module" line:("@" @Count)? { return given({ kind: "function", line }); }

Directive
  = kind:("raise" / "then") { return { kind }; }
  / "keep" loops:(__ @Loops)? { return { kind: "keep", loops: loops ?? [] }; }
  / kind:("lower" / "flatten" / "rows" / "unswitch" / "unroll" / "collapse" / "inline" / "drop" / "fast-math" / "relax" / "contract" / "carry") __ names:Loops {
      return { kind, subjects: names.map((name) => ({ name })) };
    }
  / "move" __ subjects:(name:Named __ "to" __ other:Named { return { name, other }; })|1.., Comma| { return { kind: "move", subjects }; }
  / "reuse" __ subjects:(name:Named __ "for" __ other:Named { return { name, other }; })|1.., Comma| { return { kind: "reuse", subjects }; }
  / kind:("chunk" / "pad" / "transpose" / "cycle" / "widen" / "partial-sums") __ items:Sized|1.., Comma| { return { kind, subjects: items.map(([name, size]) => ({ name, size })) }; }

Edit
  = "order" __ loops:Named|2.., Comma| { return { kind: "order", loops }; }
  / "distribute" __ loop:Named after:(__ "after" __ @Counts)? { return given({ kind: "distribute", loops: [loop], after }); }
  / "tile" __ items:Sized|1.., Comma| outside:Outside? { return given({ kind: "tile", ...sized(items), outside }); }
  / "wavefront" __ items:Sized|2, Comma| outside:Outside? { return given({ kind: "wavefront", ...sized(items), outside }); }
  / kind:("jam" / "vectorize") __ item:Sized outside:Outside? { return given({ kind, ...sized([item]), outside }); }
  / "version" __ items:Sized|1.., Comma| { return { kind: "version", ...sized(items) }; }
  / "pack" __ buffer:Value __ "along" __ loop:Named { return { kind: "pack", loops: [loop], buffer }; }
  / "parallel" __ strips:(@Strips __ "of" __)? loop:Named { return given({ kind: "parallel", loops: [loop], strips }); }
  / "fuse" __ loops:Named|2.., Comma| pairs:(__ "and" __ @Named|2.., Comma|)* shifts:Shifts? paces:(__ "pace" __ @Size|2.., Comma|)? strip:(__ "strip" __ @Size)?
    inTiles:(__ "in" __ "tiles" { return true; })? {
      return given({ kind: "fuse", loops, pairs: pairs.length > 0 ? pairs : null, shifts, paces, strip, inTiles });
    }
  / "time-tile" __ loop:Named __ steps:Size __ "window" __ window:Size skew:(__ "skew" __ @Natural)? shifts:Shifts?
    pinned:(__ "pin" __ @Counts)? panel:Panel? threads:(__ "threads" __ @Size)? lead:(__ "lead" __ @Size)? {
      return given({ kind: "time-tile", loops: [loop], steps, window, skew, shifts, pinned, panel, threads, lead });
    }
  / kind:("reverse" / "merge") __ loop:Named { return { kind, loops: [loop] }; }
  / "coalesce" __ loops:Named|2, Comma| { return { kind: "coalesce", loops }; }
  / "skew" __ loop:Named __ "by" __ amount:(@Integer _ "*" _)? by:Named { return { kind: "skew", loops: [loop, by], amount: amount ?? 1n }; }
  / "shift" __ loop:Named __ amount:Integer { return { kind: "shift", loops: [loop], amount }; }
  / "peel" __ loop:Named at:(__ "at" __ @Form)? { return given({ kind: "peel", loops: [loop], at }); }
  / "sort" __ loop:Named __ order:Counts { return { kind: "sort", loops: [loop], order }; }
  / kind:("select" / "recompute" / "split" / Spill) __ "in" __ loop:Named { return { kind, loops: [loop] }; }
  / "expand" __ items:(@Value __ "in" __ @Named)|1.., Comma| rank:(__ "rank" __ @Count)? {
      return { kind: "expand", buffers: items.map(([buffer]) => buffer), loops: items.map(([, loop]) => loop), rank: rank ?? 1 };
    }

Spill = "spill" __ what:("iter_args" / "values") { return `spill ${what}`; }

Strips = "tiles" { return "tile"; } / "groups" { return "jam"; } / "vectors" { return "vector"; }

Panel = __ "panel" __ width:Size skew:(__ "skew" __ @Natural)? shifts:Shifts? { return given({ width, skew, shifts }); }

Outside = __ "outside" __ @Named

Shifts = __ "shift" __ @Integer|1.., Comma|

Sized = @Named __ @Size

Loops = Named|1.., Comma|

Named = name:Value line:("@" @Count)? column:(":" @Count)? copy:("#" @Count)? {
  return given({ name, line, column, copy, start: offset() });
}

Value = "%"? @Word

Word "a name" = $[A-Za-z0-9_$.-]+ / text:$('"' ([^"\\\0-\x1f] / "\\" ["\\bfnrt] / "\\u" [0-9a-f]|4|)* '"') { return JSON.parse(text); }

// As in `n - 2 * i + 1`. A name that starts with a digit needs its `%`.
Form = first:Term rest:(_ sign:[+-] _ term:Term { return sign === "+" ? term : { ...term, factor: -term.factor }; })* {
  const all = [first, ...rest];
  const constant = all.reduce((sum, { name, factor }) => (name === undefined ? sum + factor : sum), 0n);
  return { constant, terms: all.filter(({ name }) => name !== undefined) };
}

Term
  = factor:Integer name:(_ "*" _ @Variable)? { return given({ factor, name }); }
  / name:Variable { return { factor: 1n, name }; }

Variable "a name" = "%"? @$[A-Za-z0-9_$.]+

Counts = Count|1.., Comma|

Count = value:Size { return Number(value); }

Size "a number from 1 up" = digits:$([1-9] [0-9]*) { return BigInt(digits); }

Natural "a number" = digits:$[0-9]+ { return BigInt(digits); }

Integer "a number" = digits:$("-"? [0-9]+) { return BigInt(digits); }

Comma = _ "," _

_ = Space*

__ = Space+

Space "a space" = [ \t\u00a0]
