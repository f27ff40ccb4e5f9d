// Every launch passes through the driver, whichever runtime or library made it, so a few of its
// calls are all that timing needs.
#include "gpu/cuda/cuda_plugin.h"

#include <errno.h>

enum { MOST_DRIVER_CALLS = 2048 };

typedef enum {
  OTHER,
  // These three show their size, so the core may let them go without a record.
  KERNEL,
  CONFIGURED_KERNEL,
  COPY,
  OTHER_LAUNCH,
  OTHER_TRANSFER,
  ALLOCATION,
  MANAGED_ALLOCATION,
  BEGIN_CAPTURE,
  END_CAPTURE,
  MAKE_GRAPH
} call_role;

// The first that fits counts. A name that ends in `_` also fits without it.
static const struct {
  const char *prefix;
  call_role role;
} known_calls[] = {
    {"cuLaunchHostFunc", OTHER},
    {"cuLaunchKernel_", KERNEL},
    {"cuLaunchCooperativeKernel_", KERNEL},
    {"cuLaunchKernelEx_", CONFIGURED_KERNEL},
    {"cuLaunch", OTHER_LAUNCH},
    {"cuGraphLaunch", OTHER_LAUNCH},
    {"cuMemcpy_", COPY},
    {"cuMemcpyAsync_", COPY},
    {"cuMemcpyHtoD_v2", COPY},
    {"cuMemcpyDtoH_v2", COPY},
    {"cuMemcpyDtoD_v2", COPY},
    {"cuMemcpyHtoDAsync_v2", COPY},
    {"cuMemcpyDtoHAsync_v2", COPY},
    {"cuMemcpyDtoDAsync_v2", COPY},
    {"cuMemsetD8_v2", COPY},
    {"cuMemsetD8Async_", COPY},
    {"cuMemcpy", OTHER_TRANSFER},
    {"cuMemset", OTHER_TRANSFER},
    {"cuMemAllocManaged", MANAGED_ALLOCATION},
    {"cuMemAlloc", ALLOCATION},
    {"cuMemFree", ALLOCATION},
    {"cuMemHostAlloc", ALLOCATION},
    {"cuMemHostRegister", ALLOCATION},
    {"cuStreamBeginCapture", BEGIN_CAPTURE},
    {"cuStreamEndCapture", END_CAPTURE},
    {"cuGraphInstantiate", MAKE_GRAPH},
};

static uint8_t roles[MOST_DRIVER_CALLS];
// A launch into a graph that is being captured does no work until the graph is launched.
static KS_FAST_THREAD_LOCAL int captures;

static call_role role_of(const char *name) {
  char padded[128];
  snprintf(padded, sizeof padded, "%s_", name);
  for (size_t i = 0; i < KS_COUNT(known_calls); i++)
    if (strncmp(padded, known_calls[i].prefix, strlen(known_calls[i].prefix)) == 0)
      return known_calls[i].role;
  return OTHER;
}

// CUPTI's ids have 32 bits. An id is taken to be the one that lies nearest to the latest launch's.
static _Atomic uint64_t latest_id;

uint64_t ks_cuda_widened(uint32_t correlation) {
  uint64_t latest = KS_GET(latest_id);
  return !latest ? correlation : latest + (uint64_t)(int32_t)(correlation - (uint32_t)latest);
}

typedef struct {
  CUfunction function;
  uint64_t blocks, threads, shared_bytes;
} kernel_launch;

// A cooperative launch starts with the same parameters as a plain one.
static kernel_launch kernel_of(call_role role, const void *parameters) {
  const cuLaunchKernel_params *plain = parameters;
  const cuLaunchKernelEx_params *configured = parameters;
#define LAUNCH_OF(function, shape)                                                                 \
  (kernel_launch) {                                                                                \
    function, (uint64_t)(shape)->gridDimX *(shape)->gridDimY *(shape)->gridDimZ,                   \
        (uint64_t)(shape)->blockDimX *(shape)->blockDimY *(shape)->blockDimZ,                      \
        (shape)->sharedMemBytes                                                                    \
  }
  if (role == KERNEL) return LAUNCH_OF(plain->f, plain);
  return configured->config ? LAUNCH_OF(configured->f, configured->config) : (kernel_launch){0};
}

// All the copies and fills that have this role take their size in bytes as the third word.
static ks_gpu_operation operation_of(call_role role, CUpti_CallbackId id, const void *parameters) {
  if (role == COPY) {
    const cuMemcpy_params *copy = parameters;
    return (ks_gpu_operation){.kind = KS_GPU_COPY, .function = id, .size = copy->ByteCount};
  }
  kernel_launch kernel = kernel_of(role, parameters);
  uint64_t shape = kernel.threads << 32 | kernel.shared_bytes;
  return (ks_gpu_operation){.kind = KS_GPU_KERNEL,
                            .function = ks_hash_mix((uintptr_t)kernel.function, shape),
                            .size = kernel.blocks};
}

// Records are switched for the whole process, so only while one thread makes all the launches.
static bool is_only_launcher(void) {
  static atomic_flag has_launcher = ATOMIC_FLAG_INIT;
  static KS_FAST_THREAD_LOCAL bool has_launched;
  if (!has_launched && atomic_flag_test_and_set(&has_launcher)) ks_cuda_record_everything();
  has_launched = true;
  return !ks_cuda_records_everything();
}

static void begin_work(call_role role, CUpti_CallbackId id, const CUpti_CallbackData *call,
                       uint64_t correlation) {
  bool is_kernel = role == KERNEL || role == CONFIGURED_KERNEL;
  if (is_only_launcher() && role <= COPY) {
    ks_gpu_operation operation = operation_of(role, id, call->functionParams);
    operation.correlation = correlation;
    ks_cuda_switch_records(is_kernel ? KS_KERNELS : KS_TRANSFERS,
                           ks_cuda.client->offer(&operation));
    return;
  }
  for (ks_cuda_switch which = 0; which < KS_SWITCH_COUNT; which++)
    ks_cuda_switch_records(which, true);
  ks_cuda.client->launch(correlation, (is_kernel || role == OTHER_LAUNCH) && !captures);
}

static void enter(call_role role, CUpti_CallbackId id, const CUpti_CallbackData *call) {
  uint64_t correlation = ks_cuda_widened(call->correlationId);
  KS_SET(latest_id, correlation);
  if (role <= OTHER_TRANSFER)
    begin_work(role, id, call, correlation);
  else if (role <= MANAGED_ALLOCATION)
    ks_cuda.client->allocating(correlation);
  else // a graph's kernels are prepared for their records as it is made
    ks_cuda_record_everything();
}

static void leave(call_role role, const CUpti_CallbackData *call) {
  bool failed = *(const CUresult *)call->functionReturnValue != CUDA_SUCCESS;
  bool is_kernel = role == KERNEL || role == CONFIGURED_KERNEL;
  uint64_t correlation = ks_cuda_widened(call->correlationId);
  if (is_kernel || role == OTHER_LAUNCH) {
    if (failed) ks_cuda.client->launch_failed(correlation);
    if (!failed && is_kernel)
      ks_cuda_note_function(kernel_of(role, call->functionParams).function, call);
  } else if (role <= MANAGED_ALLOCATION) {
    if (role == MANAGED_ALLOCATION && !failed) ks_cuda_record_migrations();
    ks_cuda.client->returned(correlation, failed);
  }
  if (role == BEGIN_CAPTURE && !failed) captures++;
  if (role == END_CAPTURE && captures > 0) captures--;
}

void CUPTIAPI ks_cuda_on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void *data) {
  static KS_FAST_THREAD_LOCAL bool is_inside; // the plug-in makes calls of its own
  if (is_inside) return;
  is_inside = true;
  int program_errno = errno;
  const CUpti_CallbackData *call = data;
  const ks_gpu_client *client = ks_cuda.client;
  bool is_driver = domain == CUPTI_CB_DOMAIN_DRIVER_API;
  bool is_shown = is_driver ? client->wants_driver_calls : client->wants_calls;
  call_role role = is_driver && id < MOST_DRIVER_CALLS ? roles[id] : OTHER;
  if (call->callbackSite == CUPTI_API_ENTER) {
    if (is_shown) *call->correlationData = client->enter_call(call->functionName);
    if (role != OTHER) enter(role, id, call);
  } else {
    if (is_shown) client->leave_call(*call->correlationData);
    if (role != OTHER) leave(role, call);
  }
  errno = program_errno;
  is_inside = false;
}

static bool watch_domain(bool is_wanted, CUpti_CallbackDomain domain, ks_error *error) {
  return !is_wanted ||
         ks_cupti_succeeded(ks_cuda.cuptiEnableDomain(1, ks_cuda.subscriber, domain), error);
}

bool ks_cuda_watch_calls(ks_error *error) {
  const CUpti_CallbackDomain driver = CUPTI_CB_DOMAIN_DRIVER_API;
  for (CUpti_CallbackId id = 1; id < MOST_DRIVER_CALLS; id++) {
    const char *name;
    if (ks_cuda.cuptiGetCallbackName(driver, id, &name) != CUPTI_SUCCESS || !name) continue;
    roles[id] = role_of(name);
    if (roles[id] &&
        !ks_cupti_succeeded(ks_cuda.cuptiEnableCallback(1, ks_cuda.subscriber, driver, id), error))
      return false;
  }
  ks_cuda.cuptiGetLastError(); // of the ids that do not exist
  return watch_domain(ks_cuda.client->wants_calls, CUPTI_CB_DOMAIN_RUNTIME_API, error) &&
         watch_domain(ks_cuda.client->wants_driver_calls, driver, error);
}
