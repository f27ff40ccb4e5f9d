// The call stacks that have allocated, as a tree that grows outwards from the allocating call.
// Unwinding takes microseconds, so each node remembers where on the stack the next return address
// was. A stack that comes again is then recognised with one load for each frame.
#pragma once
#include "sources/heap/calls.h"

typedef struct ks_heap_stack ks_heap_stack;

// The caller guards `nodes`. Both give NULL if the stack is not there, or cannot be added.
const ks_heap_stack *ks_heap_stack_recognise(const ks_hash_table *nodes, const ks_timer *timer,
                                             ks_heap_call call);
const ks_heap_stack *ks_heap_stack_add(ks_hash_table *nodes, const ks_timer *timer,
                                       ks_heap_call call, const ks_heap_frame *frames,
                                       size_t count);
bool ks_heap_stacks_are_full(void);

// Where a block came from.
typedef struct {
  const ks_timer *timer; // NULL outside every frame
  size_t depth;
  const void *return_addresses[KS_HEAP_STACK_DEPTH]; // the innermost first
} ks_heap_origin;

ks_heap_origin ks_heap_stack_origin(const ks_heap_stack *stack);
