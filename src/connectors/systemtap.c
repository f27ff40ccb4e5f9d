// systemtap: static probes for SystemTap, bpftrace and gdb. They are in the core and not in a
// plug-in, because users' scripts name the library that Kokkos loads.
#include "connectors/connector.h"
#include "toolkit/host.h"
#include "toolkit/tool.h"

#ifdef KS_HAS_SDT
#define _SDT_HAS_SEMAPHORES 1
#define SDT_USE_VARIADIC
#include <sys/sdt.h>

// A tracer raises a probe's semaphore while it is attached.
#define SEMAPHORE(name)                                                                            \
  static volatile unsigned short kokkos_##name##_semaphore __attribute__((used, section(".probe"   \
                                                                                        "s")))
// An expression, so that the conditions round it stay readable.
#define PROBE(name, ...)                                                                           \
  (kokkos_##name##_semaphore ? __extension__({ STAP_PROBEV(kokkos, name, ##__VA_ARGS__); })        \
                             : (void)0)

SEMAPHORE(init_library);
SEMAPHORE(finalize_library);
SEMAPHORE(begin_parallel_for);
SEMAPHORE(end_parallel_for);
SEMAPHORE(begin_parallel_reduce);
SEMAPHORE(end_parallel_reduce);
SEMAPHORE(begin_parallel_scan);
SEMAPHORE(end_parallel_scan);
SEMAPHORE(push_profile_region);
SEMAPHORE(pop_profile_region);
SEMAPHORE(allocate_data);
SEMAPHORE(deallocate_data);
SEMAPHORE(begin_deep_copy);
SEMAPHORE(end_deep_copy);
SEMAPHORE(create_profile_section);
SEMAPHORE(start_profile_section);
SEMAPHORE(stop_profile_section);
SEMAPHORE(destroy_profile_section);
SEMAPHORE(profile_event);

// Tracers read through a probe's pointers, which the compiler cannot see.
static void finish_stores_to(const void *pointer) {
  __asm__ volatile("" ::"r"(pointer) : "memory");
}

static void begin_copy(const ks_copy *copy) {
  const ks_route *route = &copy->route;
  PROBE(begin_deep_copy, route->to_space, route->to_label, copy->to, route->from_space,
        route->from_label, copy->from, copy->bytes);
}

static void begin(void *context, const ks_event *event, uint64_t *id) {
  static _Atomic uint64_t kernels;
  ks_kind kind = event->timer->kind;
  const char *label = event->timer->label;
  if (ks_is_kernel(kind)) *id = atomic_fetch_add_explicit(&kernels, 1, memory_order_relaxed);
  finish_stores_to(id);
  if (kind == KS_FOR) PROBE(begin_parallel_for, label, event->device, id);
  if (kind == KS_REDUCE) PROBE(begin_parallel_reduce, label, event->device, id);
  if (kind == KS_SCAN) PROBE(begin_parallel_scan, label, event->device, id);
  if (kind == KS_REGION) PROBE(push_profile_region, label);
  if (kind == KS_SECTION) PROBE(start_profile_section, (uint32_t)*id);
  if (kind == KS_COPY) begin_copy(event->copy);
}

static void end(void *context, const ks_event *event, uint64_t *id) {
  ks_kind kind = event->timer->kind;
  if (kind == KS_FOR) PROBE(end_parallel_for, *id);
  if (kind == KS_REDUCE) PROBE(end_parallel_reduce, *id);
  if (kind == KS_SCAN) PROBE(end_parallel_scan, *id);
  if (kind == KS_REGION) PROBE(pop_profile_region);
  if (kind == KS_SECTION) PROBE(stop_profile_section, (uint32_t)*id);
  if (kind == KS_COPY) PROBE(end_deep_copy);
}

static void instant(void *context, const ks_event *event) {
  if (event->timer->kind == KS_MARK) PROBE(profile_event, event->timer->label);
}

static void memory(void *context, const ks_memory_event *event) {
  if (event->is_release)
    PROBE(deallocate_data, event->space, event->label, event->pointer, event->bytes);
  else
    PROBE(allocate_data, event->space, event->label, event->pointer, event->bytes);
}

static void section(void *context, const ks_event *event, uint64_t *note, bool is_created) {
  static _Atomic uint32_t sections;
  uint32_t id = is_created ? sections++ : (uint32_t)*note;
  *note = id;
  finish_stores_to(&id);
  if (is_created)
    PROBE(create_profile_section, event->timer->label, &id);
  else
    PROBE(destroy_profile_section, id);
}

static bool start(const ks_options *options, ks_error *error) {
  ks_listener listener = {
      .begin = begin, .end = end, .instant = instant, .memory = memory, .section = section};
  if (!ks_connector_listen(listener, KS_FENCED_BY_DEFAULT, error)) return false;
  PROBE(init_library, ks_host_sequence(), ks_host_version(), (uint32_t)0, NULL);
  return true;
}

static void stop(void) { PROBE(finalize_library); }
#else
static bool start(const ks_options *options, ks_error *error) {
  return KS_FAIL(error, "kscope was built without sys/sdt.h");
}

static void stop(void) {}
#endif

const ks_tool ks_tool_systemtap = {
    .name = "systemtap",
    .summary = "Fires a static probe at each event, for SystemTap, bpftrace or gdb.",
    .start = start,
    .stop = stop,
};
