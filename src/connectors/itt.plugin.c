#include "connectors/annotator.h"

#include <ittnotify.h>
#include <pthread.h>
#include <string.h>

static __itt_domain *regions;

static void *create_domain(const char *name) {
  __itt_domain *domain = __itt_domain_create(name);
  if (!domain) return NULL;
  domain->flags = 1; // a collector may hand it out disabled
  __itt_string_handle_create(name);
  return domain;
}

static void mark(const char *label) {
  __itt_event event = __itt_event_create(label, (int)strlen(label));
  __itt_event_start(event);
}

static void create_regions(void) { regions = create_domain("Kokkos.Regions"); }

static void push(const char *label) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_regions);
  if (!regions) return;
  __itt_string_handle *name = __itt_string_handle_create(label);
  __itt_task_begin(regions, __itt_null, __itt_null, name);
}

static void pop(void) {
  if (regions) __itt_task_end(regions);
}

static uint64_t begin_frame(void *opaque, const char *label) {
  const __itt_domain *domain = opaque;
  __itt_frame_begin_v3(domain, NULL);
  return 0;
}

static void end_frame(void *opaque, uint64_t range) {
  const __itt_domain *domain = opaque;
  __itt_frame_end_v3(domain, NULL);
}

static void collect(bool is_on) {
  if (is_on)
    __itt_resume();
  else
    __itt_pause();
}

static void detach(void) { __itt_detach(); }

KS_EXPORT const ks_annotator kscope_plugin_itt = {
    .head = KS_PLUGIN_HEAD(ks_annotator),
    .mark = mark,
    .push = push,
    .pop = pop,
    .create_domain = create_domain,
    .start_in = begin_frame,
    .stop_in = end_frame,
    .collect = collect,
    .detach = detach,
};
