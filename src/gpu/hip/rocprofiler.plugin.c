// Translates rocprofiler-sdk's records for the core. It has never run on AMD hardware.
//
// The SDK takes tools and their services only while HIP starts, before Kokkos has loaded kscope.
// So contexts are made then, and started when the core asks. For each kernel or copy the SDK asks
// the launching thread for an id, which comes back in the record.
#include "gpu/early.h"
#include "gpu/hip/calls.h"
#include "gpu/hip/counters.h"
#include "gpu/hip/kernels.h"

#include <pthread.h>
#include <stdlib.h>

KS_EXPORT ks_sdk_tool *rocprofiler_configure(uint32_t version, const char *version_text,
                                             uint32_t priority, void *client_id);

enum { BUFFER_BYTES = 1 << 20, LEAST_SUSPENSION = 100000 /* nanoseconds */ };
enum { WORK, CALLS, COUNTERS, CONTEXT_COUNT };

static struct {
  uint64_t id;
  bool is_ready, is_started;
} contexts[CONTEXT_COUNT];

static ks_error why_not = {
    "HIP did not load it, which takes kscope run and ROCm 6.2, and behind a script ROCm's lib "
    "folder in LD_LIBRARY_PATH"};
static ks_error why_no_counters;
static const ks_gpu_client *client;
static uint64_t buffer;
static _Atomic uint64_t last_id, clock_offset;
static _Atomic bool is_running;
// Held round calls that must not come after the SDK has finalized.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int give_id(uint64_t thread, uint64_t context, int kind, uint32_t operation,
                   uint64_t internal, uint64_t *external, void *unused) {
  *external = ++last_id;
  if (is_running)
    client->launch(*external, kind == KS_SDK_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH);
  return 0;
}

static ks_device_work work_of(const ks_sdk_span *span) {
  uint64_t offset = span->start_timestamp ? KS_GET(clock_offset) : 0;
  return (ks_device_work){.correlation = span->external,
                          .start = span->start_timestamp + offset,
                          .end = span->end_timestamp + offset};
}

static void report_kernel(const ks_sdk_kernel_record *record) {
  ks_device_work work = work_of(&record->span);
  ks_kernel_shape shape;
  ks_hip_describe(&record->dispatch_info, &work, &shape);
  work.stream = (uint32_t)record->dispatch_info.queue_id + 1; // 0 is for the copy engines
  ks_hip_introduce(work.device, client);
  client->work(&work, work.kind == KS_GPU_KERNEL ? &shape : NULL);
}

static const char *copy_name(uint32_t operation, int from, int to) {
  switch (operation) {
    case KS_SDK_MEMORY_COPY_HOST_TO_HOST: return "Memcpy HtoH";
    case KS_SDK_MEMORY_COPY_HOST_TO_DEVICE: return "Memcpy HtoD";
    case KS_SDK_MEMORY_COPY_DEVICE_TO_HOST: return "Memcpy DtoH";
    default: return from >= 0 && to >= 0 && from != to ? "Memcpy PtoP" : "Memcpy DtoD";
  }
}

static void report_copy(const ks_sdk_copy_record *record) {
  int from = ks_hip_device_of(record->src_agent_id), to = ks_hip_device_of(record->dst_agent_id);
  ks_device_work work = work_of(&record->span);
  work.kind = KS_GPU_COPY;
  work.name = copy_name(record->span.operation, from, to);
  work.device = (uint32_t)(from >= 0 ? from : KS_MAX(to, 0));
  work.bytes = record->bytes;
  client->work(&work, NULL);
}

static void report(const ks_sdk_header *header) {
  bool is_kernel = header->kind == KS_SDK_BUFFER_TRACING_KERNEL_DISPATCH;
  if (!is_kernel && header->kind != KS_SDK_BUFFER_TRACING_MEMORY_COPY) return;
  const ks_sdk_span *span = header->payload;
  size_t size = is_kernel ? sizeof(ks_sdk_kernel_record) : sizeof(ks_sdk_copy_record);
  if (!span || span->size < size || span->kind != header->kind)
    client->failed("its records have a layout that kscope does not know");
  else if (is_kernel)
    report_kernel(header->payload);
  else
    report_copy(header->payload);
}

// On the SDK's own thread.
static void take_buffer(uint64_t context, uint64_t from, ks_sdk_header **headers, size_t count,
                        void *unused, uint64_t dropped_so_far) {
  static uint64_t dropped;
  if (!is_running) return;
  for (size_t i = 0; headers && i < count; i++)
    if (headers[i] && headers[i]->category == KS_SDK_BUFFER_CATEGORY_TRACING) report(headers[i]);
  if (dropped_so_far > dropped) client->dropped(dropped_so_far - dropped);
  dropped = dropped_so_far;
}

static bool configure_work(uint64_t context, ks_error *error) {
  int requests[] = {KS_SDK_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH,
                    KS_SDK_EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY};
  return KS_SDK_CALL(error, create_buffer, context, BUFFER_BYTES, BUFFER_BYTES / 2,
                     KS_SDK_BUFFER_POLICY_LOSSLESS, take_buffer, NULL, &buffer) &&
         KS_SDK_CALL(error, configure_buffer_tracing_service, context,
                     KS_SDK_BUFFER_TRACING_KERNEL_DISPATCH, NULL, 0, buffer) &&
         KS_SDK_CALL(error, configure_buffer_tracing_service, context,
                     KS_SDK_BUFFER_TRACING_MEMORY_COPY, NULL, 0, buffer) &&
         KS_SDK_CALL(error, configure_external_correlation_id_request_service, context, requests,
                     KS_COUNT(requests), give_id, NULL);
}

// The SDK wraps calls for every context that exists, so only those that are wanted are made.
static int initialize(void *finalize_early, void *unused) {
  const char *counters = getenv(KS_EARLY_COUNTERS);
  contexts[CALLS].is_ready = getenv(KS_EARLY_CALLS);
  contexts[WORK].is_ready =
      ks_hip_kernels_start(&why_not) && KS_SDK_CALL(&why_not, create_context, &contexts[WORK].id) &&
      configure_work(contexts[WORK].id, &why_not) &&
      (!contexts[CALLS].is_ready ||
       (KS_SDK_CALL(&why_not, create_context, &contexts[CALLS].id) &&
        ks_hip_calls_configure(contexts[CALLS].id, getenv(KS_EARLY_DRIVER_CALLS), &client,
                               &why_not)));
  contexts[COUNTERS].is_ready =
      contexts[WORK].is_ready && counters &&
      KS_SDK_CALL(&why_no_counters, create_context, &contexts[COUNTERS].id) &&
      ks_hip_counters_configure(contexts[COUNTERS].id, counters, &client, &why_no_counters);
  return contexts[WORK].is_ready ? 0 : -1;
}

static void finalize(void *unused) {
  pthread_mutex_lock(&lock);
  if (is_running) ks_sdk.flush_buffer(buffer);
  is_running = contexts[WORK].is_ready = false;
  ks_error_set(&why_not, "it has been finalized");
  pthread_mutex_unlock(&lock);
}

// The client's id is left alone, since its layout differs between releases.
ks_sdk_tool *rocprofiler_configure(uint32_t version, const char *version_text, uint32_t priority,
                                   void *client_id) {
  static ks_sdk_tool tool = {sizeof tool, initialize, finalize, NULL};
  return ks_sdk_bind(version, &why_not) ? &tool : NULL;
}

static void start_before_kokkos(const char *own_path) {
  ks_early_list("ROCP_TOOL_LIBRARIES", ':', own_path);
}

// The SDK's clock goes on while the machine is suspended, and ours does not. The highest of a few
// tries is the one that was interrupted least.
static void compare_clocks(void) {
  uint64_t best = 0;
  for (int try = 0; try < 3; try++) {
    uint64_t ours = ks_clock_nanoseconds(), theirs;
    if (ks_sdk.get_timestamp(&theirs)) return;
    if (!try || (int64_t)(ours - theirs - best) > 0) best = ours - theirs;
  }
  if (llabs((int64_t)(best - KS_GET(clock_offset))) > LEAST_SUSPENSION) KS_SET(clock_offset, best);
}

static bool start_context(size_t which, ks_error *error) {
  return contexts[which].is_started = KS_SDK_CALL(error, start_context, contexts[which].id);
}

static void stop(void) {
  pthread_mutex_lock(&lock);
  for (size_t i = CONTEXT_COUNT; is_running && i--;)
    if (contexts[i].is_started) ks_sdk.stop_context(contexts[i].id);
  is_running = false;
  pthread_mutex_unlock(&lock);
}

static bool start(const ks_gpu_client *given, ks_error *error) {
  *error = why_not;
  if (!contexts[WORK].is_ready) return false;
  client = given;
  compare_clocks();
  is_running = true;
  if (!start_context(WORK, error) ||
      (contexts[CALLS].is_ready && client->wants_calls && !start_context(CALLS, error))) {
    stop();
    return false;
  }
  if (contexts[COUNTERS].is_ready) start_context(COUNTERS, &why_no_counters);
  if (*why_no_counters.text) client->counters_failed(why_no_counters.text);
  return true;
}

// The SDK makes a record only when its work has finished, so there is nothing to force.
static void flush(bool force) {
  ks_error error;
  pthread_mutex_lock(&lock);
  if (is_running) compare_clocks();
  if (is_running && !KS_SDK_CALL(&error, flush_buffer, buffer)) client->failed(error.text);
  pthread_mutex_unlock(&lock);
}

KS_EXPORT const ks_gpu_backend kscope_plugin_rocprofiler = {.head = KS_PLUGIN_HEAD(ks_gpu_backend),
                                                            .start_before_kokkos =
                                                                start_before_kokkos,
                                                            .start = start,
                                                            .flush = flush,
                                                            .stop = stop};
