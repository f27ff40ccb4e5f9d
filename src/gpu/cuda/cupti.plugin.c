// The back end for CUDA.
#include "gpu/cuda/cuda_plugin.h"

#include <unistd.h>

static void stop(void) {
  ks_cuda_stop_records();
  ks_cuda.cuptiUnsubscribe(ks_cuda.subscriber);
}

// The highest of a few tries is the one that was interrupted least.
static void compare_clocks(void) {
  for (int try = 0; try < 4; try++) {
    uint64_t ours = ks_clock_nanoseconds(), theirs = 0;
    ks_cuda.cuptiGetTimestamp(&theirs);
    if (!try || (int64_t)(ours - theirs - ks_cuda.clock_offset) > 0)
      ks_cuda.clock_offset = ours - theirs;
  }
}

// Counters start before the first kernel: the count of resident warps goes up and down from zero,
// and so is wrong for good if it is set up while a kernel runs.
static void meet_device(void) {
  CUdevice device = 0;
  if (ks_cuda.cuCtxGetDevice(&device) == CUDA_SUCCESS) ks_cuda_describe_device((uint32_t)device);
  if (ks_cuda.client->sample_counters)
    ks_cuda.client->sample_counters(&ks_cuda_counters, (uint32_t)device);
}

// Subscribing comes first, since only it fails when another profiler is there.
static bool start(const ks_gpu_client *client, ks_error *error) {
  ks_cuda.client = client;
  if (!ks_cuda_open(error) ||
      !ks_cupti_succeeded(ks_cuda.cuptiSubscribe(&ks_cuda.subscriber, ks_cuda_on_call, NULL),
                          error))
    return false;
  compare_clocks();
  if (!ks_cuda_start_records(error) || !ks_cuda_watch_calls(error)) {
    stop();
    return false;
  }
  meet_device();
  return true;
}

// An older driver can put an event only behind the blocking streams, which Kokkos's own are.
static CUresult record_after_all_work(CUevent event) {
  CUcontext context;
  if (ks_cuda.record_after_context && ks_cuda.cuCtxGetCurrent(&context) == CUDA_SUCCESS)
    return ks_cuda.record_after_context(context, event);
  return ks_cuda.cuEventRecord(event, CU_STREAM_LEGACY);
}

static bool await_work(double seconds) {
  CUevent event;
  if (ks_cuda.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) return false;
  CUresult result = record_after_all_work(event);
  uint64_t deadline = ks_clock_nanoseconds() + (uint64_t)(seconds * 1e9);
  if (result == CUDA_SUCCESS)
    while ((result = ks_cuda.cuEventQuery(event)) == CUDA_ERROR_NOT_READY &&
           ks_clock_nanoseconds() < deadline)
      usleep(100);
  ks_cuda.cuEventDestroy_v2(event);
  return result == CUDA_SUCCESS;
}

KS_EXPORT const ks_gpu_backend kscope_plugin_cupti = {
    KS_PLUGIN_HEAD(ks_gpu_backend), .start = start, .flush = ks_cuda_flush_records, .stop = stop,
    .await_work = await_work};
