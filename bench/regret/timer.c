// Times kernels for timing.js. Usage: timer LIBRARY pointers|descriptors THREADS ELEMENT LIMIT CELLS,CELLS,... KERNEL...
//
// It prints the seconds that one call of each kernel takes. If a call passes LIMIT seconds, it stops there, with status
// 0 and no line for that kernel. One thread is timed by its CPU time, which other programs disturb least.
#include <dlfcn.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xmmintrin.h>

enum { MOST_BUFFERS = 6, MOST_DIMENSIONS = 6, RUNS = 2 };

// A kernel that stays in the cache is called again and again for this long.
static const double SHORTEST_RUN = 1e-3;

// MLIR's memref descriptor. Shapes are static, so kernels read only the pointer.
typedef struct {
  void *allocated, *aligned;
  int64_t offset, extents[2 * MOST_DIMENSIONS];
} Descriptor;

typedef void Kernel(void *, void *, void *, void *, void *, void *);

static void fail(const char *message) {
  fprintf(stderr, "timer: %s\n", message);
  exit(1);
}

static void *filled(const char *element, int64_t cells) {
  int width = atoi(element + 1) / 8;
  void *data = aligned_alloc(64, (cells * width / 64 + 1) * 64);
  if (!data) fail("out of memory");
  if (element[0] == 'i') memset(data, 3, cells * width);
  else if (width == 4) for (int64_t i = 0; i < cells; i++) ((float *)data)[i] = 0.5f + (i & 63) / 256.0f;
  else for (int64_t i = 0; i < cells; i++) ((double *)data)[i] = 0.5 + (i & 63) / 256.0;
  return data;
}

static double now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static void give_up(int signal) { _exit(0); }

int main(int count, char **words) {
  void *library = dlopen(words[1], RTLD_NOW);
  if (!library) fail(dlerror());
  clockid_t clock = atoi(words[3]) > 1 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;
  double limit = atof(words[5]);
  // Repeated calls shrink products until they are subnormal, and those take a slow path that depends on the data.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  struct itimerspec deadline = {.it_value = {(time_t)limit, (long)((limit - (time_t)limit) * 1e9)}};

  static Descriptor buffers[MOST_BUFFERS];
  static void *args[MOST_BUFFERS];
  int next = 0;
  for (char *cells = strtok(words[6], ","); cells; cells = strtok(NULL, ",")) {
    if (next == MOST_BUFFERS) fail("too many buffers");
    buffers[next].aligned = filled(words[4], atoll(cells));
    args[next] = strcmp(words[2], "pointers") == 0 ? buffers[next].aligned : &buffers[next];
    next++;
  }

  timer_t timer;
  signal(SIGALRM, give_up);
  if (timer_create(clock, NULL, &timer)) fail("cannot make a timer");
  for (int word = 7; word < count; word++) {
    Kernel *kernel = (Kernel *)dlsym(library, words[word]);
    if (!kernel) fail(dlerror());
    double least = limit;
    for (int run = 0; run < RUNS; run++) {
      timer_settime(timer, 0, &deadline, NULL);
      double start = now(clock), seconds;
      int calls = 0;
      for (int batch = 1; calls == 0 || seconds < SHORTEST_RUN; calls += batch, batch = calls) {
        for (int call = 0; call < batch; call++) kernel(args[0], args[1], args[2], args[3], args[4], args[5]);
        seconds = now(clock) - start;
      }
      if (seconds / calls < least) least = seconds / calls;
    }
    printf("%.12f\n", least);
    fflush(stdout);
  }
}
