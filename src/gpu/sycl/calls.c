#include "gpu/sycl/calls.h"

#include <pthread.h>
#include <string.h>

// By the start of a name. The first row that fits counts.
static const struct {
  const char *prefix;
  ks_ur_role role;
  bool is_shown;
  const char *work;
} rules[] = {{"urQueueCreateWith", KS_UR_CREATE_HANDLE, false, NULL},
             {"urQueueCreate", KS_UR_CREATE_QUEUE, false, NULL},
             {"urKernelCreate", KS_UR_CREATE_HANDLE, false, NULL},
             {"urQueueRelease", KS_UR_RELEASE_QUEUE, false, NULL},
             {"urEnqueueKernelLaunch", KS_UR_LAUNCH, true, NULL},
             {"urEnqueueCooperativeKernelLaunch", KS_UR_LAUNCH, true, NULL},
             {"urEnqueueCommandBuffer", KS_UR_LAUNCH, true, "SYCL graph"},
             {"urCommandBufferEnqueue", KS_UR_LAUNCH, true, "SYCL graph"},
             {"urEnqueueUSMMemcpy", KS_UR_TRANSFER, true, NULL},
             {"urEnqueueUSMFill", KS_UR_TRANSFER, true, "Memset"},
             {"urEnqueueMemBufferRead", KS_UR_TRANSFER, true, "Memcpy DtoH"},
             {"urEnqueueMemBufferWrite", KS_UR_TRANSFER, true, "Memcpy HtoD"},
             {"urEnqueueMemBufferCopy", KS_UR_TRANSFER, true, "Memcpy DtoD"},
             {"urEnqueueMemBufferFill", KS_UR_TRANSFER, true, "Memset"},
             {"urEnqueue", KS_UR_OTHER, true, NULL},
             {"urQueueFinish", KS_UR_OTHER, true, NULL},
             {"urEventWait", KS_UR_OTHER, true, NULL},
             {"urProgramBuild", KS_UR_OTHER, true, NULL},
             {"urUSMHostAlloc", KS_UR_ALLOCATE, true, NULL},
             {"urUSMDeviceAlloc", KS_UR_ALLOCATE, true, NULL},
             {"urUSMSharedAlloc", KS_UR_ALLOCATE, true, NULL},
             {"urUSMFree", KS_UR_ALLOCATE, true, NULL},
             {"", KS_UR_OTHER, false, NULL}};

static const char *const parameter_names[KS_UR_PARAMETER_COUNT] = {
    [KS_UR_QUEUE] = "hQueue",
    [KS_UR_EVENT] = "phEvent",
    [KS_UR_KERNEL] = "hKernel",
    [KS_UR_DIMENSIONS] = "workDim",
    [KS_UR_GLOBAL_SIZE] = "pGlobalWorkSize",
    [KS_UR_LOCAL_SIZE] = "pLocalWorkSize",
    [KS_UR_TO] = "pDst",
    [KS_UR_FROM] = "pSrc",
    [KS_UR_SIZE] = "size",
    [KS_UR_WIDTH] = "width",
    [KS_UR_HEIGHT] = "height",
    [KS_UR_PROPERTIES] = "pProperties",
    [KS_UR_NEW_QUEUE] = "phQueue",
    [KS_UR_NEW_KERNEL] = "phKernel"};

static bool has_needed_parameters(ks_ur_role role, const ks_ur_call_type *type) {
#define HAS(parameter) (type->places[KS_UR_##parameter] >= 0)
  if (role == KS_UR_CREATE_QUEUE) return HAS(PROPERTIES) && HAS(NEW_QUEUE);
  if (role == KS_UR_CREATE_HANDLE) return HAS(NEW_QUEUE) || HAS(NEW_KERNEL);
  if (role != KS_UR_LAUNCH && role != KS_UR_TRANSFER) return true;
  bool tells_work = role == KS_UR_TRANSFER
                        ? HAS(TO) && HAS(FROM)
                        : HAS(KERNEL) && HAS(DIMENSIONS) && HAS(GLOBAL_SIZE) && HAS(LOCAL_SIZE);
  return HAS(QUEUE) && HAS(EVENT) && (type->work || tells_work);
}

static size_t rule_for(const char *function) {
  size_t rule = 0;
  while (strncmp(function, rules[rule].prefix, strlen(rules[rule].prefix)) != 0) rule++;
  return rule;
}

bool ks_ur_matters(const char *function) { return *rules[rule_for(function)].prefix; }

static void learn(ks_ur_call_type *type, const ks_xpti_call *call) {
  size_t rule = rule_for(call->function_name);
  ks_ur_role role = rules[rule].role;
  type->is_shown = rules[rule].is_shown;
  type->work = rules[rule].work;
  ks_ur_signature signature;
  if (role < KS_UR_CREATE_QUEUE || !ks_ur_describe(call->function_id, &signature))
    signature.count = 0;
  for (size_t i = 0; i < KS_UR_PARAMETER_COUNT; i++)
    type->places[i] = ks_ur_place(&signature, parameter_names[i]);
  KS_PUBLISH(type->role, has_needed_parameters(role, type) ? role : KS_UR_UNREADABLE);
}

const ks_ur_call_type *ks_ur_type_of(const ks_xpti_call *call) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  static ks_ur_call_type types[KS_UR_MOST_FUNCTIONS];
  static const ks_ur_call_type unknown = {.role = KS_UR_OTHER};
  if (call->function_id >= KS_UR_MOST_FUNCTIONS) return &unknown;
  ks_ur_call_type *type = &types[call->function_id];
  if (KS_ACQUIRE(type->role) != KS_UR_UNSEEN) return type;
  pthread_mutex_lock(&lock);
  if (type->role == KS_UR_UNSEEN) learn(type, call);
  pthread_mutex_unlock(&lock);
  return type;
}
