// Times one kernel for bench/run.js. It is run as `PROGRAM SECONDS MOST_CALLS`, and prints one line of JSON. Buffers are
// filled and hashed here, since they may take hundreds of megabytes.
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "driver.h"

enum { SAMPLES = 2048 };

#define FOR_EACH(type) for (type *cell = buffer->data, *end = cell + buffer->length; cell < end; cell++, count++)

static uint32_t mixed(uint32_t x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

// Floats from 0.5 to 1.5 that use the whole mantissa, or integers from 0 to 7.
static void fill(const Buffer *buffer, uint32_t seed) {
  uint32_t count = seed * 0x9e3779b9u;
  if (buffer->type == -8) FOR_EACH(double) *cell = 0.5 + (int32_t)(mixed(count) >> 9) * (1 / 8388609.0);
  if (buffer->type == -4) FOR_EACH(float) *cell = 0.5f + (int32_t)(mixed(count) >> 8) * 0x1p-24f;
  if (buffer->type == 8) FOR_EACH(int64_t) *cell = mixed(count) & 7;
  if (buffer->type == 4) FOR_EACH(int32_t) *cell = mixed(count) & 7;
  if (buffer->type == 2) FOR_EACH(int16_t) *cell = mixed(count) & 7;
  if (buffer->type == 1) FOR_EACH(int8_t) *cell = mixed(count) & 7;
  for (int64_t i = 0; i < buffer->diagonal; i++) {
    if (buffer->type == -8) ((double *)buffer->data)[i * buffer->diagonal_step] += 2 * buffer->diagonal;
    if (buffer->type == -4) ((float *)buffer->data)[i * buffer->diagonal_step] += 2 * buffer->diagonal;
  }
}

static uint64_t term(uint64_t bits, uint64_t position) {
  uint64_t x = (bits ^ bits >> 32) * (2 * position + 0x9e3779b97f4a7c15u) + position;
  return x ^ x >> 29;
}

// All NaNs count as one value. `finite` is cleared by an infinity or a NaN.
static uint64_t digest(const Buffer *buffer, int *finite) {
  uint64_t sum = 0, count = 0, special = 0;
  if (buffer->type == -8) FOR_EACH(uint64_t) {
    sum += term(*cell << 1 > 0x7ffull << 53 ? -1 : *cell, count);
    special += *cell << 1 >= 0x7ffull << 53;
  }
  if (buffer->type == -4) FOR_EACH(uint32_t) {
    sum += term(*cell << 1 > 0xffu << 24 ? -1 : *cell, count);
    special += *cell << 1 >= 0xffu << 24;
  }
  // Buffers are padded with zeros to whole words.
  for (uint64_t *word = buffer->data; (int64_t)count * 8 < buffer->length * buffer->type; count++) sum += term(word[count], count);
  if (special) *finite = 0;
  return sum;
}

static double value_at(const Buffer *buffer, int64_t i) {
  switch (buffer->type) {
    case -8: return ((double *)buffer->data)[i];
    case -4: return ((float *)buffer->data)[i];
    case 8: return ((int64_t *)buffer->data)[i];
    case 4: return ((int32_t *)buffer->data)[i];
    case 2: return ((int16_t *)buffer->data)[i];
    default: return ((int8_t *)buffer->data)[i];
  }
}

static void print_samples(const Buffer *buffer) {
  for (int64_t i = 0; i < SAMPLES && i < buffer->length; i++) {
    double value = value_at(buffer, buffer->length <= SAMPLES ? i : mixed(i) % buffer->length);
    printf(i ? "," : "");
    printf(isfinite(value) ? "%.17g" : "null", value);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double timed_call(void) {
  double start = now();
  call();
  return now() - start;
}

static void *run(void *arguments) {
  char **argv = arguments;
  uint64_t filled[buffer_count], first = 0, last = 0;
  int changes[buffer_count], finite = 1, calls = 1;
  for (int i = 0; i < buffer_count; i++) {
    int64_t bytes = (buffers[i].length * abs(buffers[i].type) / 64 + 1) * 64;
    if (!(buffers[i].data = aligned_alloc(64, bytes))) abort();
    memset((char *)buffers[i].data + bytes - 64, 0, 64);
    fill(&buffers[i], i + 1);
    filled[i] = digest(&buffers[i], &finite);
  }
  double least = timed_call(), end = now() - least + atof(argv[1]);
  printf("{\"samples\": [");
  for (int i = 0; i < buffer_count; i++) {
    uint64_t own = digest(&buffers[i], &finite);
    if ((changes[i] = own != filled[i])) first = first * 31 + own + i;
    printf(i ? ",[" : "[");
    print_samples(&buffers[i]);
    printf("]");
  }
  // The first call may have had to start threads, and to map pages that later ones use again.
  for (; calls < atoi(argv[2]) && (now() + least < end || (calls == 1 && least < atof(argv[1]))); calls++) {
    for (int i = 0; i < buffer_count; i++)
      if (changes[i]) fill(&buffers[i], i + 1);
    least = fmin(least, timed_call());
  }
  // A race may show in one call only.
  for (int i = 0; i < buffer_count && calls > 1; i++)
    if (changes[i]) last = last * 31 + digest(&buffers[i], &finite) + i;
  printf("], \"seconds\": %.9f, \"finite\": %s, \"digests\": [\"%" PRIx64 "\", \"%" PRIx64 "\"]}\n", least,
         finite ? "true" : "false", first, calls > 1 ? last : first);
  return NULL;
}

// An alloca inside a loop is released only on return, so the kernel runs on a thread with a large stack.
int main(int argc, char **argv) {
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, (size_t)1 << 30);
  if (argc != 3 || pthread_create(&thread, &attributes, run, argv)) return 2;
  return pthread_join(thread, NULL);
}
