/** Names for C and OpenScop, of which no two are alike. */

/** With the macros and the functions that are written. */
const RESERVED =
  "auto break case char const continue default do double else enum extern float for goto if inline int long register return short signed sizeof static struct switch typedef union unsigned void volatile while floord min max sqrt exp log pow fabs tanh sqrtf expf logf powf fabsf tanhf";

export class Identifiers {
  private readonly taken: Set<string>;

  constructor(taken: Iterable<string> = []) {
    this.taken = new Set([...RESERVED.split(" "), ...taken]);
  }

  /** The same names, for a scope inside this one. */
  inner(): Identifiers {
    return new Identifiers(this.taken);
  }

  fresh(hint = "v"): string {
    const stem = hint.replace(/\W+/g, "_").replace(/^(?=\d|$)/, "v");
    let name = stem;
    for (let number = 2; this.taken.has(name); number++) name = `${stem}_${number}`;
    this.taken.add(name);
    return name;
  }
}
