// What the records leave out: a device's limits and ceilings, and a kernel's local memory.
#include "gpu/cuda/cuda_plugin.h"

#include "base/spinlock.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_FUNCTIONS = 1 << 14, LONGEST_PROBE = 32 };

static uint32_t attribute(CUdevice device, CUdevice_attribute which) {
  int value = 0;
  return ks_cuda.cuDeviceGetAttribute(&value, which, device) == CUDA_SUCCESS ? (uint32_t)value : 0;
}

static double pci_number(const char *bus_id, const char *file) {
  char path[128], text[32];
  snprintf(path, sizeof path, "/sys/bus/pci/devices/%s/%s", bus_id, file);
  FILE *stream = fopen(path, "re");
  bool is_read = stream && fgets(text, sizeof text, stream);
  if (stream) fclose(stream);
  return is_read ? (double)strtol(text, NULL, 10) : 0;
}

// An idle link slows down, so its speed is the highest that both of its ends allow.
static double link_rate(CUdevice device) {
  char bus_id[32] = "";
  if (ks_cuda.cuDeviceGetPCIBusId(bus_id, sizeof bus_id, device) != CUDA_SUCCESS) return 0;
  for (char *letter = bus_id; *letter; letter++) *letter = (char)tolower(*letter);
  double speed = pci_number(bus_id, "max_link_speed"),
         port = pci_number(bus_id, "../max_link_speed");
  if (port > 0) speed = KS_MIN(speed, port);
  double payload = speed < 8 ? 8.0 / 10 : 128.0 / 130;
  return speed * 1e9 * payload / 8 * pci_number(bus_id, "current_link_width");
}

// The driver does not give the units and lanes; they follow the compute capability.
static ks_gpu_device facts_of(CUdevice device) {
#define ATTRIBUTE(name) attribute(device, CU_DEVICE_ATTRIBUTE_##name)
  uint32_t capability =
      10 * ATTRIBUTE(COMPUTE_CAPABILITY_MAJOR) + ATTRIBUTE(COMPUTE_CAPABILITY_MINOR);
  ks_gpu_device facts = {.multiprocessors = ATTRIBUTE(MULTIPROCESSOR_COUNT),
                         .warp_size = 32,
                         .most_warps = ATTRIBUTE(MAX_THREADS_PER_MULTIPROCESSOR) / 32,
                         .most_blocks = ATTRIBUTE(MAX_BLOCKS_PER_MULTIPROCESSOR),
                         .registers = ATTRIBUTE(MAX_REGISTERS_PER_MULTIPROCESSOR),
                         .partitions = capability == 60 ? 2 : 4,
                         .register_unit = 256,
                         .most_thread_registers = 255,
                         .shared_bytes = ATTRIBUTE(MAX_SHARED_MEMORY_PER_MULTIPROCESSOR),
                         .shared_unit = capability < 80 ? 256 : 128,
                         .shared_reserve = ATTRIBUTE(RESERVED_SHARED_MEMORY_PER_BLOCK),
                         .link = link_rate(device)};
  double lanes = capability == 60 || (capability >= 70 && capability <= 80) ? 64 : 128;
  facts.fp32 = 2 * lanes * facts.multiprocessors * ATTRIBUTE(CLOCK_RATE) * 1e3;
  uint32_t slowdown = ATTRIBUTE(SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
  facts.fp64 = slowdown ? facts.fp32 / slowdown : 0;
  facts.bandwidth = 2e3 * ATTRIBUTE(MEMORY_CLOCK_RATE) * ATTRIBUTE(GLOBAL_MEMORY_BUS_WIDTH) / 8;
  ks_cuda.cuDeviceGetName(facts.name, sizeof facts.name - 1, device);
  return facts;
}

void ks_cuda_describe_device(uint32_t id) {
  static _Atomic bool is_described[KS_MOST_DEVICES];
  CUdevice device;
  if (KS_GET(is_described[id % KS_MOST_DEVICES]) ||
      atomic_exchange(&is_described[id % KS_MOST_DEVICES], true) ||
      ks_cuda.cuDeviceGet(&device, (int)id) != CUDA_SUCCESS)
    return;
  ks_gpu_device facts = facts_of(device);
  ks_cuda.client->device(id, &facts);
}

typedef struct {
  _Atomic uint64_t key;
  _Atomic uint32_t value;
} entry;

// The entry with this key, or a free one, or NULL.
static entry *entry_for(entry table[MOST_FUNCTIONS], uint64_t key) {
  for (uint64_t i = 0, first = ks_hash_mix(key, 0); i < LONGEST_PROBE; i++) {
    entry *one = &table[(first + i) % MOST_FUNCTIONS];
    if (KS_GET(one->key) == key || !KS_GET(one->key)) return one;
  }
  return NULL;
}

// Few kernels have local memory, so most runs never hash a symbol.
static entry local_bytes[MOST_FUNCTIONS];
static _Atomic bool has_any_local;

static uint64_t key_of(const char *symbol) {
  uint64_t hash = 1, length = strlen(symbol);
  for (size_t at = 0; at < length; at += sizeof hash) {
    uint64_t word = 0;
    memcpy(&word, symbol + at, KS_MIN(sizeof word, length - at));
    hash = ks_hash_mix(hash, word);
  }
  return hash | 1;
}

// A record's localMemoryPerThread is zero even for a kernel that spills, so the driver is asked.
// The runtime may pass a kernel's handle in the place of a function's.
static int ask_local_bytes(CUfunction function, uint32_t device) {
  const CUfunction_attribute local = CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES;
  int bytes = 0;
  if (ks_cuda.cuFuncGetAttribute(&bytes, local, function) != CUDA_SUCCESS &&
      ks_cuda.kernel_attribute)
    ks_cuda.kernel_attribute(&bytes, local, function, (CUdevice)device);
  return bytes;
}

void ks_cuda_note_function(CUfunction function, const CUpti_CallbackData *launch) {
  static entry seen[MOST_FUNCTIONS];
  static ks_spinlock lock;
  entry *known = entry_for(seen, (uintptr_t)function);
  if (!known || KS_GET(known->key) || !launch->symbolName) return;
  KS_SET(known->key, (uintptr_t)function);
  uint32_t device = 0;
  if (ks_cuda.cuptiGetDeviceId(launch->context, &device) == CUPTI_SUCCESS)
    ks_cuda_describe_device(device);
  int bytes = ask_local_bytes(function, device);
  if (bytes <= 0) return;
  ks_spin_lock(&lock);
  entry *found = entry_for(local_bytes, key_of(launch->symbolName));
  if (found) {
    KS_SET(found->value, (uint32_t)bytes);
    KS_PUBLISH(found->key, key_of(launch->symbolName));
  }
  KS_SET(has_any_local, true);
  ks_spin_unlock(&lock);
}

uint32_t ks_cuda_local_bytes(const char *symbol) {
  const entry *found = KS_GET(has_any_local) ? entry_for(local_bytes, key_of(symbol)) : NULL;
  return found && KS_ACQUIRE(found->key) ? KS_GET(found->value) : 0;
}
