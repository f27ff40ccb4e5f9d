// libkscope_heap.so: stands in front of whichever allocator the program has.
#include "sources/heap/calls.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#define THIS_CALL ((ks_heap_call){__builtin_return_address(0), __builtin_frame_address(0)})

static struct {
  void *(*malloc)(size_t);
  void *(*calloc)(size_t, size_t);
  void *(*realloc)(void *, size_t);
  void (*free)(void *);
  int (*posix_memalign)(void **, size_t, size_t);
  void *(*aligned_alloc)(size_t, size_t);
  void *(*memalign)(size_t, size_t);
  void *(*valloc)(size_t);
  void *(*pvalloc)(size_t);
} next;

static _Atomic enum { UNBOUND, BINDING, BOUND } binding;
static _Atomic(const ks_heap_calls *) core; // from the constructor on

// The first allocation comes before any second thread. An old dlsym allocates, but can do without.
static KS_NOINLINE bool bind_next(void) {
  if (binding == BINDING) return false;
  binding = BINDING;
#define BIND(name) next.name = dlsym(RTLD_NEXT, #name)
  BIND(malloc);
  BIND(calloc);
  BIND(realloc);
  BIND(free);
  BIND(posix_memalign);
  BIND(aligned_alloc);
  BIND(memalign);
  BIND(valloc);
  BIND(pvalloc);
  binding = BOUND;
  return true;
}

KS_INLINE bool is_bound(void) { return KS_LIKELY(KS_ACQUIRE(binding) == BOUND) || bind_next(); }

__attribute__((constructor)) static void load(void) {
  const ks_heap_calls *calls = kscope_attach("heap", sizeof *calls);
  if (calls) calls->load(ks_heap_unwind);
  KS_PUBLISH(core, calls);
}

__attribute__((destructor)) static void unload(void) {
  if (core) core->unload();
}

KS_INLINE void *noted(void *address, size_t size, ks_heap_call call) {
  const ks_heap_calls *calls = KS_ACQUIRE(core);
  if (calls && address) calls->allocated(address, size, call);
  return address;
}

KS_INLINE void *resized(void *address, size_t size, ks_heap_call call) {
  if (!is_bound()) return NULL;
  const ks_heap_calls *calls = KS_ACQUIRE(core);
  return calls ? calls->reallocate(next.realloc, address, size, call) : next.realloc(address, size);
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
KS_EXPORT void *malloc(size_t size) {
  return is_bound() ? noted(next.malloc(size), size, THIS_CALL) : NULL;
}

KS_EXPORT void *calloc(size_t count, size_t size) {
  return is_bound() ? noted(next.calloc(count, size), count * size, THIS_CALL) : NULL;
}

KS_EXPORT void *realloc(void *address, size_t size) { return resized(address, size, THIS_CALL); }

// Not forwarded, since the C library's calls realloc and would be counted twice.
KS_EXPORT void *reallocarray(void *address, size_t count, size_t size) {
  size_t total;
  if (!__builtin_mul_overflow(count, size, &total)) return resized(address, total, THIS_CALL);
  errno = ENOMEM;
  return NULL;
}

KS_EXPORT void free(void *address) {
  if (!address || !is_bound()) return;
  const ks_heap_calls *calls = KS_ACQUIRE(core);
  if (calls) calls->freeing(address); // first, since another thread may get the address next
  next.free(address);
}

KS_EXPORT int posix_memalign(void **address, size_t alignment, size_t size) {
  int failure = is_bound() ? next.posix_memalign(address, alignment, size) : ENOMEM;
  if (!failure) noted(*address, size, THIS_CALL);
  return failure;
}

KS_EXPORT void *aligned_alloc(size_t alignment, size_t size) {
  return is_bound() ? noted(next.aligned_alloc(alignment, size), size, THIS_CALL) : NULL;
}

KS_EXPORT void *memalign(size_t alignment, size_t size) {
  return is_bound() ? noted(next.memalign(alignment, size), size, THIS_CALL) : NULL;
}

KS_EXPORT void *valloc(size_t size) {
  return is_bound() ? noted(next.valloc(size), size, THIS_CALL) : NULL;
}

KS_EXPORT void *pvalloc(size_t size) {
  return is_bound() ? noted(next.pvalloc(size), size, THIS_CALL) : NULL;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
