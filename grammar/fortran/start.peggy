// One statement of Fortran, as src/languages/fortran/scan.ts gives it: with no blank, and with empty strings. So a
// keyword runs into the name after it, and an assignment is tried first: `do10i=1.5` is one, and `do10i=1,5` is not.

StartStatement
  = @Assignment !.
  / name:(@Name ":" !":")? statement:(Construct / OtherAssignment / Specification / Action) !. { return { ...statement, name: name ?? statement.name }; }

// Where a program unit or a procedure can start.
StartHead
  = "program"i name:Name !. { return { kind: "program", name }; }
  / "blockdata"i Name? !. { return { kind: "data" }; }
  / "submodule"i "(" [^)]* ")" name:Name !. { return { kind: "submodule", name }; }
  / prefixes:Prefix* kind:("subroutine"i / "function"i) name:Name dummies:Dummies? suffixes:Suffix* !.
    &{ return dummies || kind.toLowerCase() === "subroutine"; }
    { return { kind: kind.toLowerCase(), name, dummies: dummies ?? [], type: prefixes.find((each) => each.base), prefixes: prefixes.filter((each) => !each.base), result: suffixes.find(Boolean) }; }
  / "moduleprocedure"i name:Name !. { return { kind: "separate", name }; }

Prefix = word:("pure"i / "impure"i / "elemental"i / "recursive"i / "non_recursive"i / "module"i / "simple"i) { return word.toLowerCase(); } / Type

Dummies = "(" names:(Name / "*")|.., ","| ")" { return names; }

Suffix = "result"i "(" @Name ")" / "bind"i Parentheses { return undefined; }

Name = $([a-z]i [a-z0-9_$]i*)

Label = digits:$[0-9]+ { return Number(digits); }

Parentheses = "(" ([^()]+ / Parentheses)* ")"

Rest = $.*
