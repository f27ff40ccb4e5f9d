// What the files of the CUDA plug-in share. It links neither CUPTI nor the driver: the fields that
// it reads of their records lie at the same offsets from CUDA 11.8 to 13.
#pragma once

#include "gpu/backend.h"

#include <cupti.h>
#include <stdio.h>

// clang-format off
#define KS_CUPTI_FUNCTIONS(X)                                                                      \
  X(cuptiSubscribe) X(cuptiUnsubscribe) X(cuptiEnableCallback) X(cuptiEnableDomain)                \
  X(cuptiGetCallbackName) X(cuptiGetLastError) X(cuptiGetResultString) X(cuptiGetTimestamp)        \
  X(cuptiGetDeviceId) X(cuptiActivityEnable) X(cuptiActivityDisable) X(cuptiActivityFlushAll)      \
  X(cuptiActivityRegisterCallbacks) X(cuptiActivityGetNextRecord)                                  \
  X(cuptiActivityGetNumDroppedRecords) X(cuptiActivityConfigureUnifiedMemoryCounter)
#define KS_DRIVER_FUNCTIONS(X)                                                                     \
  X(cuDriverGetVersion) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute)                  \
  X(cuDeviceGetPCIBusId) X(cuFuncGetAttribute) X(cuCtxGetDevice) X(cuEventCreate)                  \
  X(cuEventRecord) X(cuEventQuery) X(cuEventDestroy_v2) X(cuCtxGetCurrent)
// clang-format on
#define KS_POINTER_TO(function) __typeof__(function) *function;

typedef struct {
  const ks_gpu_client *client;
  CUpti_SubscriberHandle subscriber;
  void *cupti;
  uint64_t clock_offset;
  KS_CUPTI_FUNCTIONS(KS_POINTER_TO)
  KS_DRIVER_FUNCTIONS(KS_POINTER_TO)
  // From CUDA 12 on, and else NULL.
  CUresult (*kernel_attribute)(int *value, CUfunction_attribute which, void *kernel, CUdevice);
  // From CUDA 12.5 on, and else NULL.
  CUresult (*record_after_context)(CUcontext context, CUevent event);
} ks_cuda_state;

extern ks_cuda_state ks_cuda;

#define KS_CUDA_FAIL(error, ...) (snprintf((error)->text, sizeof(error)->text, __VA_ARGS__), false)

static inline uint64_t ks_cuda_time(uint64_t time) {
  return time ? time + ks_cuda.clock_offset : 0;
}

// library.plugin.c: opens the driver, and the CUPTI of the program's CUDA version.
bool ks_cuda_open(ks_error *error);
bool ks_cupti_succeeded(CUptiResult result, ks_error *error);

// calls.plugin.c: the program's calls.
void CUPTIAPI ks_cuda_on_call(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void *data);
bool ks_cuda_watch_calls(ks_error *error);
uint64_t ks_cuda_widened(uint32_t correlation);

// records.plugin.c: activity records.
typedef enum { KS_KERNELS, KS_TRANSFERS, KS_SWITCH_COUNT } ks_cuda_switch;
bool ks_cuda_start_records(ks_error *error);
void ks_cuda_switch_records(ks_cuda_switch which, bool is_wanted);
// For good: none is switched off again.
void ks_cuda_record_everything(void);
bool ks_cuda_records_everything(void);
void ks_cuda_record_migrations(void);
void ks_cuda_flush_records(bool force);
void ks_cuda_stop_records(void);

// device.plugin.c: facts that the records lack.
void ks_cuda_describe_device(uint32_t id); // once for each
void ks_cuda_note_function(CUfunction function, const CUpti_CallbackData *launch);
uint32_t ks_cuda_local_bytes(const char *symbol);

// sampling.plugin.c
extern const ks_gpu_counter_source ks_cuda_counters;
