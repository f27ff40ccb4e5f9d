// Plays events from standard input on several threads at once. A line is "THREAD WORD LABEL SPACE
// POINTER BYTES". Only memory events wait for their turn, so that the peak is that of the input's
// order.
#include "base/kokkos.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { THREADS = 4, MOST_EVENTS = 1 << 15 };

typedef struct {
  char word[16], label[16];
  ks_space_handle space;
  size_t thread, pointer, bytes;
} event;

static event events[MOST_EVENTS];
static size_t event_count, turn;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t turn_has_passed = PTHREAD_COND_INITIALIZER;

static bool is(const event *e, const char *word) { return strcmp(e->word, word) == 0; }
static bool is_memory(const event *e) { return is(e, "alloc") || is(e, "free"); }

static void play_in_turn(const event *e, size_t own_turn) {
  pthread_mutex_lock(&lock);
  while (turn != own_turn) pthread_cond_wait(&turn_has_passed, &lock);
  (is(e, "alloc") ? kokkosp_allocate_data : kokkosp_deallocate_data)(e->space, e->label,
                                                                     (void *)e->pointer, e->bytes);
  turn++;
  pthread_cond_broadcast(&turn_has_passed);
  pthread_mutex_unlock(&lock);
}

static void play(const event *e, uint64_t *kernel) {
  if (is(e, "region")) kokkosp_push_profile_region(e->label);
  if (is(e, "/region")) kokkosp_pop_profile_region();
  if (is(e, "for")) kokkosp_begin_parallel_for(e->label, 1, kernel);
  if (is(e, "/for")) kokkosp_end_parallel_for(*kernel);
  if (is(e, "reduce")) kokkosp_begin_parallel_reduce(e->label, 1, kernel);
  if (is(e, "/reduce")) kokkosp_end_parallel_reduce(*kernel);
  if (is(e, "copy"))
    kokkosp_begin_deep_copy(e->space, e->label, NULL, e->space, e->label, NULL, e->bytes);
  if (is(e, "/copy")) kokkosp_end_deep_copy();
  if (is(e, "mark")) kokkosp_profile_event(e->label);
}

static void *play_thread(void *number) {
  uint64_t kernel = 0;
  size_t turns = 0;
  for (const event *e = events; e < events + event_count; e++) {
    if (e->thread == (size_t)number) is_memory(e) ? play_in_turn(e, turns) : play(e, &kernel);
    turns += is_memory(e);
  }
  return NULL;
}

int main(void) {
  for (event *e = events;
       event_count < MOST_EVENTS && scanf("%zu %15s %15s %63s %zu %zu", &e->thread, e->word,
                                          e->label, e->space.name, &e->pointer, &e->bytes) == 6;
       e++)
    event_count++;
  if (!feof(stdin)) return 2;
  kokkosp_init_library(0, 20240906, 0, NULL);
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    if (pthread_create(&threads[i], NULL, play_thread, (void *)i) != 0) return 2;
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  kokkosp_finalize_library();
  return 0;
}
