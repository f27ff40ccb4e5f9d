#include "connectors/foreign/foreign.h"

#include "base/kokkos.h"
#include "base/spelling.h"
#include "record/recorder.h"
#include "toolkit/host.h"

#include <dlfcn.h>
#include <stdio.h>

// The build fills these in with the paths of the installations that it finds.
#ifndef KS_CALIPER_LIBRARY
#define KS_CALIPER_LIBRARY "libcaliper.so"
#endif
#ifndef KS_APEX_LIBRARY
#define KS_APEX_LIBRARY "libapex.so"
#endif

typedef struct {
#define MEMBER(name, parameters) void(*name) parameters;
  KS_HOOKS(MEMBER)
} hooks;

#define CALL(tool, name, ...) ((tool)->name ? (tool)->name(__VA_ARGS__) : (void)0)

static hooks hooks_of(void *library) {
  hooks found;
#define LOOK_UP(name, parameters) found.name = dlsym(library, "kokkosp_" #name);
  KS_HOOKS(LOOK_UP)
  dlerror();
  return found;
}

static const void *any_hook(const hooks *tool) {
  const void *all[sizeof *tool / sizeof(void *)];
  memcpy(all, tool, sizeof all);
  for (size_t i = 0; i < KS_COUNT(all); i++)
    if (all[i]) return all[i];
  return NULL;
}

bool ks_foreign_is_named(const char *name) {
  return ks_same_name(name, "caliper") || ks_same_name(name, "apex");
}

void *ks_foreign_open(const char *entry, ks_error *error) {
  if (ks_foreign_is_named(entry))
    entry = ks_same_name(entry, "apex") ? KS_APEX_LIBRARY : KS_CALIPER_LIBRARY;
  void *library = dlopen(entry, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    ks_error_set(error, "cannot load %s", dlerror());
    return NULL;
  }
  hooks tool = hooks_of(library);
  if (any_hook(&tool)) return library;
  ks_error_set(error, "%s is not a Kokkos tool: it has no kokkosp_ function", entry);
  return NULL;
}

static ks_space_handle handle_of(const char *space) {
  ks_space_handle handle = {{0}};
  snprintf(handle.name, sizeof handle.name, "%s", space);
  return handle;
}

static void begin_copy(const hooks *tool, const ks_copy *copy) {
  const ks_route *route = &copy->route;
  CALL(tool, begin_deep_copy, handle_of(route->to_space), route->to_label, copy->to,
       handle_of(route->from_space), route->from_label, copy->from, copy->bytes);
}

static void begin(void *context, const ks_event *event, uint64_t *id) {
  const hooks *tool = context;
  const char *label = event->timer->label;
  if (event->timer->kind != KS_SECTION) *id = 0;
  switch (event->timer->kind) {
    case KS_FOR: CALL(tool, begin_parallel_for, label, event->device, id); break;
    case KS_REDUCE: CALL(tool, begin_parallel_reduce, label, event->device, id); break;
    case KS_SCAN: CALL(tool, begin_parallel_scan, label, event->device, id); break;
    case KS_SINGLE: CALL(tool, begin_single, label, event->device, id); break;
    case KS_FENCE: CALL(tool, begin_fence, label, event->device, id); break;
    case KS_REGION: CALL(tool, push_profile_region, label); break;
    case KS_COPY: begin_copy(tool, event->copy); break;
    case KS_SECTION: CALL(tool, start_profile_section, (uint32_t)*id); break;
    default: break;
  }
}

static void end(void *context, const ks_event *event, uint64_t *id) {
  const hooks *tool = context;
  switch (event->timer->kind) {
    case KS_FOR: CALL(tool, end_parallel_for, *id); break;
    case KS_REDUCE: CALL(tool, end_parallel_reduce, *id); break;
    case KS_SCAN: CALL(tool, end_parallel_scan, *id); break;
    case KS_SINGLE: CALL(tool, end_single, *id); break;
    case KS_FENCE: CALL(tool, end_fence, *id); break;
    case KS_REGION: CALL(tool, pop_profile_region, ); break;
    case KS_COPY: CALL(tool, end_deep_copy, ); break;
    case KS_SECTION: CALL(tool, stop_profile_section, (uint32_t)*id); break;
    default: break;
  }
}

static void instant(void *context, const ks_event *event) {
  const hooks *tool = context;
  const ks_timer *timer = event->timer;
  if (timer->kind == KS_MARK) CALL(tool, profile_event, timer->label);
  if (timer->kind == KS_SYNC)
    CALL(tool, dual_view_sync, timer->label, event->pointer, event->device);
  if (timer->kind == KS_MODIFY)
    CALL(tool, dual_view_modify, timer->label, event->pointer, event->device);
}

static void memory(void *context, const ks_memory_event *event) {
  const hooks *tool = context;
  __typeof__(tool->allocate_data) hook =
      event->is_release ? tool->deallocate_data : tool->allocate_data;
  if (hook) hook(handle_of(event->space), event->label, event->pointer, event->bytes);
}

static void section(void *context, const ks_event *event, uint64_t *note, bool is_created) {
  const hooks *tool = context;
  uint32_t id = is_created ? 0 : (uint32_t)*note;
  if (is_created)
    CALL(tool, create_profile_section, event->timer->label, &id);
  else
    CALL(tool, destroy_profile_section, id);
  *note = id;
}

static void metadata(void *context, const char *key, const char *value) {
  CALL((const hooks *)context, declare_metadata, key, value);
}

// Tools may write to their arguments, and some keep pointers to them.
static void send_arguments(const hooks *tool) {
  size_t count = ks_host_arguments()->count;
  if (!tool->parse_args || !count) return;
  char **words = ks_zeroed(count + 1, sizeof *words);
  for (size_t i = 0; i < count; i++) {
    size_t size = strlen(ks_host_arguments()->at[i]) + 1;
    words[i] = ks_recorder_take(size);
    if (!words[i]) ks_out_of_memory();
    memcpy(words[i], ks_host_arguments()->at[i], size);
  }
  tool->parse_args((int)count, words);
  free(words);
}

// Kokkos fences only before these.
static bool has_fenced_hook(const hooks *tool) {
  return tool->begin_parallel_for || tool->end_parallel_for || tool->begin_parallel_reduce ||
         tool->end_parallel_reduce || tool->begin_parallel_scan || tool->end_parallel_scan ||
         tool->push_profile_region || tool->pop_profile_region;
}

bool ks_foreign_start(void *library, ks_error *error) {
  hooks *tool = ks_recorder_take(sizeof *tool);
  ks_listener listener = {.context = tool,
                          .begin = begin,
                          .end = end,
                          .instant = instant,
                          .memory = memory,
                          .section = section,
                          .metadata = metadata,
                          .place = (uint32_t)ks_host_sequence()};
  if (!tool) return KS_FAIL(error, "out of memory");
  if (!ks_recorder_listen(listener, error)) return false;
  *tool = hooks_of(library);
  ks_rebind_own_hooks(any_hook(tool));

  ks_tool_settings settings = {.requires_global_fencing = true};
  CALL(tool, init_library, ks_host_sequence(), ks_host_version(), 0, NULL);
  CALL(tool, request_tool_settings, 1, &settings);
  CALL(tool, provide_tool_programming_interface, 1, (ks_tool_actions){.fence = ks_host_fence});
  send_arguments(tool);
  if (settings.requires_global_fencing && has_fenced_hook(tool))
    ks_host_require_fences(KS_FENCES_ALWAYS);
  return true;
}

void ks_foreign_finalize(void *library) {
  hooks tool = hooks_of(library);
  CALL(&tool, finalize_library, );
}

void ks_foreign_print_help(void *library, const char *program) {
  hooks tool = hooks_of(library);
  CALL(&tool, print_help, (char *)program);
}
