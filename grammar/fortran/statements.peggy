// Executable statements. Of a construct, each line is a statement of its own.

Assignment = target:Path "=" !">" value:Expression { return { kind: "assign", target, value, text: text() }; }

OtherAssignment = Name (Parentheses / "%" Name / "[" [^\]]* "]")* "=" Rest { return { kind: "other", what: "an assignment that is not understood", text: text() }; }

Construct
  = "if"i "(" test:Condition ")then"i !. { return { kind: "open", keyword: "if", test }; }
  / "elseif"i "(" test:Condition ")then"i Name? { return { kind: "next", test }; }
  / "elsewhere"i test:("(" @Condition ")")? Name? { return { kind: "next", test: test ?? undefined }; }
  / ("else"i Name? / "casedefault"i Name? / ("class"i / "rank"i) "default"i Name?) !. { return { kind: "next" }; }
  / ("case"i / "typeis"i / "classis"i / "rank"i) Parentheses Name? !. { return { kind: "next" }; }
  / "do"i terminator:Label? ","? control:Control !. { return { kind: "open", terminator: terminator ?? undefined, ...control }; }
  / "where"i "(" test:Condition ")" !. { return { kind: "open", keyword: "where", test }; }
  / "forall"i header:Header !. { return { kind: "open", keyword: "forall", ...header }; }
  / "select"i ("case"i Parentheses) !. { return { kind: "open", keyword: "select" }; }
  / "select"i ("type"i / "rank"i) "(" name:Name ([^()]+ / Parentheses)* ")" !. { return { kind: "open", keyword: "select", associations: [{ name }] }; }
  / "associate"i "(" associations:Association|1.., ","| ")" !. { return { kind: "open", keyword: "associate", associations }; }
  / "block"i !. { return { kind: "open", keyword: "block" }; }
  / keyword:("critical"i / "changeteam"i) Parentheses? !. { return { kind: "open", keyword: keyword.toLowerCase().replace("change", "") }; }
  / "end"i !"file"i rest:$(Name? Parentheses? Name?) !. { return { kind: "end", rest: rest.toLowerCase() }; }
  / "contains"i !. { return { kind: "contains" }; }

Control
  = variable:Path "=" from:Condition "," to:Condition step:("," @Condition)? { return { keyword: "do", variable, from, to, step: step ?? undefined }; }
  / "concurrent"i header:Header !. { return { keyword: "concurrent", ...header }; }
  / "concurrent"i Rest { return { keyword: "while", why: "it has locality specifiers" }; }
  / ("while"i Parentheses)? { return { keyword: "while", why: "it is not a counted loop" }; }

Header
  = "(" indices:Index|1.., ","| test:("," @Condition)? ")" { return { indices, test: test ?? undefined }; }
  / Parentheses { return { indices: [], test: { kind: "other", what: "a header with a type" } }; }

Index = name:Name "=" from:Expression ":" to:Expression step:(":" @Expression)? { return { name, from, to, step: step ?? undefined }; }

Association = name:Name "=>" selector:Condition { return { name, selector }; }

// An expression before a comma or a closing parenthesis, be it one that is not understood.
Condition = @Expression &("," / ")" / !.) / ([^(),]+ / Parentheses)+ { return { kind: "other", what: `the expression ${text()}` }; }

Action
  = @Assignment !.
  / OtherAssignment
  / "if"i "(" test:Condition ")" action:Action { return { kind: "guarded", keyword: "if", test, action }; }
  / "if"i Parentheses labels:Label|3, ","| { return { kind: "other", what: "an arithmetic if", labels, text: text() }; }
  / "where"i "(" test:Condition ")" action:Action { return { kind: "guarded", keyword: "where", test, action }; }
  / "forall"i header:Header action:Action { return { kind: "guarded", keyword: "forall", ...header, action }; }
  / "continue"i !. { return { kind: "nothing" }; }
  / keyword:("cycle"i / "exit"i) target:Name? !. { return { kind: "jump", keyword: keyword.toLowerCase(), target: target?.toLowerCase() }; }
  / "goto"i label:Label !. { return { kind: "jump", keyword: "goto", labels: [label] }; }
  / "return"i !. { return { kind: "jump", keyword: "return" }; }
  / keyword:("allocate"i / "deallocate"i) "(" items:Argument|1.., ","| ")" !. { return { kind: keyword.toLowerCase(), items, text: text() }; }
  / "call"i name:Name Rest { return { kind: "other", what: `a call of ${name}`, labels: [...text().matchAll(/[(,][*&](\d+)/g)].map(([, label]) => Number(label)), text: text() }; }
  / ("goto"i / "assign"i) Rest { return { kind: "other", what: "a computed or assigned jump", labels: text().match(/\d+/g)?.map(Number), jumpsAnywhere: true, text: text() }; }
  / keyword:Verb Rest { return { kind: "other", what: `a ${keyword.toLowerCase()} statement`, labels: [...text().matchAll(/(?:err|end|eor)=(\d+)/gi)].map(([, label]) => Number(label)), text: text() }; }

Verb
  = "print"i / "read"i / "write"i / "open"i / "close"i / "inquire"i / "rewind"i / "backspace"i / "endfile"i / "flush"i / "wait"i
  / "stop"i / "errorstop"i / "pause"i / "return"i / "nullify"i / "allocate"i / "deallocate"i / "format"i
  / "sync"i / "lock"i / "unlock"i / "event"i / "formteam"i / "failimage"i
