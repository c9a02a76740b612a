/** The modules that a file can use: its own, the language's, and those of which there is a summary. */
import { orUnfit, Unfit } from "../kernel/unfit.js";
import { moduleOf } from "./parse.js";
import { Scope, type Doubt, type Modules } from "./scope.js";
import type { Summary } from "./summaries.js";
import type { Unit } from "./syntax.js";

const constants = (list: string): string => `integer,parameter::${list.replace(/\s+/g, ",")}`;

/** Kinds are those of gcc and flang on targets of 64 bits. */
const BUILT_IN: Readonly<Record<string, readonly [string, string] | undefined>> = {
  iso_fortran_env: [
    "int8=1 int16=2 int32=4 int64=8 real32=4 real64=8 real128=16 input_unit output_unit error_unit iostat_end iostat_eor",
    "compiler_options compiler_version",
  ],
  iso_c_binding: [
    `c_signed_char=1 c_short=2 c_int=4 c_long_long=8 c_size_t=8 c_intptr_t=8 c_ptrdiff_t=8 c_int8_t=1 c_int16_t=2 c_int32_t=4
     c_int64_t=8 c_float=4 c_double=8 c_bool=1 c_char=1 c_long c_long_double c_float_complex c_double_complex`,
    "c_associated c_f_pointer c_f_procpointer c_funloc c_loc c_sizeof c_ptr c_funptr c_null_ptr c_null_funptr c_null_char",
  ],
  omp_lib: [
    "openmp_version",
    "omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_get_num_procs omp_get_wtime omp_get_wtick omp_in_parallel",
  ],
};

/** `advice` is for a module that is not found. */
export function modulesFor(
  units: readonly Unit[],
  summaryOf: (name: string) => Summary | undefined,
  advice: string,
): Modules {
  const known = new Map<string, Scope | Doubt>();

  function unitNamed(name: string): Unit | undefined {
    const own = units.find((unit) => unit.kind === "module" && unit.name.toLowerCase() === name);
    const [numbers, procedures = ""] = Object.hasOwn(BUILT_IN, name) ? (BUILT_IN[name] ?? []) : [];
    const summary = own
      ? undefined
      : (summaryOf(name) ?? (numbers && { specification: [constants(numbers)], procedures: procedures.split(" ") }));
    return own ?? (summary ? moduleOf(name, summary.specification, summary.procedures) : undefined);
  }

  function modules(name: string): Scope | Doubt {
    if (!known.has(name)) {
      const unit = orUnfit(() => unitNamed(name));
      const isRead = unit && !(unit instanceof Unfit);
      known.set(
        name,
        isRead ? new Scope(unit.declarations, modules, undefined, unit) : { why: "that has not been read", advice },
      );
    }
    return known.get(name) as Scope | Doubt;
  }

  return modules;
}
