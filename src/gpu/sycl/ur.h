// The part of oneAPI's Unified Runtime that kscope uses, so that building needs none of its files.
// tests/programs/gpu/ur_layout.cpp compares these declarations with the real header.
#pragma once

#include "base/library.h"

#define KS_UR_LIBRARY "libur_loader.so.0"

enum {
  KS_UR_OLDEST_MINOR = 10, // oneAPI 2025.0
  KS_UR_NEWEST_MINOR = 12,
  KS_UR_STRUCTURE_TYPE_QUEUE_PROPERTIES = 14,
  KS_UR_QUEUE_FLAG_PROFILING_ENABLE = 1 << 1,
  KS_UR_QUEUE_FLAG_DISCARD_EVENTS = 1 << 4,
  KS_UR_QUEUE_INFO_CONTEXT = 0,
  KS_UR_QUEUE_INFO_DEVICE = 1,
  KS_UR_EVENT_INFO_COMMAND_EXECUTION_STATUS = 3,
  KS_UR_EVENT_STATUS_COMPLETE = 0,
  KS_UR_EVENT_STATUS_QUEUED = 3, // the last that is no error
  KS_UR_PROFILING_INFO_COMMAND_START = 2,
  KS_UR_PROFILING_INFO_COMMAND_END = 3,
  KS_UR_KERNEL_INFO_FUNCTION_NAME = 0,
  KS_UR_KERNEL_INFO_NUM_REGS = 6,
  KS_UR_KERNEL_GROUP_INFO_LOCAL_MEM_SIZE = 3,
  KS_UR_KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE = 5,
  KS_UR_USM_ALLOC_INFO_TYPE = 0,
  KS_UR_USM_TYPE_DEVICE = 2,
  KS_UR_USM_TYPE_SHARED = 3,
  KS_UR_DEVICE_TYPE_GPU = 3,
  KS_UR_DEVICE_TYPE_CPU = 4,
  KS_UR_DEVICE_INFO_NAME = 66,
  KS_UR_FUNCTION_PLATFORM_GET = 72,
  KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH = 17,
  KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP = 295,
  KS_XPTI_FUNCTION_WITH_ARGS_BEGIN = 28,
  KS_XPTI_FUNCTION_WITH_ARGS_END = 29
};

typedef struct {
  int stype;
  void *pNext;
  uint32_t flags;
} ks_ur_queue_properties;

// What XPTI's subscribers get for each call.
typedef struct {
  uint32_t function_id;
  const char *function_name;
  void **args_data; // the address of each parameter
  const int *ret_data;
} ks_xpti_call;

typedef void ks_xpti_subscriber(uint16_t type, void *parent, void *event, uint64_t instance,
                                const void *call);

// X(name, parameters). Each returns zero for success.
#define KS_UR_FUNCTIONS(X)                                                                         \
  X(urPrintFunction, (uint32_t id, char *text, size_t, size_t *))                                  \
  X(urPrintFunctionParams, (uint32_t id, const void *params, char *text, size_t, size_t *))        \
  X(urQueueGetInfo, (void *queue, int name, size_t, void *value, size_t *))                        \
  X(urDeviceGetInfo, (void *device, int name, size_t, void *value, size_t *))                      \
  X(urKernelGetInfo, (void *kernel, int name, size_t, void *value, size_t *))                      \
  X(urKernelGetGroupInfo, (void *kernel, void *device, int name, size_t, void *value, size_t *))   \
  X(urUSMGetMemAllocInfo, (void *context, const void *, int name, size_t, void *value, size_t *))  \
  X(urEventGetInfo, (void *event, int name, size_t, void *value, size_t *))                        \
  X(urEventGetProfilingInfo, (void *event, int name, size_t, void *value, size_t *))               \
  X(urEventRetain, (void *event))                                                                  \
  X(urEventRelease, (void *event))                                                                 \
  X(urDeviceGetGlobalTimestamps, (void *device, uint64_t *on_device, uint64_t *on_host))

typedef struct {
#define KS_UR_MEMBER(name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
  KS_UR_FUNCTIONS(KS_UR_MEMBER)
} ks_ur_functions;

extern ks_ur_functions ks_ur;
// While it is above zero, this thread's calls are kscope's own, which the runtime traces too.
extern _Thread_local int ks_ur_own_calls;

bool ks_ur_bind(ks_library loader, ks_error *error);

// The launch calls have had five lists of parameters, all of them within version 0.12. So the
// places of parameters are asked of the library, which can print any call with its parameters'
// names.
enum { KS_UR_MOST_PARAMETERS = 16, KS_UR_MOST_FUNCTIONS = 1024 };

typedef struct {
  size_t count;
  char names[KS_UR_MOST_PARAMETERS][32];
} ks_ur_signature;

bool ks_ur_describe(uint32_t function, ks_ur_signature *signature);
int ks_ur_place(const ks_ur_signature *signature, const char *name); // or -1
