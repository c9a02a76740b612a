/**
 * The `main` of every version that is timed. It is run as `PROGRAM MODE FILE LIMIT SPAN`. The mode is `record`, which
 * writes the results to the file, `compare`, which holds them to it, or `time`. The function is called again and again,
 * on fresh data, for SPAN seconds; SIGALRM ends a call that takes LIMIT seconds. The last line printed is a `Reply`.
 */

export interface Reply {
  /** The median of the calls. */
  readonly seconds: number;
  readonly threads: number;
  /** The time that the run took over the processor time that it got. Above 1, it had to wait for a processor. */
  readonly delay: number;
  /** Whether the first call changed any memory that outlives it. */
  readonly changes: boolean;
  /** How many results are infinite or NaN. */
  readonly notFinite: number;
  /** Where the results first differ from the file. Outputs are numbered as the harness shows them. */
  readonly difference?: {
    readonly output: number;
    readonly element: number;
    readonly expected: string;
    readonly actual: string;
  };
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
static char difference[256];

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

static const char *spell(char *text, uint64_t bits, int type) {
  union { uint64_t bits; double real; } value = {bits};
  if (type < 0) snprintf(text, 32, "%.*g", type == -8 ? 17 : 9, value.real);
  else snprintf(text, 32, "%" PRId64, (int64_t)bits);
  return text;
}

void lw_see(int output, const void *data, int64_t count, int type) {
  static uint64_t expected[CHUNK];
  size_t width = type ? abs(type) : 1;
  if (output != last_output) last_output = output, seen = 0;
  for (int64_t done = 0; done < count && !*difference; done += CHUNK) {
    const char *chunk = (const char *)data + done * width;
    size_t length = count - done < CHUNK ? count - done : CHUNK;
    if (mode == RECORD && fwrite(chunk, width, length, file) != length) fail("cannot keep the results");
    size_t known = mode == COMPARE ? fread(expected, width, length, file) : 0;
    for (size_t i = 0; i < length && !*difference; i++) {
      uint64_t bits = bits_at(chunk, i, type), wanted = i < known ? bits_at(expected, i, type) : bits;
      digest = (digest ^ digest >> 29 ^ bits) * 0x9e3779b97f4a7c15u;
      if (mode != COMPARE || (i < known && bits == wanted)) continue;
      char before[32], after[32];
      snprintf(difference, sizeof difference,
               ", \"difference\": {\"output\": %d, \"element\": %" PRId64 ", \"expected\": \"%s\", \"actual\": \"%s\"}",
               output, seen + done + (int64_t)i, i < known ? spell(before, wanted, type) : "nothing", spell(after, bits, type));
    }
  }
  seen += count;
}

static uint64_t digest_of_memory(void) {
  digest = 0;
  lw_see_memory();
  last_output = -1;
  return digest;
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
    if (fclose(file)) fail("cannot keep the results");
  }
  for (double end = now() + span - seconds[0]; calls < MOST_CALLS && now() < end; calls++) {
    lw_reset();
    seconds[calls] = timed_call(limit);
  }
  // Some systems count processor time in steps of 10 ms.
  double delay = (now() - started) / (processor_time() - worked + 0.01);
  qsort(seconds, calls, sizeof *seconds, ascending);
  printf("\n{\"seconds\": %.9f, \"threads\": %d, \"delay\": %.3f, \"changes\": %s, \"notFinite\": %" PRId64 "%s}\n",
         seconds[(calls - 1) / 2], threads, delay, changes ? "true" : "false", not_finite, difference);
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
