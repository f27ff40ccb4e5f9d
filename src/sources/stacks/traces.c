#include "sources/stacks/traces.h"

#include "symbols/modules.h"

#include <pthread.h>

enum { REMEMBERED = 1 << 12 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
  uint64_t hash;
  const ks_stacks_cell *stack;
} remembered[REMEMBERED];
static const ks_module *own_library; // NULL if kscope is part of the program

// A child would never get the loader's lock if a refresh held it at the fork.
static void take_lock(void) { pthread_mutex_lock(&lock); }
static void release_lock(void) { pthread_mutex_unlock(&lock); }

void ks_traces_refresh(void) {
  take_lock();
  ks_modules_refresh();
  release_lock();
}

void ks_traces_start(void) {
  pthread_atfork(take_lock, release_lock, release_lock);
  ks_traces_refresh();
  own_library = ks_module_at((uintptr_t)ks_traces_start);
  if (own_library && own_library->is_program) own_library = NULL;
}

bool ks_is_own_code(uintptr_t address) {
  return own_library && address >= own_library->start && address < own_library->end;
}

static const ks_stacks_cell *with_frame(const ks_stacks_cell *caller, const ks_module *module,
                                        uintptr_t address) {
  const ks_locations_cell *location = KS_CELL(locations, .module = ks_recorder_text(module->path),
                                              .build_id = ks_recorder_text(module->build_id),
                                              .offset = (int64_t)(address - module->bias));
  const ks_stacks_cell *stack =
      location ? KS_CELL(stacks, .caller = caller, .location = location) : NULL;
  return stack ? stack : caller;
}

// Stacks share their outer frames, so each of those is remembered too.
const ks_stacks_cell *ks_trace_intern(const uintptr_t *addresses, size_t count) {
  const ks_stacks_cell *stack = NULL;
  take_lock();
  if (count && !ks_module_at(addresses[count - 1])) ks_modules_refresh();
  for (const ks_module *module = NULL; count-- > 0;) {
    uintptr_t address = addresses[count];
    if (!module || address < module->start || address >= module->end)
      module = ks_module_at(address);
    if (!module || module == own_library) continue;
    uint64_t hash = ks_hash_mix(ks_hash_mix((uintptr_t)stack, (uintptr_t)module), address);
    __typeof__(&*remembered) known = &remembered[hash % REMEMBERED];
    if (known->hash != hash)
      *known = (__typeof__(*known)){hash, with_frame(stack, module, address)};
    stack = known->stack;
  }
  release_lock();
  return stack;
}
