// What driver.c needs of a kernel. harness.js writes the definitions.
#include <stdint.h>

typedef struct {
  // The width in bytes, negated for floats.
  int type;
  int64_t length;
  // So many elements, this far apart, are made heavy, so that solvers stay finite.
  int64_t diagonal, diagonal_step;
  void *data;
} Buffer;

extern Buffer buffers[];
extern const int buffer_count;
void call(void);
