// Translates CUPTI's callbacks and activity records for the core. Every launch passes through the
// driver, whichever runtime or library made it, so those few driver calls are all that timing
// needs.
#include "gpu/backend.h"

#include <cupti.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

// A buffer is delivered only when it is full or the GPU is idle, so small ones lose less in a
// crash.
enum { BUFFER_BYTES = 128 << 10, MOST_BUFFERS = 512, MOST_DRIVER_CALLS = 2048 };

typedef enum { OTHER, LAUNCH, TRANSFER, BEGIN_CAPTURE, END_CAPTURE } call_role;

static const CUpti_ActivityKind activities[] = {
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};

static const ks_gpu_client *client;
static CUpti_SubscriberHandle subscriber;
static uint8_t roles[MOST_DRIVER_CALLS];
static _Atomic int buffers_out;
static uint64_t clock_offset;
// A launch into a graph that is being captured does no work until the graph is launched.
static _Thread_local int captures;

static bool begins(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

static call_role role_of(const char *name) {
  if (begins(name, "cuLaunchHostFunc")) return OTHER;
  if (begins(name, "cuLaunch") || begins(name, "cuGraphLaunch")) return LAUNCH;
  if (begins(name, "cuMemcpy") || begins(name, "cuMemset")) return TRANSFER;
  if (begins(name, "cuStreamBeginCapture")) return BEGIN_CAPTURE;
  return begins(name, "cuStreamEndCapture") ? END_CAPTURE : OTHER;
}

// CUPTI's ids have 32 bits. An id is taken to be the one that lies nearest to the latest launch's.
static _Atomic uint64_t latest_id;

static uint64_t widened(uint32_t id) {
  uint64_t latest = KS_GET(latest_id);
  return !latest ? id : latest + (uint64_t)(int32_t)(id - (uint32_t)latest);
}

static void CUPTIAPI on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                             const void *data) {
  const CUpti_CallbackData *call = data;
  bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  bool is_shown = is_driver ? client->wants_driver_calls : client->wants_calls;
  call_role role = is_driver && id < MOST_DRIVER_CALLS ? roles[id] : OTHER;
  if (call->callbackSite == CUPTI_API_ENTER) {
    if (is_shown) *call->correlationData = client->enter_call(call->functionName);
    if (role != LAUNCH && role != TRANSFER) return;
    uint64_t correlation = widened(call->correlationId);
    KS_SET(latest_id, correlation);
    client->launch(correlation, role == LAUNCH && !captures);
    return;
  }
  if (is_shown) client->leave_call(*call->correlationData);
  bool failed = role != OTHER && *(const CUresult *)call->functionReturnValue != CUDA_SUCCESS;
  if (role == LAUNCH && failed) client->launch_failed(widened(call->correlationId));
  if (role == BEGIN_CAPTURE && !failed) captures++;
  if (role == END_CAPTURE && captures > 0) captures--;
}

static uint64_t on_our_clock(uint64_t time) { return time ? time + clock_offset : 0; }

#define WORK_OF(record, work_kind, work_name, byte_count)                                          \
  (ks_device_work) {                                                                               \
    widened((record)->correlationId), (record)->deviceId, work_kind, work_name,                    \
        on_our_clock((record)->start), on_our_clock((record)->end), byte_count, (record)->streamId \
  }

static void report_kernel(const CUpti_ActivityKernel9 *kernel) {
  ks_kernel_shape shape = {
      .blocks = (double)kernel->gridX * kernel->gridY * kernel->gridZ,
      .threads_per_block = (double)kernel->blockX * kernel->blockY * kernel->blockZ,
      .registers = kernel->registersPerThread,
      .shared_bytes = (double)kernel->staticSharedMemory + kernel->dynamicSharedMemory,
      .local_bytes = kernel->localMemoryPerThread};
  client->work(&WORK_OF(kernel, KS_GPU_KERNEL, kernel->name ? kernel->name : "", 0), &shape);
}

static const char *copy_name(CUpti_ActivityMemcpyKind kind) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA: return "Memcpy HtoD";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH: return "Memcpy DtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH: return "Memcpy HtoH";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP: return "Memcpy PtoP";
    default: return "Memcpy DtoD";
  }
}

static void report_allocation(const CUpti_ActivityMemory3 *memory) {
  CUpti_ActivityMemoryKind kind = memory->memoryKind;
  if (kind == CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC ||
      kind == CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC)
    return;
  client->allocation(&(ks_gpu_allocation){
      memory->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE,
      kind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED, memory->address, memory->bytes});
}

// Newer record types only add members to those named here, which CUDA 12 has too.
static void report(const CUpti_Activity *record) {
  const CUpti_ActivityMemcpy5 *copy = (const void *)record;
  const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)record;
  const CUpti_ActivityMemset4 *fill = (const void *)record;
  switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: report_kernel((const void *)record); break;
    case CUPTI_ACTIVITY_KIND_MEMCPY:
      client->work(&WORK_OF(copy, KS_GPU_COPY, copy_name(copy->copyKind), copy->bytes), NULL);
      break;
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
      client->work(&WORK_OF(peer_copy, KS_GPU_COPY, "Memcpy PtoP", peer_copy->bytes), NULL);
      break;
    case CUPTI_ACTIVITY_KIND_MEMSET:
      client->work(&WORK_OF(fill, KS_GPU_COPY, "Memset", fill->bytes), NULL);
      break;
    case CUPTI_ACTIVITY_KIND_MEMORY2: report_allocation((const void *)record); break;
    default: break;
  }
}

// Given no buffer, CUPTI drops records and counts them.
static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
  *buffer = buffers_out < MOST_BUFFERS ? malloc(BUFFER_BYTES) : NULL;
  *size = *buffer ? BUFFER_BYTES : 0;
  *most_records = 0;
  if (*buffer) buffers_out++;
}

static void report_dropped(CUcontext context, uint32_t stream) {
  size_t count = 0;
  if (cuptiActivityGetNumDroppedRecords(context, stream, &count) == CUPTI_SUCCESS && count)
    client->dropped(count);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
  for (CUpti_Activity *record = NULL;
       used && cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;)
    report(record);
  if (buffer) buffers_out--;
  free(buffer);
  report_dropped(context, stream);
}

static bool succeeded(CUptiResult result, ks_error *error) {
  const char *text = "an unknown error";
  if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
    text = "another profiler, such as Nsight, holds it";
  else if (result != CUPTI_SUCCESS && !dlopen("libcuda.so.1", RTLD_LAZY))
    text = "it found no usable CUDA driver";
  else
    cuptiGetResultString(result, &text);
  if (result != CUPTI_SUCCESS) snprintf(error->text, sizeof error->text, "%s", text);
  return result == CUPTI_SUCCESS;
}

// CUPTI's version was a plain count until CUDA 13.
static unsigned cuda_major_of(uint32_t cupti_version) {
  return cupti_version >= 130000 ? cupti_version / 10000 : cupti_version >= 19 ? 12 : 11;
}

static bool versions_agree(ks_error *error) {
  const unsigned built_for = CUDA_VERSION / 1000;
  uint32_t cupti_version = 0;
  int runtime_version = CUDA_VERSION;
  int (*get_runtime_version)(int *) = dlsym(RTLD_DEFAULT, "cudaRuntimeGetVersion");
  if (get_runtime_version) get_runtime_version(&runtime_version);
  dlerror();
  if (!succeeded(cuptiGetVersion(&cupti_version), error)) return false;
  unsigned found = cuda_major_of(cupti_version) != built_for ? cuda_major_of(cupti_version)
                                                             : (unsigned)runtime_version / 1000;
  if (found != built_for)
    snprintf(error->text, sizeof error->text,
             "kscope was built for CUDA %u and this program uses CUDA %u", built_for, found);
  return found == built_for;
}

static bool enable_callbacks(ks_error *error) {
  for (CUpti_CallbackId id = 1; id < MOST_DRIVER_CALLS; id++) {
    const char *name;
    if (cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || !name)
      continue;
    roles[id] = role_of(name);
    if (roles[id] &&
        !succeeded(cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id), error))
      return false;
  }
  cuptiGetLastError(); // of the ids that do not exist
  return (!client->wants_calls ||
          succeeded(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API), error)) &&
         (!client->wants_driver_calls ||
          succeeded(cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API), error));
}

static bool enable_activities(ks_error *error) {
  if (!succeeded(cuptiActivityRegisterCallbacks(give_buffer, take_buffer), error)) return false;
  for (size_t i = 0; i < KS_COUNT(activities); i++)
    if (!succeeded(cuptiActivityEnable(activities[i]), error)) return false;
  return !client->wants_calls || succeeded(cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMORY2), error);
}

static void stop(void) {
  for (size_t i = 0; i < KS_COUNT(activities); i++) cuptiActivityDisable(activities[i]);
  if (client->wants_calls) cuptiActivityDisable(CUPTI_ACTIVITY_KIND_MEMORY2);
  cuptiUnsubscribe(subscriber);
}

// The highest of a few tries is the one that was interrupted least.
static void compare_clocks(void) {
  for (int try = 0; try < 4; try++) {
    uint64_t ours = ks_clock_nanoseconds(), theirs = 0;
    cuptiGetTimestamp(&theirs);
    if (!try || (int64_t)(ours - theirs - clock_offset) > 0) clock_offset = ours - theirs;
  }
}

// Subscribing comes first, since only it fails when another profiler is there.
static bool start(const ks_gpu_client *given, ks_error *error) {
  client = given;
  if (!versions_agree(error) || !succeeded(cuptiSubscribe(&subscriber, on_call, NULL), error))
    return false;
  compare_clocks();
  if (enable_callbacks(error) && enable_activities(error)) return true;
  stop();
  return false;
}

static void flush(bool force) {
  cuptiActivityFlushAll(force ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  if (force) report_dropped(NULL, 0);
}

KS_EXPORT const ks_gpu_backend kscope_plugin_cupti = {KS_PLUGIN_HEAD(ks_gpu_backend), NULL, start,
                                                      flush, stop};
