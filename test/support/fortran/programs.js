/** Random programs of Fortran. Each prints a line of hashes for each of its subroutines. */
import { Random } from "../generator/random.js";
import { Kernel } from "./kernels.js";
import { moduleOf } from "./procedures.js";

/** Compilers give `max` either zero, and a NaN any bits. */
const SUPPORT = `module support
implicit none
integer, parameter :: dp = kind(1d0)
integer(8) :: seed = 1, hash = 1
interface fill
module procedure fill4, fill8, filli
end interface
interface mix
module procedure mix4, mix8, mixi
end interface
contains
impure elemental subroutine fill8(x)
real(8), intent(out) :: x
seed = mod(seed * 48271, 2147483647_8)
x = seed / 2147483647d0 * 1.7d0 - 0.4d0
end subroutine
impure elemental subroutine fill4(x)
real, intent(out) :: x
real(8) :: wide
call fill8(wide)
x = real(wide)
end subroutine
impure elemental subroutine filli(x)
integer, intent(out) :: x
real(8) :: wide
call fill8(wide)
x = int(20 * wide)
end subroutine
impure elemental subroutine mix8(x)
real(8), intent(in) :: x
if (.not. abs(x) < 1d6) seed = 0
if (abs(x) > 0) hash = mod(hash * 1000003 + mod(transfer(x, 0_8), 1099511627689_8), 4398046511093_8)
hash = hash + 1
end subroutine
impure elemental subroutine mix4(x)
real, intent(in) :: x
call mix8(dble(x))
end subroutine
impure elemental subroutine mixi(x)
integer, intent(in) :: x
call mix8(x / 4096d0)
end subroutine
subroutine report()
if (seed == 0) hash = 0
write (*, '(1x, z6.6)', advance='no') iand(hash, 16777215_8)
seed = 1; hash = 1
end subroutine
end module`.split("\n");

/** `n`, `m` and a shift. */
const CALLS = [
  [37, 26, 5],
  [18, 41, -7],
  [3, 5, 0],
  [16, 16, 1],
  [9, 3, 44],
  [21, 19, 2],
  [10, 12, 3],
];

/** In fixed form, a statement may be cut anywhere. */
function laidOut(line, isFixed) {
  const [, label, text] = /^(\d*) ?(.*)/.exec(line);
  const parts = text.match(isFixed ? /.{1,66}/g : /.{1,100}/g);
  return isFixed ? `${label.padEnd(6)}${parts.join("\n     &")}` : `${label} ${parts.join("&\n&")}`;
}

/** The hash of a call whose results are huge or no numbers is 0: such values have no defined conversion or order. */
export function randomFortran(seed, count = 1, isFixed = false) {
  const kernels = Array.from({ length: count }, (_, at) => new Kernel(new Random(seed + at), `k${seed + at}`));
  const runs = kernels.flatMap(({ name }) => [
    `write (*, '(a)', advance='no') '${name}'`,
    ...CALLS.flatMap((args) => [`call ${name}(${args.join(", ")})`, "call report()"]),
    "write (*, *)",
  ]);
  const main = [
    "program main",
    "use support",
    ...kernels.map(({ name }) => `use ${name}_module, only: ${name}`),
    ...runs,
    "end",
  ];
  return `${[...SUPPORT, ...kernels.flatMap(moduleOf), ...main].map((line) => laidOut(line, isFixed)).join("\n")}\n`;
}
