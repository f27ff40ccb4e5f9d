#include "record/transient.h"

#include "record/state.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct ks_transient {
  struct ks_transient *next, *sibling;
  size_t label_room;
  ks_timer *timer;
} ks_transient;

static ks_transient *all; // kept for good, so that leak checkers stay quiet

static ks_transient *add_transient(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  ks_transient *added = calloc(1, sizeof *added + ks_timer_size());
  if (!added) return NULL;
  added->timer = (ks_timer *)(added + 1);
  pthread_mutex_lock(&lock);
  added->next = all;
  all = added;
  pthread_mutex_unlock(&lock);
  return added;
}

ks_timer *ks_transient_child(ks_timer *parent, ks_kind kind, const char *label) {
  if (parent->depth == KS_MAX_DEPTH || (kind == KS_FENCE && ks_is_tool_fence(label))) return NULL;
  // A listener may begin a frame of its own while it hears of another with the same parent.
  ks_transient **place = &parent->transient_child;
  while (*place && (*place)->timer->is_taken) place = &(*place)->sibling;
  if (!*place) *place = add_transient();
  ks_transient *own = *place;
  if (!own) return NULL;
  ks_timer *timer = own->timer;
  size_t size = strlen(label) + 1;
  if (size > own->label_room) {
    ks_name *larger = realloc(timer->name, sizeof *larger + 2 * size);
    if (!larger) return NULL;
    timer->name = larger;
    own->label_room = 2 * size;
  }
  *timer->name = (ks_name){0};
  timer->label = memcpy(timer->name->text, label, size);
  timer->parent = parent;
  timer->kind = kind;
  timer->part = ks_part_within(parent->part, kind);
  timer->depth = parent->depth + 1;
  timer->is_transient = timer->is_taken = true;
  timer->skipped_by = NULL;
  memset(timer->notes, 0, ks_timer_size() - sizeof *timer);
  return timer;
}
