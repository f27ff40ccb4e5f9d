#include "gpu/api.h"

#include "record/measures.h"
#include "toolkit/tool.h"

#include <pthread.h>

static const ks_options *options;

static struct { const ks_gauge *blocks, *threads, *registers, *shared, *local; } shape_of;

typedef struct {
  ks_series *allocated, *freed, *occupied;
  double total;
  ks_hash_table
      addresses; // memory from before CUPTI started is freed too, and must not lower the total
} memory_side;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static memory_side device, host;

static bool start(const ks_options *settled, ks_error *error) {
  options = settled;
  const char *group = "GPU kernels, at their largest";
  shape_of.blocks = ks_gauge_create(group, "grid", "", KS_MERGE_MAX);
  shape_of.threads = ks_gauge_create(group, "block", "", KS_MERGE_MAX);
  shape_of.registers = ks_gauge_create(group, "registers", "", KS_MERGE_MAX);
  shape_of.shared = ks_gauge_create(group, "shared", "B", KS_MERGE_MAX);
  shape_of.local = ks_gauge_create(group, "local", "B", KS_MERGE_MAX);
  // APEX's names.
  device.allocated = ks_series_create("GPU: Bytes Allocated", "B");
  device.freed = ks_series_create("GPU: Bytes Freed", "B");
  device.occupied = ks_series_create("GPU: Total Bytes Occupied on Device", "B");
  host.allocated = ks_series_create("Host: Page-locked Bytes Allocated", "B");
  host.freed = ks_series_create("Host: Page-locked Bytes Freed", "B");
  host.occupied = ks_series_create("GPU: Total Bytes Occupied on Host", "B");
  return true;
}

void ks_gpu_api_note_shape(ks_timer *timer, const ks_kernel_shape *shape) {
  ks_gauge_record(shape_of.blocks, timer, shape->blocks);
  ks_gauge_record(shape_of.threads, timer, shape->threads_per_block);
  ks_gauge_record(shape_of.registers, timer, shape->registers);
  ks_gauge_record(shape_of.shared, timer, shape->shared_bytes);
  ks_gauge_record(shape_of.local, timer, shape->local_bytes);
}

static bool track(ks_hash_table *addresses, const ks_gpu_allocation *event) {
  void *address = (void *)(uintptr_t)event->address, *known;
  uint64_t hash = ks_hash_mix(event->address, 0);
  if (!event->is_release) return address && ks_hash_add(addresses, hash, address);
  ks_probe probe = ks_hash_probe(addresses, hash);
  while ((known = ks_hash_next(&probe)) && known != address) continue;
  if (known) ks_hash_remove(addresses, &probe);
  return known;
}

static void note_allocation(const ks_gpu_allocation *event) {
  memory_side *side = event->is_on_host ? &host : &device;
  double bytes = (double)event->bytes;
  pthread_mutex_lock(&lock);
  ks_series_record(event->is_release ? side->freed : side->allocated, bytes);
  if (track(&side->addresses, event))
    ks_series_record(side->occupied, side->total += event->is_release ? -bytes : bytes);
  pthread_mutex_unlock(&lock);
}

void ks_gpu_api_configure(ks_gpu_client *client) {
  client->wants_calls = options;
  client->wants_driver_calls = options && options->cuda_driver;
  client->allocation = note_allocation;
}

const ks_tool ks_tool_cuda_api = {
    .name = "cuda-api",
    .alias = "hip-api",
    .summary = "Adds CUDA, HIP or SYCL calls with the GPU work beneath them, allocation counters "
               "and kernel details.",
    .needs_times = true,
    .start = start,
};
