/**
 * The `main` of every version that is timed. It is run as `PROGRAM MODE FILE LIMIT SPAN`. The mode is `record`, which
 * writes the results to the file, `compare`, which holds them to it, or `time`. The function is called again and again,
 * on fresh data, for SPAN seconds; SIGALRM ends a call that takes LIMIT seconds. The last line printed is a `Reply`.
 */

export interface Reply {
  /** The median of the calls. */
  readonly seconds: number;
  readonly least: number;
  readonly threads: number;
  /** The time that the run took over the processor time that it got. Above 1, it had to wait for a processor. */
  readonly delay: number;
  /** Whether the first call changed any memory that outlives it. */
  readonly changes: boolean;
  /** How many results are infinite or NaN. */
  readonly notFinite: number;
  /** Where the results first differ from the file. */
  readonly difference?: Difference;
  /** Where they differ most. */
  readonly greatest?: Difference & {
    /** The distance, over the greatest finite magnitude that is expected of the output. Null if it is infinite. */
    readonly error: number | null;
  };
}

/** Outputs are numbered as the harness shows them. */
export interface Difference {
  readonly output: number;
  readonly element: number;
  readonly expected: string;
  readonly actual: string;
}

/** What the driver and a harness know of each other. A `type` is the width in bytes, negated for floats; 0 is `i1`. */
export const INTERFACE = `void *lw_map(int64_t bytes);
void lw_fill(void *data, int64_t count, int type, uint64_t seed);
void lw_see(int output, const void *data, int64_t count, int type);
void lw_prepare(void), lw_reset(void), lw_call(void), lw_see_memory(void), lw_see_results(void);
int lw_threads(void);`;

export const DRIVER = String.raw`#define _DEFAULT_SOURCE
#define _DARWIN_C_SOURCE
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

${INTERFACE}

enum { GUARD = 1 << 20, CHUNK = 1 << 16, MOST_CALLS = 1000 };
static enum { DIGEST, RECORD, COMPARE } mode;
static FILE *file;
static uint64_t digest;
static int64_t not_finite, seen;
static int last_output = -1;
static double scale;

typedef struct {
  int output;
  int64_t element;
  char expected[32], actual[32];
  double error;
} Difference;
// An error is 0 until a difference is found. That of this output is a distance, until the output has been seen whole.
static Difference first, greatest, of_output;

static void fail(const char *what) {
  perror(what);
  exit(1);
}

// An access that strays from the buffer's pages stops the program.
void *lw_map(int64_t bytes) {
  char *start = mmap(NULL, bytes + 2 * GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (start == MAP_FAILED || mprotect(start + GUARD, bytes, PROT_READ | PROT_WRITE)) fail("cannot allocate a buffer");
  return start + GUARD;
}

// Floats from 0.5 to 1.5 that use the whole mantissa, so that another order of additions shows; integers from 0 to 7.
void lw_fill(void *data, int64_t count, int type, uint64_t seed) {
  uint64_t state = seed * 0x9e3779b97f4a7c15u;
  for (int64_t i = 0; i < count; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    double real = 0.5 + (int64_t)(state >> 11) * 0x1p-53;
    if (type == -8) ((double *)data)[i] = real;
    else if (type == -4) ((float *)data)[i] = (float)real;
    else if (type == 8) ((int64_t *)data)[i] = state >> 61;
    else if (type == 4) ((int32_t *)data)[i] = state >> 61;
    else if (type == 2) ((int16_t *)data)[i] = state >> 61;
    else ((int8_t *)data)[i] = state >> (type ? 61 : 63);
  }
}

// Widened to 64 bits. Neither MLIR nor C says which NaN an operation gives, so all are one.
static uint64_t bits_at(const void *data, int64_t i, int type) {
  if (type == 8) return ((const int64_t *)data)[i];
  if (type == 4) return ((const int32_t *)data)[i];
  if (type == 2) return ((const int16_t *)data)[i];
  if (type >= 0) return ((const int8_t *)data)[i];
  union { double real; uint64_t bits; } value = {type == -8 ? ((const double *)data)[i] : ((const float *)data)[i]};
  uint64_t magnitude = value.bits << 1 >> 1, infinity = (uint64_t)0x7ff << 52;
  not_finite += mode != DIGEST && magnitude >= infinity;
  return magnitude > infinity ? (uint64_t)0xfff << 51 : value.bits;
}

static double value_of(uint64_t bits, int type) {
  union { uint64_t bits; double real; } value = {bits};
  return type < 0 ? value.real : (double)(int64_t)bits;
}

static void spell(char *text, uint64_t bits, int type) {
  if (type < 0) snprintf(text, 32, "%.*g", type == -8 ? 17 : 9, value_of(bits, type));
  else snprintf(text, 32, "%" PRId64, (int64_t)bits);
}

static void compare(int64_t element, uint64_t bits, const uint64_t *wanted, int type) {
  double expected = wanted ? value_of(*wanted, type) : NAN;
  if (isfinite(expected) && fabs(expected) > scale) scale = fabs(expected);
  if (wanted && bits == *wanted) return;
  // Zeros of either sign differ, though by nothing.
  double distance = fabs(value_of(bits, type) - expected);
  distance = isnan(distance) ? INFINITY : fmax(distance, 0x1p-1022);
  if (distance <= of_output.error) return;
  of_output = (Difference){last_output, element, "nothing", "", distance};
  if (wanted) spell(of_output.expected, *wanted, type);
  spell(of_output.actual, bits, type);
  if (!first.error) first = of_output;
}

static void end_output(void) {
  if (of_output.error && scale > 0) of_output.error = fmax(of_output.error / scale, 0x1p-1022);
  if (of_output.error > greatest.error) greatest = of_output;
  of_output.error = scale = seen = 0;
  last_output = -1;
}

void lw_see(int output, const void *data, int64_t count, int type) {
  static uint64_t expected[CHUNK];
  size_t width = type ? abs(type) : 1;
  if (output != last_output) end_output(), last_output = output;
  for (int64_t done = 0; done < count; done += CHUNK) {
    const char *chunk = (const char *)data + done * width;
    size_t length = count - done < CHUNK ? count - done : CHUNK;
    if (mode == RECORD && fwrite(chunk, width, length, file) != length) fail("cannot keep the results");
    size_t known = mode == COMPARE ? fread(expected, width, length, file) : 0;
    for (size_t i = 0; i < length; i++) {
      uint64_t bits = bits_at(chunk, i, type), wanted = i < known ? bits_at(expected, i, type) : 0;
      digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15u;
      if (mode == COMPARE) compare(seen + done + (int64_t)i, bits, i < known ? &wanted : NULL, type);
    }
  }
  seen += count;
}

static uint64_t digest_of_memory(void) {
  digest = 0;
  lw_see_memory();
  end_output();
  return digest;
}

static void print_difference(const char *name, Difference found) {
  if (!found.error) return;
  printf(", \"%s\": {\"output\": %d, \"element\": %" PRId64 ", \"expected\": \"%s\", \"actual\": \"%s\", \"error\": ", name,
         found.output, found.element, found.expected, found.actual);
  printf(isfinite(found.error) ? "%g}" : "null}", found.error);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double processor_time(void) { return (double)clock() / CLOCKS_PER_SEC; }

static double timed_call(double limit) {
  int64_t micro = (int64_t)(limit * 1e6) + 1;
  struct itimerval on = {{0, 0}, {micro / 1000000, micro % 1000000}}, off = {{0, 0}, {0, 0}};
  setitimer(ITIMER_REAL, &on, NULL);
  double start = now();
  lw_call();
  double seconds = now() - start;
  setitimer(ITIMER_REAL, &off, NULL);
  return seconds;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void *run(void *arguments) {
  char **argv = arguments;
  static double seconds[MOST_CALLS];
  double limit = atof(argv[3]), span = atof(argv[4]);
  int checks = strcmp(argv[1], "time") != 0, records = strcmp(argv[1], "record") == 0, changes = 0, calls = 0;
  int threads = lw_threads();
  lw_prepare();
  lw_reset();
  uint64_t before = checks ? digest_of_memory() : 0;
  double started = now(), worked = processor_time();
  seconds[calls++] = timed_call(limit);
  if (checks) {
    changes = digest_of_memory() != before;
    if (!(file = fopen(argv[2], records ? "wb" : "rb"))) fail("cannot open the results");
    mode = records ? RECORD : COMPARE;
    lw_see_memory();
    lw_see_results();
    end_output();
    if (fclose(file)) fail("cannot keep the results");
  }
  for (double end = now() + span - seconds[0]; calls < MOST_CALLS && now() < end; calls++) {
    lw_reset();
    seconds[calls] = timed_call(limit);
  }
  // Some systems count processor time in steps of 10 ms.
  double delay = (now() - started) / (processor_time() - worked + 0.01);
  qsort(seconds, calls, sizeof *seconds, ascending);
  printf("\n{\"seconds\": %.9f, \"least\": %.9f, \"threads\": %d, \"delay\": %.3f, \"changes\": %s, \"notFinite\": %" PRId64,
         seconds[(calls - 1) / 2], seconds[0], threads, delay, changes ? "true" : "false", not_finite);
  print_difference("difference", first);
  print_difference("greatest", greatest);
  puts("}");
  return NULL;
}

// A memref.alloca may be far larger than the usual stack.
int main(int argc, char **argv) {
  pthread_attr_t attributes;
  pthread_t thread;
  if (argc != 5) return 2;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)1 << 30);
  if (pthread_create(&thread, &attributes, run, argv) == 0) pthread_join(thread, NULL);
  else run(argv);
  return 0;
}
`;
