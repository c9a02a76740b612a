/** C identifiers for the source's names. */

const words = (text: string): string[] => text.trim().split(/\s+/);

const KEYWORDS = new Set(
  words(`alignas alignof asm auto bool break case char const constexpr continue default defined do double else enum extern
    false float for goto if inline int long nullptr offsetof register restrict return short signed sizeof static
    static_assert struct switch thread_local true typedef typeof typeof_unqual union unreachable unsigned void volatile
    while NULL i386 linux unix sun main`),
);

const MATH =
  words(`acos acosh asin asinh atan atan2 atanh cabs carg cbrt ceil cexp cimag clog conj copysign cos cosh cpow
  creal csqrt drem erf erfc exp exp10 exp2 expm1 fabs fdim finite floor fma fmax fmin fmod frexp gamma hypot ilogb isinf
  isnan j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf nan nearbyint nextafter pow
  remainder remquo rint round roundeven scalb scalbn signbit significand sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 yn`);

/** Compilers know what these do, and call some of them unasked. */
const LIBRARY = new Set([
  ...MATH.flatMap((name) => [name, `${name}f`, `${name}l`]),
  ...words(`abort abs aligned_alloc alloca bcmp bcopy bzero calloc dprintf execl execv exit ffs fork fprintf fputc fputs
    free fscanf fwrite index isalnum isalpha isdigit islower isspace isupper labs llabs malloc memchr memcmp memcpy
    memmove mempcpy memset posix_memalign printf putc putchar puts realloc rindex scanf snprintf sprintf sscanf stpcpy
    strcat strchr strcmp strcpy strdup strlen strncat strncmp strncpy strrchr strstr tolower toupper vfork`),
]);

/** What <stdint.h> and <stddef.h> may define, OpenMP's names, and those of our helpers. */
const TAKEN = /^(_|lw_|omp_|GOMP_|(U?INT\w*|SIZE|PTRDIFF|SIG_ATOMIC|WCHAR|WINT)_(MAX|MIN|C|WIDTH)$)|_t$/;

/** Whether something that is defined elsewhere can be declared under this name. */
export function canLinkTo(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name) && !KEYWORDS.has(name) && !name.startsWith("lw_");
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
    const plain = hint.replace(/\W/g, "_").replace(/^(?![A-Za-z])/, "v");
    const isTaken = KEYWORDS.has(plain) || LIBRARY.has(plain) || TAKEN.test(plain);
    const stem = isTaken ? `${plain.replace(/^(?=lw_|omp_|GOMP_)/, "v")}_` : plain.replace(/^(lw|omp|GOMP)$/, "v$1");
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
