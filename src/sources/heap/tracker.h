// What happens inside malloc and free. It runs in any state of the program, so it starts nothing,
// and while it holds a lock it waits for nothing but the next allocator.
#pragma once
#include "sources/heap/calls.h"

void ks_heap_tracker_start(ks_heap_unwinder *unwind);
bool ks_heap_tracker_was_forked(void);
// False if the blocks cannot be read, as when a signal handler exits from inside the tracker.
bool ks_heap_tracker_stop(void);
void ks_heap_tracker_flush(void);

void ks_heap_allocated(const void *address, size_t size, ks_heap_call call);
void ks_heap_freeing(const void *address);
void *ks_heap_reallocate(void *(*next)(void *, size_t), void *address, size_t size,
                         ks_heap_call call);
