// The tools and callbacks of a program that links kscope in.
#include "base/intern.h"
#include "base/kokkos.h"
#include "connectors/foreign/foreign.h"
#include "runtime/settings.h"
#include "toolkit/tool.h"

#pragma GCC visibility push(default)
#include <kscope.h>
#pragma GCC visibility pop

#define SLOT(name) (void (*)(void)) kokkosp_##name

static const kscope_event_set hooks = {{SLOT(init_library),
                                        SLOT(finalize_library),
                                        SLOT(parse_args),
                                        SLOT(print_help),
                                        SLOT(begin_parallel_for),
                                        SLOT(end_parallel_for),
                                        SLOT(begin_parallel_reduce),
                                        SLOT(end_parallel_reduce),
                                        SLOT(begin_parallel_scan),
                                        SLOT(end_parallel_scan),
                                        SLOT(push_profile_region),
                                        SLOT(pop_profile_region),
                                        SLOT(allocate_data),
                                        SLOT(deallocate_data),
                                        SLOT(create_profile_section),
                                        SLOT(start_profile_section),
                                        SLOT(stop_profile_section),
                                        SLOT(destroy_profile_section),
                                        SLOT(profile_event),
                                        SLOT(begin_deep_copy),
                                        SLOT(end_deep_copy),
                                        SLOT(begin_fence),
                                        SLOT(end_fence),
                                        SLOT(dual_view_sync),
                                        SLOT(dual_view_modify),
                                        SLOT(declare_metadata),
                                        SLOT(provide_tool_programming_interface),
                                        SLOT(request_tool_settings)}};

typedef struct {
  const char *tools, *options, *problem;
} request;

static void choose(void *argument) {
  request *asked = argument;
  ks_tools known = {0};
  ks_error error;
  bool is_known = ks_foreign_is_named(asked->tools) || ks_tools_named(&known, asked->tools, &error);
  free(known.at);
  asked->problem =
      is_known ? NULL : ks_format("Profiler not supported: %s (unknown tool)", asked->tools);
  if (is_known) ks_settings_choose(ks_intern(asked->tools), ks_intern(asked->options));
}

const char *kscope_get_event_set(const char *tools, const char *options, kscope_event_set *events) {
  *events = (kscope_event_set){0};
  if (!tools || !*tools) return NULL;
  request asked = {tools, options ? options : "", "out of memory"};
  ks_guarded(choose, &asked);
  if (!asked.problem) *events = hooks;
  return asked.problem;
}
