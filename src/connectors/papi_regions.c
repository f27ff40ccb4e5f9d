#include "connectors/papi_regions.h"

#include "base/alloc.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_NESTED = 10 }; // PAPIHL_MAX_STACK_SIZE, which papi.h does not give

typedef struct {
  const void *owner;
  const char *name;
} region;

static const ks_papi_plugin *papi;
static _Atomic bool has_failed, has_been_too_deep, is_exiting;
static pthread_key_t thread_exit_key;
static _Thread_local region *stack; // on the heap, since thread-local storage is scarce
static _Thread_local size_t depth;

static void end_innermost(void) { papi->end(stack[--depth].name); }

void ks_papi_end_all(void) {
  while (depth > 0) end_innermost();
}

static void at_thread_exit(void *unused) {
  ks_papi_end_all();
  free(stack);
  stack = NULL;
}

static void at_exit(void) {
  KS_SET(is_exiting, true);
  ks_papi_end_all();
}

// PAPI registers its writer at the first begin, so a handler registered after it runs before it.
static void watch_exit(void) { atexit(at_exit); }

bool ks_papi_open(ks_error *error) {
  papi = ks_plugin_open("papi", sizeof *papi, error);
  return papi && (pthread_key_create(&thread_exit_key, at_thread_exit) == 0 ||
                  KS_FAIL(error, "the process has no thread key left"));
}

static void tell_failure(int code) {
  if (atomic_exchange(&has_failed, true)) return;
  const char *reason = papi->explain(code);
  ks_say("PAPI cannot count: %s; check PAPI_EVENTS, or set PAPI_HL_VERBOSE=1 to learn more",
         reason ? reason : "unknown error");
}

void ks_papi_begin(const void *owner, const char *name) {
  if (KS_GET(has_failed) || KS_GET(is_exiting)) return;
  if (depth == MOST_NESTED) {
    if (!atomic_exchange(&has_been_too_deep, true))
      ks_say("PAPI nests only %d regions; deeper ones count towards the last", MOST_NESTED);
    return;
  }
  if (!stack) pthread_setspecific(thread_exit_key, stack = ks_zeroed(MOST_NESTED, sizeof *stack));
  int code = papi->begin(name);
  if (code != 0) {
    tell_failure(code);
    return;
  }
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_exit);
  stack[depth++] = (region){owner, name};
}

// A section need not nest, so whatever began later ends too, and begins again.
void ks_papi_end(const void *owner) {
  size_t count = depth, place = depth;
  while (place > 0 && stack[place - 1].owner != owner) place--;
  if (place == 0) return;
  while (depth >= place) end_innermost();
  for (; place < count; place++) ks_papi_begin(stack[place].owner, stack[place].name);
}

void ks_papi_read_innermost(void) {
  if (depth > 0) papi->read(stack[depth - 1].name);
}
