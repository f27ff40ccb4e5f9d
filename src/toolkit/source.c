#include "toolkit/source.h"

#include "record/untied.h"
#include "toolkit/tool.h"

#include <errno.h>

enum { MOST_SOURCES = 16 };

static _Atomic(const ks_source *) attached[MOST_SOURCES];
static _Atomic(ks_thread *(*)(void)) recording_thread;
static KS_FAST_THREAD_LOCAL int program_errno;

static void note_attached(const ks_source *source) {
  for (size_t i = 0; i < MOST_SOURCES; i++) {
    const ks_source *known = NULL;
    if (atomic_compare_exchange_strong(&attached[i], &known, source) || known == source) return;
  }
}

const void *ks_source_attach(const char *name, size_t calls_size, ks_thread *(*start)(void)) {
  KS_SET(recording_thread, start);
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++) {
    const ks_source *source = (*tool)->source;
    if (!source || strcmp((*tool)->name, name) != 0 || source->calls_size != calls_size) continue;
    note_attached(source);
    return source->calls;
  }
  return NULL;
}

bool ks_any_source_is_attached(void) { return KS_GET(recording_thread); }

bool ks_source_is_attached(const ks_source *source) {
  for (size_t i = 0; i < MOST_SOURCES; i++)
    if (KS_GET(attached[i]) == source) return true;
  return false;
}

bool ks_source_check_loaded(const ks_source *source, ks_error *error) {
  const char *list = getenv(source->variable);
  return ks_source_is_attached(source) || (list && strstr(list, source->library)) ||
         KS_FAIL(error, "it must start before Kokkos; use kscope run, or name %s in %s",
                 source->library, source->variable);
}

static void leave(void) {
  errno = program_errno;
  ks_own_work--;
}

ks_thread *ks_source_enter(void) {
  if (ks_own_work) return NULL;
  ks_own_work++;
  program_errno = errno;
  ks_thread *thread = KS_GET(recording_thread)();
  if (thread)
    ks_untied_lock(thread);
  else
    leave();
  return thread;
}

void ks_source_leave(void) {
  ks_untied_unlock(ks_this_thread);
  leave();
}
