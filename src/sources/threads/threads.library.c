// libkscope_threads.so: stands in front of the C library's thread functions.
#include "sources/threads/calls.h"

#include <dlfcn.h>
#include <errno.h>

static const ks_threads_calls *core;
static ks_thread_creator *next_create;
static int (*next_join)(pthread_t, void **);
static int (*next_detach)(pthread_t);

static void attach(void) {
  int program_errno = errno;
  next_create = dlsym(RTLD_NEXT, "pthread_create");
  next_join = dlsym(RTLD_NEXT, "pthread_join");
  next_detach = dlsym(RTLD_NEXT, "pthread_detach");
  core = kscope_attach("threads", sizeof *core);
  if (core) core->load();
  errno = program_errno;
}

// Another library's constructor may start threads before this one has run.
__attribute__((constructor)) static void attach_once(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, attach);
}

__attribute__((destructor)) static void unload(void) {
  if (core) core->unload();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
KS_EXPORT int pthread_create(pthread_t *created, const pthread_attr_t *attributes,
                             ks_start_routine *routine, void *argument) {
  attach_once();
  return core ? core->create(next_create, created, attributes, routine, argument)
              : next_create(created, attributes, routine, argument);
}

KS_EXPORT int pthread_join(pthread_t thread, void **result) {
  attach_once();
  uint64_t id = core ? core->begin_call("pthread_join") : 0;
  int failure = next_join(thread, result);
  if (id) core->end_call(id);
  return failure;
}

KS_EXPORT int pthread_detach(pthread_t thread) {
  attach_once();
  uint64_t id = core ? core->begin_call("pthread_detach") : 0;
  int failure = next_detach(thread);
  if (id) core->end_call(id);
  return failure;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
