/** Random programs of C. Each prints a line of hashes for each of its functions. */
import { Random } from "../generator/random.js";
import { Kernel } from "./kernels.js";

const PRELUDE = `#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define GLOBAL 88
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define HELPER static __attribute__((unused, noinline))
static unsigned long long state = 1, hash;
HELPER unsigned whole(void) { return (unsigned)((state = state * 6364136223846793005u + 1442695040888963407u) >> 40); }
HELPER double real(void) { return whole() / 16777216.0 * 1.7 - 0.4; }
HELPER int larger(int a, int b) { return a > b ? a : b; }
HELPER void note(unsigned long long value) { hash = (hash ^ hash >> 29 ^ value) * 0x9e3779b97f4a7c15u; }
HELPER void hash_int(const void *p, long bytes) { while (bytes-- > 0) note(((const unsigned char *)p)[bytes]); }
HELPER void note_real(double x) { unsigned long long bits = 1; if (x == x) memcpy(&bits, &x, 8); note(bits); }
HELPER void hash_f64(const void *p, long count) { while (count-- > 0) note_real(((const double *)p)[count]); }
HELPER void hash_f32(const void *p, long count) { while (count-- > 0) note_real(((const float *)p)[count]); }
`;

/** `n`, `m`, `p`, and what is odd about the arrays. */
const CALLS = [
  [37, 26, 41, 0],
  [18, 40, 13, 0],
  [0, 5, 7, 0],
  [6, 0, 1, 0],
  [1, 3, 0, 0],
  [17, 17, 17, 1],
  [19, 12, 16, 2],
  [16, 16, 16, 2],
  [12, 21, 9, 3],
];

export function randomC(seed, functions = 1) {
  const kernels = Array.from({ length: functions }, (_, at) => new Kernel(new Random(seed + at), `k${seed + at}`));
  const runs = kernels.map(({ name }) => {
    const calls = CALLS.map((args) => `run_${name}(${args.join(", ")}); printf(" %llx", hash & 0xffffff); hash = 0;`);
    return [`printf("${name}"); state = 1;`, ...calls, 'printf("\\n");'].join("\n");
  });
  return [PRELUDE, ...kernels.map(({ text }) => text), "int main(void)\n{", ...runs, "return 0;\n}\n"].join("\n");
}
