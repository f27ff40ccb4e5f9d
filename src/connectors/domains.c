#include "connectors/domains.h"

#include "base/alloc.h"
#include "base/intern.h"
#include "connectors/connector.h"
#include "record/recorder.h"

// Kept in a timer's note.
typedef struct {
  void *domain;
  uint64_t range;
} kernel;

typedef struct {
  ks_domains *domains;
  const ks_timer *timer;
  void *found;
} lookup;

static const char *prefix_of(ks_kind kind) {
  return kind == KS_FOR      ? "ParallelFor"
         : kind == KS_REDUCE ? "ParallelReduce"
         : kind == KS_SCAN   ? "ParallelScan"
                             : "Single";
}

// A kernel has a timer for each thread and call path, and they share its domain.
static void find_domain(void *argument) {
  lookup *asked = argument;
  const char *name = ks_format("%s.%s", prefix_of(asked->timer->kind), asked->timer->label);
  size_t *known = ks_map_at(&asked->domains->by_name, (ks_key){.first = name});
  if (!*known) *known = (uintptr_t)asked->domains->vendor->create_domain(name);
  asked->found = (void *)*known;
}

static kernel *meet_kernel(ks_domains *domains, const ks_timer *timer) {
  kernel *met = ks_recorder_take(sizeof *met);
  if (!met) return NULL;
  lookup asked = {domains, timer, NULL};
  ks_guarded_in_turn(&domains->lock, find_domain, &asked);
  met->domain = asked.found;
  return met;
}

// The switch is thrown under the lock, or one thread's pause could overtake another's resume.
static void count_kernel(ks_domains *domains, bool begins) {
  if (!domains->collect) return;
  pthread_mutex_lock(&domains->lock);
  if (begins ? domains->running_kernels++ == 0 : --domains->running_kernels == 0)
    domains->collect(begins);
  pthread_mutex_unlock(&domains->lock);
}

static void begin(void *context, const ks_event *event, uint64_t *note) {
  ks_domains *domains = context;
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_REGION) domains->vendor->push(timer->label);
  if (!ks_is_kernel(timer->kind)) return;
  if (!*note) *note = (uintptr_t)meet_kernel(domains, timer);
  kernel *call = (kernel *)*note;
  count_kernel(domains, true);
  if (call && call->domain) call->range = domains->vendor->start_in(call->domain, timer->label);
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  ks_domains *domains = context;
  if (event->timer->kind == KS_REGION) domains->vendor->pop();
  if (!ks_is_kernel(event->timer->kind)) return;
  const kernel *call = (kernel *)*note;
  if (call && call->domain) domains->vendor->stop_in(call->domain, call->range);
  count_kernel(domains, false);
}

bool ks_domains_start(ks_domains *domains, ks_error *error) {
  pthread_mutex_init(&domains->lock, NULL);
  ks_listener listener = {.context = domains, .begin = begin, .end = end};
  return ks_connector_listen(listener, KS_FENCED_BY_DEFAULT, error);
}
