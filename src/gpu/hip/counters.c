#include "gpu/hip/counters.h"

#include "gpu/hip/kernels.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { MOST_COUNTERS = 32 };

typedef struct {
  bool is_tried;
  uint64_t config; // zero if it cannot count
  uint64_t ids[MOST_COUNTERS];
  bool is_found[MOST_COUNTERS];
} gpu_counters;

static const ks_gpu_client *const *client;
static char list[1024];
static const char *names[MOST_COUNTERS];
static size_t name_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpu_counters gpus[KS_MOST_DEVICES];
static const void *columns[MOST_COUNTERS];

static int find_ids(uint64_t agent, uint64_t *ids, size_t count, void *argument) {
  gpu_counters *gpu = argument;
  for (size_t i = 0; i < count; i++) {
    ks_sdk_counter_info info = {0};
    if (ks_sdk.query_counter_info(ids[i], KS_SDK_COUNTER_INFO_VERSION_0, &info) || !info.name)
      continue;
    for (size_t k = 0; k < name_count; k++) {
      if (strcasecmp(names[k], info.name) != 0) continue;
      gpu->ids[k] = ids[i];
      gpu->is_found[k] = true;
    }
  }
  return 0;
}

static bool create_config(gpu_counters *gpu, uint64_t agent, ks_error *error) {
  if (!KS_SDK_CALL(error, iterate_agent_supported_counters, agent, find_ids, gpu)) return false;
  for (size_t k = 0; k < name_count; k++)
    if (!gpu->is_found[k])
      return KS_FAIL(error, "this GPU has no %s; rocprofv3 -L lists what it has", names[k]);
  uint64_t config = 0;
  if (!KS_SDK_CALL(error, create_counter_config, agent, gpu->ids, name_count, &config))
    return false;
  for (size_t k = 0; k < name_count; k++)
    if (!columns[k]) columns[k] = (*client)->new_counter(names[k]);
  gpu->config = config;
  return true;
}

// Only at a GPU's first kernel, since the SDK also lists GPUs that are hidden from the program.
static const gpu_counters *counters_of(uint64_t agent) {
  int device = ks_hip_device_of(agent);
  if (device < 0) return NULL;
  gpu_counters *gpu = &gpus[device];
  ks_error error;
  pthread_mutex_lock(&lock);
  if (!gpu->is_tried && !create_config(gpu, agent, &error)) (*client)->counters_failed(error.text);
  gpu->is_tried = true;
  pthread_mutex_unlock(&lock);
  return gpu->config ? gpu : NULL;
}

static void on_dispatch(const ks_sdk_dispatch *dispatch, uint64_t *config, void **frame) {
  ks_device_work work;
  ks_kernel_shape shape;
  ks_hip_describe(dispatch, &work, &shape);
  *frame = work.kind == KS_GPU_KERNEL ? (*client)->launching_frame() : NULL;
  const gpu_counters *gpu = *frame ? counters_of(dispatch->agent_id) : NULL;
  if (gpu) *config = gpu->config;
}

// The version does not tell the size of a record, but all those of a kernel have its dispatch id.
static size_t record_size(const ks_sdk_count *records, size_t count) {
  bool are_short = count > 1 && records[1].dispatch_id == records[0].dispatch_id;
  return sizeof *records + (are_short ? 0 : sizeof(uint64_t));
}

// A counter has a record for each hardware block that counts it.
static void on_counts(const ks_sdk_dispatch *dispatch, const ks_sdk_count *records, size_t count,
                      void *frame) {
  const gpu_counters *gpu = frame && records && count ? counters_of(dispatch->agent_id) : NULL;
  if (!gpu) return;
  double sums[MOST_COUNTERS] = {0};
  for (size_t i = 0, size = record_size(records, count); i < count; i++) {
    const ks_sdk_count *record = (const void *)((const char *)records + i * size);
    uint64_t id;
    if (ks_sdk.query_record_counter_id(record->id, &id)) continue;
    for (size_t k = 0; k < name_count; k++)
      if (gpu->ids[k] == id) sums[k] += record->counter_value;
  }
  (*client)->count(frame, columns, sums, name_count);
}

#define DEFINE_CALLBACKS(release)                                                                  \
  static void on_dispatch_##release(ks_sdk_counted_##release data, uint64_t *config, void **frame, \
                                    void *unused) {                                                \
    on_dispatch(&data.dispatch_info, config, frame);                                               \
  }                                                                                                \
  static void on_counts_##release(ks_sdk_counted_##release data, const ks_sdk_count *records,      \
                                  size_t count, void *frame, void *unused) {                       \
    on_counts(&data.dispatch_info, records, count, frame);                                         \
  }
DEFINE_CALLBACKS(6_2)
DEFINE_CALLBACKS(6_3)
#define FOR_VERSION(name)                                                                          \
  (ks_sdk.version < KS_SDK_OF_ROCM_6_3 ? (ks_sdk_any_callback *)name##_6_2                         \
                                       : (ks_sdk_any_callback *)name##_6_3)

static bool is_listed(const char *name) {
  for (size_t k = 0; k < name_count; k++)
    if (strcasecmp(names[k], name) == 0) return true;
  return false;
}

bool ks_hip_counters_configure(uint64_t context, const char *wanted,
                               const ks_gpu_client *const *client_to_be, ks_error *error) {
  client = client_to_be;
  snprintf(list, sizeof list, "%s", wanted);
  char *rest = list;
  for (const char *name; (name = strsep(&rest, ", "));) {
    if (!*name || is_listed(name)) continue;
    if (name_count == MOST_COUNTERS) return KS_FAIL(error, "%d are the most", MOST_COUNTERS);
    names[name_count++] = name;
  }
  return (name_count || KS_FAIL(error, "none is named")) &&
         KS_SDK_CALL(error, configure_callback_dispatch_counting_service, context,
                     FOR_VERSION(on_dispatch), NULL, FOR_VERSION(on_counts), NULL);
}
