// Calls compiled kernels for execute.js. Everything on standard input and output is a 64-bit word, or a blob: a word
// that counts bytes, then the bytes.
//
// A request is the kernel's number, the number of runs and the number of arguments, then two blobs an argument: its
// offset, sizes and strides (empty for a scalar), and its data. The reply is one blob for the seconds of each run,
// one for each memref argument and one for each result.
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

// MLIR's memref descriptor: two pointers, the offset, then `rank` sizes and `rank` strides.
typedef struct {
  char *allocated, *aligned;
  int64_t offset, extents[];
} Descriptor;

typedef struct {
  char *bytes;
  int64_t length;
} Blob;

typedef struct {
  void (*call)(void **arguments);
  void (*write_results)(void);
} Kernel;

static void write_blob(const void *bytes, int64_t length) {
  fwrite(&length, sizeof length, 1, stdout);
  fwrite(bytes, 1, length, stdout);
}

static void write_memref(const void *descriptor, int rank, int64_t width) {
  const Descriptor *memref = descriptor;
  int64_t count = 1;
  for (int dim = 0; dim < rank; dim++) count *= memref->extents[dim];
  int64_t length = count * width;
  fwrite(&length, sizeof length, 1, stdout);
  for (int64_t element = 0; element < count; element++) {
    int64_t cell = memref->offset, rest = element;
    for (int dim = rank - 1; dim >= 0; dim--) {
      cell += rest % memref->extents[dim] * memref->extents[rank + dim];
      rest /= memref->extents[dim];
    }
    fwrite(memref->aligned + cell * width, 1, width, stdout);
  }
}

// Defines `kernels`, an array of Kernel.
#include "kernels.h"

static void fail(const char *message) {
  fprintf(stderr, "driver: %s\n", message);
  exit(1);
}

static char *allocate(int64_t length) {
  char *bytes = aligned_alloc(64, (length / 64 + 1) * 64);
  if (!bytes) fail("out of memory");
  return bytes;
}

static int64_t read_word(void) {
  int64_t word;
  if (fread(&word, sizeof word, 1, stdin) != 1) fail("the request ends early");
  return word;
}

static Blob read_blob(void) {
  int64_t length = read_word();
  Blob blob = {allocate(length), length};
  if ((int64_t)fread(blob.bytes, 1, length, stdin) != length) fail("the request ends early");
  return blob;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static Descriptor *describe(char *data, Blob placement) {
  Descriptor *memref = (Descriptor *)allocate(sizeof(Descriptor) + placement.length);
  memref->allocated = memref->aligned = data;
  memcpy(&memref->offset, placement.bytes, placement.length);
  return memref;
}

static void serve(Kernel kernel) {
  int64_t runs = read_word(), count = read_word();
  Blob placements[count + 1], inputs[count + 1];
  char *data[count + 1];
  void *arguments[count + 1];
  for (int i = 0; i < count; i++) {
    placements[i] = read_blob();
    inputs[i] = read_blob();
    data[i] = allocate(inputs[i].length);
    arguments[i] = placements[i].length ? (void *)describe(data[i], placements[i]) : data[i];
  }
  double seconds[runs];
  for (int run = 0; run < runs; run++) {
    for (int i = 0; i < count; i++) memcpy(data[i], inputs[i].bytes, inputs[i].length);
    double start = now();
    kernel.call(arguments);
    seconds[run] = now() - start;
  }
  write_blob(seconds, sizeof seconds);
  for (int i = 0; i < count; i++)
    if (placements[i].length) write_blob(data[i], inputs[i].length);
  kernel.write_results();
  // What is then still allocated is the kernel's, for a leak checker to find.
  for (int i = 0; i < count; i++) {
    if (placements[i].length) free(arguments[i]);
    free(data[i]);
    free(inputs[i].bytes);
    free(placements[i].bytes);
  }
}

static void *serve_all(void *unused) {
  for (int64_t number; fread(&number, sizeof number, 1, stdin) == 1;) serve(kernels[number]);
  return unused;
}

// An alloca inside a loop is released only on return, so kernels run on a thread with a large stack.
int main(void) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)1 << 30);
  if (pthread_create(&thread, &attributes, serve_all, NULL)) fail("cannot start a thread");
  return pthread_join(thread, NULL);
}
