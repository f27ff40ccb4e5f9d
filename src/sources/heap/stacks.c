#include "sources/heap/stacks.h"

#include <stdlib.h>

enum { MOST_NODES = 1 << 20 };

// A path starts with the timer and the stack pointer, and goes on with the return addresses.
enum { TIMER, STACK_POINTER, FIRST_FRAME };

struct ks_heap_stack {
  const ks_heap_stack *inner;
  const void *key;
  const void *const *next_slot;
  ks_heap_stack *likely_outer;
  uint32_t position;
  bool is_outermost;
};

static _Atomic size_t node_count;

bool ks_heap_stacks_are_full(void) { return KS_GET(node_count) >= MOST_NODES; }

static uint64_t hash_of(const ks_heap_stack *inner, const void *key) {
  return ks_hash_mix((uintptr_t)inner, (uintptr_t)key);
}

KS_INLINE ks_heap_stack *find(const ks_hash_table *nodes, ks_heap_stack *inner, const void *key) {
  ks_heap_stack *node = inner ? inner->likely_outer : NULL;
  if (node && node->key == key) return node;
  for (ks_probe probe = ks_hash_probe(nodes, hash_of(inner, key)); (node = ks_hash_next(&probe));)
    if (node->inner == inner && node->key == key) break;
  if (inner && node) inner->likely_outer = node;
  return node;
}

// A slot is read only once the stack pointer and every return address inside it have matched, so it
// lies in this thread's stack, perhaps between variables that a sanitizer guards.
__attribute__((no_sanitize("address"))) const ks_heap_stack *
ks_heap_stack_recognise(const ks_hash_table *nodes, const ks_timer *timer, ks_heap_call call) {
  ks_heap_stack *node = find(nodes, NULL, timer);
  if (node) node = find(nodes, node, call.stack_pointer);
  if (node) node = find(nodes, node, call.return_address);
  while (node && node->next_slot) node = find(nodes, node, *node->next_slot);
  return node && node->is_outermost ? node : NULL;
}

static ks_heap_stack *find_or_add(ks_hash_table *nodes, ks_heap_stack *inner, const void *key) {
  ks_heap_stack *node = find(nodes, inner, key);
  if (node) return node;
  node = malloc(sizeof *node);
  if (!node || !ks_hash_add(nodes, hash_of(inner, key), node)) {
    free(node);
    return NULL;
  }
  *node = (ks_heap_stack){.inner = inner, .key = key, .position = inner ? inner->position + 1 : 0};
  node_count++;
  return node;
}

const ks_heap_stack *ks_heap_stack_add(ks_hash_table *nodes, const ks_timer *timer,
                                       ks_heap_call call, const ks_heap_frame *frames,
                                       size_t count) {
  ks_heap_stack *node = find_or_add(nodes, NULL, timer);
  if (node) node = find_or_add(nodes, node, call.stack_pointer);
  for (size_t i = 0; node && i < count; i++) {
    node = find_or_add(nodes, node, frames[i].return_address);
    if (!node) break;
    node->is_outermost = i + 1 == count;
    node->next_slot = node->is_outermost ? NULL : frames[i + 1].slot;
  }
  return node;
}

ks_heap_origin ks_heap_stack_origin(const ks_heap_stack *stack) {
  ks_heap_origin origin = {.depth = stack ? stack->position - STACK_POINTER : 0};
  for (; stack; stack = stack->inner) {
    if (stack->position >= FIRST_FRAME)
      origin.return_addresses[stack->position - FIRST_FRAME] = stack->key;
    if (stack->position == TIMER) origin.timer = stack->key;
  }
  return origin;
}
