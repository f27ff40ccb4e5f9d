// Between libkscope_heap.so and the core.
#pragma once
#include "toolkit/source.h"

enum { KS_HEAP_STACK_DEPTH = 24 };

// The call of an allocating function.
typedef struct {
  const void *return_address, *stack_pointer;
} ks_heap_call;

typedef struct {
  const void *return_address;
  const void *const *slot; // where the stack holds that address; NULL if that is not known
} ks_heap_frame;

// Fills in the frames from that of `call` outwards, and returns their number, which is at least 1.
typedef size_t ks_heap_unwinder(ks_heap_call call, ks_heap_frame frames[KS_HEAP_STACK_DEPTH]);
ks_heap_unwinder ks_heap_unwind; // in the library, since the core links no unwinder

typedef struct {
  void (*load)(ks_heap_unwinder *unwind);
  void (*unload)(void);
  void (*allocated)(const void *address, size_t size, ks_heap_call call);
  void (*freeing)(const void *address);
  void *(*reallocate)(void *(*next)(void *, size_t), void *address, size_t size, ks_heap_call call);
} ks_heap_calls;
