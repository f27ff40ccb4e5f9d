#include "gpu/sycl/handles.h"

#include "base/hash_table.h"
#include "gpu/correlation.h"
#include "gpu/sycl/ur.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
  const void *handle;
  void *description; // NULL once it is forgotten
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table entries;
static ks_ur_device devices[KS_MOST_DEVICES];
static uint32_t device_count, queue_count;

static entry *entry_of(const void *handle, bool may_add) {
  uint64_t hash = ks_hash_mix((uintptr_t)handle, 0);
  entry *found;
  for (ks_probe probe = ks_hash_probe(&entries, hash); (found = ks_hash_next(&probe));)
    if (found->handle == handle) return found;
  if (!may_add || !(found = malloc(sizeof *found))) return NULL;
  *found = (entry){.handle = handle};
  if (ks_hash_add(&entries, hash, found)) return found;
  free(found);
  return NULL;
}

static ks_ur_device *device_of(void *handle) {
  for (uint32_t i = 0; i < device_count; i++)
    if (devices[i].handle == handle) return &devices[i];
  if (device_count == KS_MOST_DEVICES) return NULL;
  devices[device_count] = (ks_ur_device){.handle = handle, .number = device_count};
  return &devices[device_count++];
}

static ks_ur_queue *describe_queue(void *handle) {
  void *context, *device;
  if (ks_ur.urQueueGetInfo(handle, KS_UR_QUEUE_INFO_CONTEXT, sizeof context, &context, NULL) ||
      ks_ur.urQueueGetInfo(handle, KS_UR_QUEUE_INFO_DEVICE, sizeof device, &device, NULL))
    return NULL;
  ks_ur_queue *queue = device_of(device) ? malloc(sizeof *queue) : NULL;
  if (queue)
    *queue =
        (ks_ur_queue){.context = context, .device = device_of(device), .number = ++queue_count};
  return queue;
}

// What an adapter does not know stays zero.
static ks_ur_kernel *describe_kernel(void *handle, void *device) {
  size_t length = 0;
  ks_ur.urKernelGetInfo(handle, KS_UR_KERNEL_INFO_FUNCTION_NAME, 0, NULL, &length);
  ks_ur_kernel *kernel = calloc(1, sizeof *kernel + length + 1);
  if (!kernel) return NULL;
  if (length)
    ks_ur.urKernelGetInfo(handle, KS_UR_KERNEL_INFO_FUNCTION_NAME, length, kernel->name, NULL);
  ks_ur.urKernelGetInfo(handle, KS_UR_KERNEL_INFO_NUM_REGS, sizeof kernel->registers,
                        &kernel->registers, NULL);
  ks_ur.urKernelGetGroupInfo(handle, device, KS_UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE,
                             sizeof kernel->local_bytes, &kernel->local_bytes, NULL);
  ks_ur.urKernelGetGroupInfo(handle, device, KS_UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE,
                             sizeof kernel->private_bytes, &kernel->private_bytes, NULL);
  return kernel;
}

// Of a kernel if its queue is given, else of a queue.
static void *description_of(void *handle, const ks_ur_queue *queue) {
  pthread_mutex_lock(&lock);
  entry *found = entry_of(handle, true);
  if (found && !found->description)
    found->description =
        queue ? (void *)describe_kernel(handle, queue->device->handle) : describe_queue(handle);
  void *description = found ? found->description : NULL;
  pthread_mutex_unlock(&lock);
  return description;
}

ks_ur_queue *ks_ur_queue_of(void *handle) { return description_of(handle, NULL); }

const ks_ur_kernel *ks_ur_kernel_of(void *handle, const ks_ur_queue *queue) {
  return description_of(handle, queue);
}

void ks_ur_forget(const void *handle) {
  pthread_mutex_lock(&lock);
  entry *found = entry_of(handle, false);
  if (found) found->description = NULL;
  pthread_mutex_unlock(&lock);
}
