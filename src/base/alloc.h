// Heap memory for everything off the hot path. These calls never return NULL: when memory runs out
// they leave the innermost ks_guarded call, so a failed report costs the report and not the job.
#pragma once

#include "base/compiler.h"

#include <pthread.h>
#include <stdlib.h>

// Above zero while this thread works for kscope, whose allocations and threads are not the
// program's.
extern KS_FAST_THREAD_LOCAL int ks_own_work;

// Runs work in the C locale and keeps errno. False if it ran out of memory.
bool ks_guarded(void (*work)(void *), void *argument);
// The same with a lock held, which is released even then.
bool ks_guarded_in_turn(pthread_mutex_t *lock, void (*work)(void *), void *argument);
_Noreturn void ks_out_of_memory(void);

void *ks_zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *ks_grown(void *items, size_t *room, size_t needed, size_t size)
    __attribute__((returns_nonnull));

#define KS_ARRAY(type)                                                                             \
  struct {                                                                                         \
    type *at;                                                                                      \
    size_t count, room;                                                                            \
  }

#define KS_APPEND(array, ...)                                                                      \
  do {                                                                                             \
    (array).at = ks_grown((array).at, &(array).room, (array).count + 1, sizeof *(array).at);       \
    (array).at[(array).count] = (__VA_ARGS__);                                                     \
    (array).count++;                                                                               \
  } while (0)

// `place` points to the item's position plus one, as a map holds it, which is zero if it is new.
#define KS_APPEND_ONCE(array, place, ...)                                                          \
  do {                                                                                             \
    if (*(place)) break;                                                                           \
    KS_APPEND(array, __VA_ARGS__);                                                                 \
    *(place) = (array).count;                                                                      \
  } while (0)

#define KS_EACH(item, array)                                                                       \
  for (__typeof__(&*(array).at) item = (array).at; item && item < (array).at + (array).count;      \
       item++)

#define KS_SORT(array, compare)                                                                    \
  ((array).count ? qsort((array).at, (array).count, sizeof *(array).at, compare) : (void)0)

typedef KS_ARRAY(const char *) ks_strings;

// For sort functions: the larger value first.
static inline int ks_descending(double a, double b) { return (a < b) - (a > b); }

static inline int ks_doubles_ascending(const void *a, const void *b) {
  return ks_descending(*(const double *)b, *(const double *)a);
}
