// Which of the Unified Runtime's calls matter, and where their parameters are.
#pragma once

#include "gpu/sycl/ur.h"

typedef enum {
  KS_UR_UNSEEN,
  KS_UR_OTHER,
  KS_UR_UNREADABLE, // it matters, but the library does not describe it as expected
  KS_UR_RELEASE_QUEUE,
  KS_UR_ALLOCATE, // or free
  // The parameters of the rest are read.
  KS_UR_CREATE_QUEUE,
  KS_UR_CREATE_HANDLE,
  KS_UR_LAUNCH,
  KS_UR_TRANSFER
} ks_ur_role;

typedef enum {
  KS_UR_QUEUE,
  KS_UR_EVENT,
  KS_UR_KERNEL,
  KS_UR_DIMENSIONS,
  KS_UR_GLOBAL_SIZE,
  KS_UR_LOCAL_SIZE,
  KS_UR_TO,
  KS_UR_FROM,
  KS_UR_SIZE,
  KS_UR_WIDTH,
  KS_UR_HEIGHT,
  KS_UR_PROPERTIES,
  KS_UR_NEW_QUEUE,
  KS_UR_NEW_KERNEL,
  KS_UR_PARAMETER_COUNT
} ks_ur_parameter;

typedef struct {
  _Atomic ks_ur_role role;
  bool is_shown;    // by the tool that records calls
  const char *work; // its name; NULL if that depends on the kernel or the addresses
  int places[KS_UR_PARAMETER_COUNT];
} ks_ur_call_type;

bool ks_ur_matters(const char *function);
const ks_ur_call_type *ks_ur_type_of(const ks_xpti_call *call);

// The address of a parameter, or NULL if the call has none such.
static inline void *ks_ur_address(const ks_xpti_call *call, const ks_ur_call_type *type,
                                  ks_ur_parameter parameter) {
  return type->places[parameter] < 0 ? NULL : call->args_data[type->places[parameter]];
}
