// The stand-in's counters. SQ_WAVES comes from two blocks, as 300 and 100 times the dispatch's
// number, and GRBM_GUI_ACTIVE and VALUUtilization from one, as 75.
#include "made_up_sdk.h"

enum { WAVES = 11, ACTIVE, UTILIZATION, CONFIG = 77, INSTANCE_BITS = 8 };

static uint64_t counting_context;
static ks_sdk_any_callback *on_dispatch, *on_counts;

SDK(iterate_agent_supported_counters,
    (uint64_t agent, ks_sdk_counters_callback *callback, void *data)) {
  require(agent == FIRST_GPU); // the second is hidden from the program
  return callback(agent, (uint64_t[]){WAVES, ACTIVE, UTILIZATION}, 3, data);
}

SDK(query_counter_info, (uint64_t counter, int version, ks_sdk_counter_info *info)) {
  static const char *const names[] = {"SQ_WAVES", "GRBM_GUI_ACTIVE", "VALUUtilization"};
  *info = (ks_sdk_counter_info){.id = counter, .name = names[counter - WAVES]};
  return STATUS;
}

SDK(query_record_counter_id, (uint64_t record, uint64_t *counter)) {
  *counter = record >> INSTANCE_BITS;
  return STATUS;
}

#ifdef HAS_FORMER_NAMES
#define rocprofiler_create_counter_config rocprofiler_create_profile_config
#define rocprofiler_configure_callback_dispatch_counting_service                                   \
  rocprofiler_configure_callback_dispatch_profile_counting_service
#endif

SDK(create_counter_config, (uint64_t agent, uint64_t *counters, size_t count, uint64_t *config)) {
  require(!*config); // or it would be one to extend
  *config = CONFIG;
  return STATUS;
}

SDK(configure_callback_dispatch_counting_service,
    (uint64_t context, ks_sdk_any_callback *dispatch, void *unused, ks_sdk_any_callback *counts,
     void *unused_too)) {
  require(sdk.is_initializing);
  counting_context = context;
  on_dispatch = dispatch;
  on_counts = counts;
  return STATUS;
}

#define COUNT_WITH(type)                                                                           \
  do {                                                                                             \
    type data = {.dispatch_info = *info};                                                          \
    ((void (*)(type, uint64_t *, void **, void *))on_dispatch)(data, &config, &kept, NULL);        \
    if (config == CONFIG)                                                                          \
      ((void (*)(type, void *, size_t, void *, void *))on_counts)(data, words, 4, kept, NULL);     \
  } while (false)

void count_dispatch(const ks_sdk_dispatch *info) {
  if (!sdk.is_active[counting_context]) return;
  uint64_t number = info->dispatch_id, words[20] = {0}, config = 0;
  const ks_sdk_count counts[] = {{WAVES << INSTANCE_BITS, 300 * (double)number, number, 0},
                                 {WAVES << INSTANCE_BITS | 1, 100 * (double)number, number, 0},
                                 {ACTIVE << INSTANCE_BITS, 75, number, 0},
                                 {UTILIZATION << INSTANCE_BITS, 75, number, 0}};
  size_t stride = sdk.version < 600 ? 4 : 5;
  for (size_t i = 0; i < KS_COUNT(counts); i++)
    memcpy(&words[i * stride], &counts[i], sizeof *counts);
  void *kept = NULL;
  if (sdk.version < KS_SDK_OF_ROCM_6_3)
    COUNT_WITH(ks_sdk_counted_6_2);
  else
    COUNT_WITH(ks_sdk_counted_6_3);
}
