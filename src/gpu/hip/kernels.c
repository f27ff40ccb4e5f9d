#include "gpu/hip/kernels.h"

#include "base/hash_table.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  uint64_t id;
  uint32_t vector_registers, matrix_registers;
  char name[];
} kernel;

static ks_sdk_agent gpus[KS_MOST_DEVICES];
static int gpu_count;

// A kernel stays after its code is unloaded, since records of it may still come.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table kernels;

static int note_agents(int version, const void **agents, size_t count, void *unused) {
  for (size_t i = 0; i < count && gpu_count < KS_MOST_DEVICES; i++) {
    const ks_sdk_agent *agent = agents[i];
    if (agent->type == KS_SDK_AGENT_TYPE_GPU) gpus[gpu_count++] = *agent;
  }
  return 0;
}

static void note_code_object(const ks_sdk_event *event, uint64_t *unused) {
  if (event->operation != KS_SDK_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER ||
      event->phase != KS_SDK_CALLBACK_PHASE_ENTER)
    return;
  const ks_sdk_symbol *symbol = event->payload;
  if (!symbol || symbol->size < sizeof *symbol || !symbol->kernel_name) return;
  size_t length = strlen(symbol->kernel_name), suffix = strlen(".kd");
  if (length > suffix && strcmp(symbol->kernel_name + length - suffix, ".kd") == 0)
    length -= suffix;
  kernel *added = calloc(1, sizeof *added + length + 1);
  if (!added) return;
  *added = (kernel){symbol->kernel_id, symbol->arch_vgpr_count, symbol->accum_vgpr_count};
  memcpy(added->name, symbol->kernel_name, length);
  pthread_mutex_lock(&lock);
  if (!ks_hash_add(&kernels, ks_hash_mix(added->id, 0), added)) free(added);
  pthread_mutex_unlock(&lock);
}

bool ks_hip_kernels_start(ks_error *error) {
  static const ks_sdk_handler handler = {note_code_object};
  uint64_t context = 0;
  return KS_SDK_CALL(error, query_available_agents, KS_SDK_AGENT_INFO_VERSION_0, note_agents,
                     sizeof(ks_sdk_agent), NULL) &&
         KS_SDK_CALL(error, create_context, &context) &&
         ks_sdk_trace(context, KS_SDK_CALLBACK_TRACING_CODE_OBJECT, &handler, error) &&
         KS_SDK_CALL(error, start_context, context);
}

int ks_hip_device_of(uint64_t agent) {
  for (int i = 0; i < gpu_count; i++)
    if (gpus[i].id == agent) return i;
  return -1;
}

static const kernel *kernel_of(uint64_t id) {
  const kernel *found;
  pthread_mutex_lock(&lock);
  ks_probe probe = ks_hash_probe(&kernels, ks_hash_mix(id, 0));
  while ((found = ks_hash_next(&probe)) && found->id != id) continue;
  pthread_mutex_unlock(&lock);
  return found;
}

// gfx90a (MI200) and gfx94x (MI300) take matrix registers from the same file as the others.
static bool has_one_register_file(const ks_sdk_agent *gpu) {
  return gpu->gfx_target_version == 90010 || gpu->gfx_target_version / 100 == 904;
}

static uint32_t registers_of(const kernel *code, const ks_sdk_agent *gpu) {
  return gpu && has_one_register_file(gpu) ? code->vector_registers + code->matrix_registers
                                           : code->vector_registers;
}

// Occupancy is left out for a register file that is not known here, and for gfx950, whose registers
// the SDK miscounts.
static ks_gpu_device description_of(const ks_sdk_agent *gpu) {
  ks_gpu_device device = {.multiprocessors = gpu->cu_count, .warp_size = gpu->wave_front_size};
  snprintf(device.name, sizeof device.name, "%s", gpu->product_name ? gpu->product_name : "");
  bool is_unified = has_one_register_file(gpu);
  if ((!is_unified && gpu->gfx_target_version / 100 != 900) || !device.warp_size) return device;
  device.most_blocks = device.most_warps = gpu->max_waves_per_simd * gpu->simd_per_cu;
  device.partitions = gpu->simd_per_cu;
  device.most_thread_registers = is_unified ? 512 : 256;
  device.registers = device.most_thread_registers * device.warp_size * device.partitions;
  device.register_unit = (is_unified ? 8 : 4) * device.warp_size;
  device.shared_bytes = gpu->lds_size_in_kb * 1024;
  device.shared_unit = 512;
  return device;
}

void ks_hip_introduce(uint32_t device, const ks_gpu_client *client) {
  static _Atomic bool is_known[KS_MOST_DEVICES];
  if (device >= (uint32_t)gpu_count || atomic_exchange(&is_known[device], true)) return;
  ks_gpu_device description = description_of(&gpus[device]);
  client->device(device, &description);
}

static bool begins(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

void ks_hip_describe(const ks_sdk_dispatch *dispatch, ks_device_work *work,
                     ks_kernel_shape *shape) {
  const kernel *code = kernel_of(dispatch->kernel_id);
  int device = ks_hip_device_of(dispatch->agent_id);
  const ks_sdk_agent *gpu = device < 0 ? NULL : &gpus[device];
  work->device = (uint32_t)KS_MAX(device, 0);
  work->name = code ? code->name : "unnamed kernel";
  bool is_fill = begins(work->name, "__amd_rocclr_fill");
  work->kind = is_fill || begins(work->name, "__amd_rocclr_copy") ? KS_GPU_COPY : KS_GPU_KERNEL;
  if (work->kind == KS_GPU_COPY) work->name = is_fill ? "Memset" : "Memcpy by kernel";

  *shape = (ks_kernel_shape){.blocks = 1,
                             .threads_per_block = 1,
                             .registers = code ? registers_of(code, gpu) : 0,
                             .shared_bytes = dispatch->group_segment_size,
                             .local_bytes = dispatch->private_segment_size};
  for (size_t i = 0; i < 3; i++) {
    uint64_t threads = KS_MAX(dispatch->workgroup_size[i], 1);
    uint64_t blocks = (dispatch->grid_size[i] + threads - 1) / threads;
    shape->threads_per_block *= (double)threads;
    shape->blocks *= (double)blocks;
  }
}
