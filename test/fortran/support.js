/** Fortran that needs no compiler. */
import { explain, optimize } from "#dist/index.js";

/** `{mlir, reasons}`: what is read, before any pass. */
export function readFortran(text, fileName = "k.f90", compiler = undefined) {
  const options = { language: "fortran", fileName, compiler, passes: "" };
  const { output: mlir, diagnostics } = optimize(text, { ...options, emit: "mlir" });
  const reasons = [
    ...explain(text, options).raising.map(({ reason }) => reason),
    ...diagnostics.map(({ message }) => message),
  ];
  return { mlir, reasons: reasons.join("\n") };
}

/** The lines of the procedure that is written, without their indentation. */
export function writtenFor(text, passes = "affine-loop-optimize{tile=0 jam=0 vectorize=0}") {
  const { output } = optimize(text, { language: "fortran", passes });
  return (/subroutine lw_[^]*end subroutine lw_/.exec(output)?.[0] ?? "").replace(/^ +/gm, "");
}

export const inSubroutine = (body, declarations = "", before = "") =>
  `${before}\nsubroutine f(n, m, a, b, c, x)\n${declarations}\nreal(8) a(n, m), b(n, m), c(n, m), x\n${body}\nend\n`;

export const overRows = (statement) => `do i = 1, n\ndo j = 1, m\n${statement}\nend do\nend do`;
