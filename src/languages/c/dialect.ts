/** What a compiler and its flags make of C. */

export interface Dialect {
  readonly longBits: number;
  readonly pointerBits: number;
  readonly isCharSigned: boolean;
  /** Signed arithmetic wraps. */
  readonly wraps: boolean;
  readonly hasShortEnums: boolean;
  /** The names of the C library mean what the standard says. */
  readonly hasLibrary: boolean;
  readonly setsErrno: boolean;
  /** Another library may replace a function that the file defines and exports. */
  readonly isInterposable: boolean;
  /** OpenMP and OpenACC directives have a meaning, or may have when the output is compiled. */
  readonly obeysDirectives: boolean;
  /** Why no loop can be changed, if so. */
  readonly obstacle?: string;
  /** All that the compiler predefines. */
  readonly macros: ReadonlyMap<string, string>;
}

/** Under these flags, the order of operations can be seen, or constants have other types. */
const STRICT =
  /^-f(trapv|rounding-math|signaling-nans|single-precision-constant|non-call-exceptions|sso-struct=.*|fp-model=strict|fp-exception-behavior=(strict|maytrap)|fp-eval-method=.*)$/;

/** `definitions` is the output of `-dM -E`. With `isFinal`, the output will be compiled under these very flags. */
export function dialectOf(definitions: string, flags: readonly string[], isFinal: boolean): Dialect {
  const macros = new Map(
    [...definitions.matchAll(/^#define (\w+) ?(.*)/gm)].map(([, name, text]) => [name, text.trim()]),
  );
  const isOn = (name: string): boolean | undefined => {
    const last = flags.findLast((flag) => flag === `-f${name}` || flag === `-fno-${name}`);
    return last === undefined ? undefined : last === `-f${name}`;
  };
  const strict = flags.find((flag) => STRICT.test(flag) && isOn(flag.slice(2)));
  const bits = (name: string): number => 8 * Number(macros.get(`__SIZEOF_${name}__`));
  const obstacle = strict
    ? `the file is compiled with ${strict}`
    : !macros.has("__GNUC__") || bits("INT") !== 32 || bits("DOUBLE") !== 64
      ? "the compiler is not like gcc or clang, with an int of 32 bits and a double of 64"
      : !["0", "16", undefined].includes(macros.get("__FLT_EVAL_METHOD__"))
        ? "the compiler keeps floats in excess precision"
        : undefined;
  return {
    longBits: bits("LONG"),
    pointerBits: bits("POINTER"),
    isCharSigned: !macros.has("__CHAR_UNSIGNED__"),
    wraps: isOn("wrapv") === true || isOn("strict-overflow") === false,
    hasShortEnums: isOn("short-enums") ?? macros.get("__ARM_SIZEOF_MINIMAL_ENUM") === "1",
    hasLibrary: macros.get("__STDC_HOSTED__") !== "0" && !flags.some((flag) => flag.startsWith("-fno-builtin")),
    setsErrno: !macros.has("__NO_MATH_ERRNO__"),
    isInterposable: macros.has("__PIC__") && !macros.has("__PIE__") && isOn("semantic-interposition") !== false,
    obeysDirectives: !isFinal || flags.some((flag) => /^-f(openmp|openacc)/.test(flag)),
    obstacle,
    macros,
  };
}
