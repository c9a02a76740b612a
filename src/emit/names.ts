/** C identifiers for the source's names. */
import { isLibraryName } from "./library-names.js";

const words = (text: string): string[] => text.trim().split(/\s+/);

const KEYWORDS = new Set(
  words(`alignas alignof asm auto bool break case char const constexpr continue default defined do double else enum extern
    false float for goto if inline int long nullptr offsetof register restrict return short signed sizeof static
    static_assert struct switch thread_local true typedef typeof typeof_unqual union unreachable unsigned void volatile
    while NULL i386 linux unix sun main`),
);

/** What <stdint.h> and <stddef.h> may define, OpenMP's names, and those of our helpers. */
const TAKEN = /^(_|lw_|omp_|GOMP_|(U?INT\w*|SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MAX|MIN|C|WIDTH)$)|_t$/;

/** Whether something that is defined elsewhere can be declared under this name. */
export function canLinkTo(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.has(name) && !name.startsWith("lw_");
}

/** The name itself, if C leaves it free. */
export function spelledInC(name: string): string {
  const plain = name.replace(/\W/g, "_").replace(/^(?![A-Za-z])/, "v");
  const isTaken = KEYWORDS.has(plain) || isLibraryName(plain) || TAKEN.test(plain);
  return isTaken ? `${plain.replace(/^(?=lw_|omp_|GOMP_)/, "v")}_` : plain.replace(/^(lw|omp|GOMP)$/, "v$1");
}

/** No name hides another. One that has gone out of scope is free again, so that sibling loops can both count `i`. */
export class Names {
  private readonly live = new Set<string>();
  private readonly order: string[] = [];
  private readonly suffixes = new Map<string, number>();

  reserve(name: string): string {
    this.live.add(name);
    this.order.push(name);
    return name;
  }

  fresh(hint = "v"): string {
    const stem = spelledInC(hint);
    let name = stem;
    while (this.live.has(name)) {
      const suffix = (this.suffixes.get(stem) ?? 1) + 1;
      this.suffixes.set(stem, suffix);
      name = `${stem}_${suffix}`;
    }
    return this.reserve(name);
  }

  /** In the order of their declarations. */
  inScope(): readonly string[] {
    return this.order;
  }

  scoped<T>(write: () => T): T {
    const outer = this.order.length;
    const result = write();
    for (const name of this.order.splice(outer)) {
      this.live.delete(name);
      this.suffixes.delete(name);
    }
    return result;
  }
}
