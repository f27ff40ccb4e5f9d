// The live heap blocks, by address. Thread-safe, and kept outside the heap.
#pragma once
#include "sources/heap/stacks.h"

typedef struct {
  const void *address; // NULL in an empty slot
  size_t size;
  const ks_heap_stack *stack;
  uint32_t thread;
} ks_heap_block;

// False at the limit of memory.
bool ks_heap_blocks_add(const ks_heap_block *block);
// False if there is no such block.
bool ks_heap_blocks_remove(const void *address, ks_heap_block *removed);
// Removes every block, and visits it with no lock held.
void ks_heap_blocks_drain(void (*visit)(const ks_heap_block *block, void *context), void *context);
