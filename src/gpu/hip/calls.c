#include "gpu/hip/calls.h"

#include "base/hash_table.h"
#include "gpu/hip/sdk.h"

#include <pthread.h>
#include <stdlib.h>

// The numbers of operations differ between releases, so calls are known by name.
static const struct memory_call {
  const char *name;
  bool is_release, is_on_host;
} memory_calls[] = {{"hipMalloc", false, false},      {"hipMallocManaged", false, false},
                    {"hipMallocAsync", false, false}, {"hipHostMalloc", false, true},
                    {"hipHostAlloc", false, true},    {"hipMallocHost", false, true},
                    {"hipFree", true, false},         {"hipFreeAsync", true, false},
                    {"hipHostFree", true, true},      {"hipFreeHost", true, true}};

static const ks_gpu_client *const *client;

// HIP does not tell the size of what it frees.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_hash_table blocks;

static void note_allocation(ks_gpu_allocation allocation) {
  ks_gpu_allocation *block = malloc(sizeof *block);
  if (block) *block = allocation;
  pthread_mutex_lock(&lock);
  if (block && !ks_hash_add(&blocks, ks_hash_mix(allocation.address, 0), block)) free(block);
  pthread_mutex_unlock(&lock);
  (*client)->allocation(&allocation);
}

static void note_release(uint64_t address) {
  ks_gpu_allocation *block;
  pthread_mutex_lock(&lock);
  ks_probe probe = ks_hash_probe(&blocks, ks_hash_mix(address, 0));
  while ((block = ks_hash_next(&probe)) && block->address != address) continue;
  if (block) ks_hash_remove(&blocks, &probe);
  pthread_mutex_unlock(&lock);
  if (!block) return;
  block->is_release = true;
  (*client)->allocation(block);
  free(block);
}

// A release counts at the call's start, since another thread may get the address before its end.
static void note_memory(const char *name, const ks_sdk_event *event) {
  const ks_sdk_memory_call *call = event->payload;
  for (const struct memory_call *row = memory_calls; row < memory_calls + KS_COUNT(memory_calls);
       row++) {
    if (row->is_release != (event->phase == KS_SDK_CALLBACK_PHASE_ENTER) ||
        strcmp(row->name, name) != 0 || !call || !call->ptr)
      continue;
    if (row->is_release)
      note_release((uintptr_t)call->ptr);
    else if (*(void **)call->ptr)
      note_allocation((ks_gpu_allocation){.is_on_host = row->is_on_host,
                                          .address = (uintptr_t) * (void **)call->ptr,
                                          .bytes = call->bytes});
  }
}

static void on_call(const ks_sdk_event *event, uint64_t *frame) {
  const char *name = NULL;
  uint64_t length;
  if (ks_sdk.query_callback_tracing_kind_operation_name((int)event->kind, event->operation, &name,
                                                        &length) ||
      !name)
    return;
  if (event->phase == KS_SDK_CALLBACK_PHASE_ENTER) *frame = (*client)->enter_call(name);
  if (event->phase == KS_SDK_CALLBACK_PHASE_EXIT) (*client)->leave_call(*frame);
  if (event->kind == KS_SDK_CALLBACK_TRACING_HIP_RUNTIME_API) note_memory(name, event);
}

bool ks_hip_calls_configure(uint64_t context, bool with_driver,
                            const ks_gpu_client *const *client_to_be, ks_error *error) {
  static const ks_sdk_handler handler = {on_call};
  client = client_to_be;
  return ks_sdk_trace(context, KS_SDK_CALLBACK_TRACING_HIP_RUNTIME_API, &handler, error) &&
         (!with_driver ||
          (ks_sdk_trace(context, KS_SDK_CALLBACK_TRACING_HSA_CORE_API, &handler, error) &&
           ks_sdk_trace(context, KS_SDK_CALLBACK_TRACING_HSA_AMD_EXT_API, &handler, error)));
}
