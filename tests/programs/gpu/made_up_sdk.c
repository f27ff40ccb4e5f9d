// Stands in for rocprofiler-sdk and HIP, on a node with a CPU and two MI300s. It aborts where the
// real SDK would refuse a call for its order. MADE_UP_VERSION is the SDK's.
// Faults: the name of a function, which then fails; and of records: late, reversed, lost, zero,
// absurd, short, dropped; and deaf, for no sign of a launch.
#include "made_up_sdk.h"

#include <dlfcn.h>
#include <pthread.h>

enum {
  MOST_WAITING = 1 << 16,
  LATE_FLUSHES = 3,
  AXPY = 41,
  FILL,
  MALLOC = 7,
  FREE,
  LAUNCH,
  SIGNAL
};
#define CLOCK_AHEAD 123456789000000u

made_up_sdk sdk;
static ks_sdk_tool *tool;
static ks_sdk_buffer_callback *take_buffer;
static ks_sdk_id_callback *give_id;
static uint64_t work_context, dropped;
static struct {
  uint64_t context;
  ks_sdk_any_callback *callback;
  void *data;
} tracers[KS_SDK_CALLBACK_TRACING_CODE_OBJECT + 1];

typedef struct {
  uint64_t ready;
  unsigned flushes_to_miss;
  union {
    ks_sdk_kernel_record kernel;
    ks_sdk_copy_record copy;
  };
} record;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static record waiting[MOST_WAITING];
static size_t waiting_count;

SDK(create_context, (uint64_t * context)) {
  require(sdk.is_initializing && !*context);
  *context = ++sdk.context_count;
  return STATUS;
}

SDK(start_context, (uint64_t context)) {
  sdk.is_active[context] = !STATUS;
  return STATUS;
}

SDK(stop_context, (uint64_t context)) {
  require(sdk.is_active[context] && !sdk.is_finalized);
  sdk.is_active[context] = false;
  return 0;
}

SDK(create_buffer, (uint64_t context, size_t size, size_t watermark, int policy,
                    ks_sdk_buffer_callback *callback, void *data, uint64_t *buffer)) {
  require(sdk.is_initializing && watermark <= size);
  take_buffer = callback;
  work_context = *buffer = context;
  return STATUS;
}

SDK(configure_buffer_tracing_service,
    (uint64_t context, int kind, uint32_t *operations, size_t count, uint64_t buffer)) {
  require(sdk.is_initializing && buffer == context);
  return STATUS;
}

SDK(configure_callback_tracing_service, (uint64_t context, int kind, uint32_t *operations,
                                         size_t count, ks_sdk_any_callback *callback, void *data)) {
  require(sdk.is_initializing && !tracers[kind].callback);
  tracers[kind].context = context;
  tracers[kind].callback = callback;
  tracers[kind].data = data;
  return STATUS;
}

SDK(configure_external_correlation_id_request_service,
    (uint64_t context, int *kinds, size_t count, ks_sdk_id_callback *callback, void *data)) {
  require(sdk.is_initializing && context == work_context);
  give_id = callback;
  return STATUS;
}

SDK(query_callback_tracing_kind_operation_name,
    (int kind, uint32_t operation, const char **name, uint64_t *length)) {
  static const char *const names[] = {[MALLOC] = "hipMalloc",
                                      [FREE] = "hipFree",
                                      [LAUNCH] = "hipLaunchKernel",
                                      [SIGNAL] = "hsa_signal_store_screlease"};
  *name = names[operation];
  return STATUS;
}

SDK(query_available_agents,
    (int version, ks_sdk_agents_callback *callback, size_t size, void *data)) {
  ks_sdk_agent cpu = {.id = CPU, .type = 1};
  ks_sdk_agent first = {.id = FIRST_GPU,
                        .type = KS_SDK_AGENT_TYPE_GPU,
                        .max_waves_per_simd = 8,
                        .lds_size_in_kb = 64,
                        .wave_front_size = 64,
                        .cu_count = 304,
                        .product_name = "Made-up MI300",
                        .simd_per_cu = 4,
                        .gfx_target_version = setting("MADE_UP_TARGET", 90402)};
  ks_sdk_agent second = first;
  second.id++;
  return STATUS ? STATUS : callback(version, (const void *[]){&cpu, &first, &second}, 3, data);
}

SDK(get_timestamp, (uint64_t * nanoseconds)) {
  *nanoseconds = ks_clock_nanoseconds() + CLOCK_AHEAD;
  return STATUS;
}

KS_EXPORT const char *rocprofiler_get_status_string(int status);
const char *rocprofiler_get_status_string(int status) { return "as the script says"; }

static void *deliver(void *unused) {
  static record done[MOST_WAITING];
  static ks_sdk_header headers[MOST_WAITING], *addresses[MOST_WAITING];
  size_t count = 0, kept = 0;
  pthread_mutex_lock(&lock);
  uint64_t now = ks_clock_nanoseconds();
  for (record *one = waiting; one < waiting + waiting_count; one++) {
    if (one->ready > now || one->flushes_to_miss--)
      waiting[kept++] = *one;
    else
      done[count++] = *one;
  }
  waiting_count = kept;
  uint64_t dropped_so_far = dropped;
  pthread_mutex_unlock(&lock);
  for (size_t i = 0; i < count; i++) {
    const ks_sdk_span *span = &done[has_fault("reversed") ? count - 1 - i : i].kernel.span;
    headers[i] = (ks_sdk_header){KS_SDK_BUFFER_CATEGORY_TRACING, span->kind, span};
    addresses[i] = &headers[i];
  }
  if (count) take_buffer(work_context, work_context, addresses, count, NULL, dropped_so_far);
  return NULL;
}

SDK(flush_buffer, (uint64_t buffer)) {
  require(!sdk.is_finalized);
  pthread_t thread;
  if (STATUS || pthread_create(&thread, NULL, deliver, NULL)) return 1;
  return pthread_join(thread, NULL);
}

static void trace(uint32_t kind, uint32_t operation, uint32_t phase, const void *payload,
                  uint64_t *kept) {
  if (!sdk.is_active[tracers[kind].context]) return;
  ks_sdk_event event = {kind, operation, phase, payload};
  if (sdk.version < KS_SDK_OF_ROCM_7)
    ((void (*)(ks_sdk_callback_6, uint64_t *, void *))tracers[kind].callback)(
        (ks_sdk_callback_6){.event = event}, kept, tracers[kind].data);
  else
    ((void (*)(ks_sdk_callback_7, uint64_t *, void *))tracers[kind].callback)(
        (ks_sdk_callback_7){.event = event}, kept, tracers[kind].data);
}

#define CALL(kind, operation, payload, body)                                                       \
  do {                                                                                             \
    uint64_t kept_##operation = 0;                                                                 \
    trace(KS_SDK_CALLBACK_TRACING_##kind, operation, 1, payload, &kept_##operation);               \
    body;                                                                                          \
    trace(KS_SDK_CALLBACK_TRACING_##kind, operation, 2, payload, &kept_##operation);               \
  } while (false)

static void submit(record added, uint64_t nanoseconds) {
  ks_sdk_span *span = &added.kernel.span;
  if (sdk.is_active[work_context] && !has_fault("deaf"))
    give_id(0, work_context, (int)span->kind, 0, 0, &span->external, NULL);
  uint64_t start = enqueue(nanoseconds);
  if (!span->external || has_fault("lost")) return;
  span->size = has_fault("short") ? sizeof *span : 184;
  span->start_timestamp = start + CLOCK_AHEAD;
  span->end_timestamp = span->start_timestamp + (has_fault("zero")     ? 0
                                                 : has_fault("absurd") ? CLOCK_AHEAD
                                                                       : nanoseconds);
  added.ready = start + nanoseconds;
  added.flushes_to_miss = has_fault("late") ? LATE_FLUSHES : 0;
  pthread_mutex_lock(&lock);
  require(waiting_count < MOST_WAITING);
  if (has_fault("dropped"))
    dropped++;
  else
    waiting[waiting_count++] = added;
  pthread_mutex_unlock(&lock);
}

static void dispatch(uint64_t kernel, unsigned queue, uint64_t nanoseconds) {
  static uint64_t dispatches;
  ks_sdk_dispatch info = {.agent_id = FIRST_GPU,
                          .queue_id = queue,
                          .kernel_id = kernel,
                          .dispatch_id = ++dispatches,
                          .private_segment_size = 48,
                          .group_segment_size = setting("MADE_UP_SHARED", 1024),
                          .workgroup_size = {1, 256, 1},
                          .grid_size = {100, 256, 1}};
  count_dispatch(&info);
  submit((record){.kernel = {{.kind = KS_SDK_BUFFER_TRACING_KERNEL_DISPATCH}, info}}, nanoseconds);
}

static void launch(unsigned queue, uint64_t nanoseconds) {
  CALL(HIP_RUNTIME_API, LAUNCH, NULL,
       CALL(HSA_CORE_API, SIGNAL, NULL, dispatch(AXPY, queue, nanoseconds)));
}

static void copy(size_t bytes, uint64_t nanoseconds) {
  ks_sdk_span span = {.kind = KS_SDK_BUFFER_TRACING_MEMORY_COPY,
                      .operation = KS_SDK_MEMORY_COPY_HOST_TO_DEVICE};
  submit((record){.copy = {span, FIRST_GPU, CPU, bytes}}, nanoseconds);
}

static void other(const char *step) {
  static char block[4096];
  void *address = NULL;
  ks_sdk_memory_call allocation = {0, &address, sizeof block}, release = {0, block, 0};
  if (strcmp(step, "malloc") == 0) CALL(HIP_RUNTIME_API, MALLOC, &allocation, address = block);
  if (strcmp(step, "free") == 0) CALL(HIP_RUNTIME_API, FREE, &release, (void)0);
  if (strcmp(step, "memset") == 0) dispatch(FILL, 0, 5000);
}

static void finalize(void) {
  tool->finalize(tool->tool_data);
  sdk.is_finalized = true;
}

static void load_kernel(uint64_t id, const char *name) {
  ks_sdk_symbol symbol = {.size = sizeof symbol,
                          .kernel_id = id,
                          .kernel_name = name,
                          .sgpr_count = 32,
                          .arch_vgpr_count = setting("MADE_UP_REGISTERS", 92),
                          .accum_vgpr_count = 12};
  trace(KS_SDK_CALLBACK_TRACING_CODE_OBJECT, KS_SDK_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER,
        KS_SDK_CALLBACK_PHASE_ENTER, &symbol, &(uint64_t){0});
}

// Like the real one, it takes no library after a list's last colon. Here only the first is a tool.
static void start(void) {
  const char *list = getenv("ROCP_TOOL_LIBRARIES");
  if (!list) return;
  require(!strchr(list, ':') || list[strlen(list) - 1] == ':');
  char *path = strndup(list, strcspn(list, ":"));
  ks_sdk_tool *(*configure)(uint32_t, const char *, uint32_t, void *) =
      dlsym(dlopen(path, RTLD_LAZY), "rocprofiler_configure");
  free(path);
  require(configure);
  sdk.version = setting("MADE_UP_VERSION", KS_SDK_OF_ROCM_7);
  if (!(tool = configure(sdk.version, "", 0, NULL))) return;
  atexit(finalize);
  sdk.is_initializing = true;
  tool->initialize(NULL, tool->tool_data);
  sdk.is_initializing = false;
  load_kernel(AXPY, "axpy_kernel.kd");
  load_kernel(FILL, "__amd_rocclr_fillBufferAligned.kd");
}

made_up_runtime made_up = {start, launch, copy, wait_for_gpu, other, NULL, 0};
