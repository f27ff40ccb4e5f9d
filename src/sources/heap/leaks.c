#include "sources/heap/leaks.h"

#include "base/printable.h"
#include "sources/heap/owners.h"

enum { MOST_PATH_STEPS = 32 };

// The maps hold places in the list, counted from 1, or this.
#define HIDDEN SIZE_MAX

typedef struct {
  ks_heap_leaks leaks;
  ks_map by_stack, by_origin;
} collection;

// As in the profile, a thread's frames go on from the frame that it works for.
static const char *path_of(const ks_timer *timer) {
  const char *steps[MOST_PATH_STEPS];
  size_t count = 0;
  while (timer && timer->parent && count < MOST_PATH_STEPS) {
    if (!timer->proxy_for) steps[count++] = timer->label;
    timer = ks_frame_around(timer);
  }
  ks_buffer path = {0};
  if (timer && timer->parent) ks_put(&path, "... > ");
  while (count-- > 0) {
    ks_put_printable(&path, steps[count]);
    if (count) ks_put(&path, " > ");
  }
  return ks_buffer_intern(&path);
}

// Threads have timers and stacks of their own, so equal origins are told by their content.
static size_t place_for(collection *all, const ks_heap_stack *stack) {
  ks_heap_origin origin = ks_heap_stack_origin(stack);
  if (ks_heap_is_runtimes_own(&all->leaks.roles, &origin)) return HIDDEN;
  const char *path = path_of(origin.timer);
  uint64_t frames = ks_hash_bytes(origin.return_addresses, sizeof origin.return_addresses, 0);
  size_t *place = ks_map_at(&all->by_origin, (ks_key){.first = path, .number = frames});
  KS_APPEND_ONCE(all->leaks.list, place, (ks_heap_leak){.path = path});
  return *place;
}

static void add_to(ks_heap_amount *amount, const ks_heap_block *block) {
  amount->bytes += block->size;
  amount->blocks++;
}

static void add_block(const ks_heap_block *block, void *so_far) {
  collection *all = so_far;
  size_t *place = ks_map_at(&all->by_stack, (ks_key){.first = block->stack});
  if (!*place) *place = place_for(all, block->stack);
  add_to(*place == HIDDEN ? &all->leaks.hidden : &all->leaks.leaked, block);
  if (*place == HIDDEN) return;
  ks_heap_leak *leak = &all->leaks.list.at[*place - 1];
  if (!leak->amount.blocks || block->size > leak->largest.size) leak->largest = *block;
  add_to(&leak->amount, block);
}

static int by_bytes(const void *first, const void *second) {
  const ks_heap_leak *a = first, *b = second;
  int order = ks_descending((double)a->amount.bytes, (double)b->amount.bytes);
  return order ? order : strcmp(a->path, b->path);
}

ks_heap_leaks ks_heap_leaks_collect(void) {
  collection all = {0};
  ks_heap_blocks_drain(add_block, &all);
  ks_map_free(&all.by_stack);
  ks_map_free(&all.by_origin);
  KS_SORT(all.leaks.list, by_bytes);
  return all.leaks;
}

void ks_heap_leaks_free(ks_heap_leaks *leaks) {
  free(leaks->list.at);
  ks_map_free(&leaks->roles);
}
