// Compiles only if gpu/sycl/ur.h agrees with the headers of the Unified Runtime and XPTI.
#include "layout.hpp"

#include <ur_api.h>
#include <xpti/xpti_trace_framework.h>

#define _Thread_local thread_local
#include "gpu/sycl/ur.h"

#define CONSTANT(name) SAME_VALUE(KS_UR_##name, UR_##name)
CONSTANT(STRUCTURE_TYPE_QUEUE_PROPERTIES);
CONSTANT(QUEUE_FLAG_PROFILING_ENABLE);
CONSTANT(QUEUE_FLAG_DISCARD_EVENTS);
CONSTANT(QUEUE_INFO_CONTEXT);
CONSTANT(QUEUE_INFO_DEVICE);
CONSTANT(EVENT_INFO_COMMAND_EXECUTION_STATUS);
CONSTANT(EVENT_STATUS_COMPLETE);
CONSTANT(EVENT_STATUS_QUEUED);
CONSTANT(PROFILING_INFO_COMMAND_START);
CONSTANT(PROFILING_INFO_COMMAND_END);
CONSTANT(KERNEL_INFO_FUNCTION_NAME);
CONSTANT(KERNEL_INFO_NUM_REGS);
CONSTANT(KERNEL_GROUP_INFO_LOCAL_MEM_SIZE);
CONSTANT(KERNEL_GROUP_INFO_PRIVATE_MEM_SIZE);
CONSTANT(USM_ALLOC_INFO_TYPE);
CONSTANT(USM_TYPE_DEVICE);
CONSTANT(USM_TYPE_SHARED);
CONSTANT(DEVICE_TYPE_GPU);
CONSTANT(DEVICE_TYPE_CPU);
CONSTANT(DEVICE_INFO_NAME);
CONSTANT(FUNCTION_PLATFORM_GET);
static_assert(UR_API_VERSION_CURRENT >= UR_MAKE_VERSION(0, KS_UR_OLDEST_MINOR) &&
              UR_API_VERSION_CURRENT <= UR_MAKE_VERSION(0, KS_UR_NEWEST_MINOR));

// A release has one launch or both.
template <class Function> constexpr bool has_right_launch_ids() {
  int right = 0;
  if constexpr (requires { Function::UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH; })
    right +=
        int(Function::UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH) == KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH
            ? 1
            : -1;
  if constexpr (requires { Function::UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP; })
    right += int(Function::UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP) ==
                     KS_UR_FUNCTION_ENQUEUE_KERNEL_LAUNCH_WITH_ARGS_EXP
                 ? 1
                 : -1;
  return right > 0;
}
static_assert(has_right_launch_ids<ur_function_t>());

static_assert(sizeof(ks_ur_queue_properties) == sizeof(ur_queue_properties_t));
SAME_MEMBER(ks_ur_queue_properties, ur_queue_properties_t, stype);
SAME_MEMBER(ks_ur_queue_properties, ur_queue_properties_t, flags);

// DPC++ ships these functions and not their header.
#if __has_include(<ur_print.h>)
#include <ur_print.h>
#else
decltype(ks_ur.urPrintFunctionParams) urPrintFunctionParams;
decltype(ks_ur.urPrintFunction) urPrintFunction;
#endif
#define FUNCTION(name, parameters) SAME_CALL(decltype(ks_ur.name), std::decay_t<decltype(name)>);
KS_UR_FUNCTIONS(FUNCTION)

SAME_VALUE(KS_XPTI_FUNCTION_WITH_ARGS_BEGIN, xpti::trace_function_with_args_begin);
SAME_VALUE(KS_XPTI_FUNCTION_WITH_ARGS_END, xpti::trace_function_with_args_end);
SAME_MEMBER(ks_xpti_call, xpti::function_with_args_t, function_id);
SAME_MEMBER(ks_xpti_call, xpti::function_with_args_t, function_name);
SAME_MEMBER(ks_xpti_call, xpti::function_with_args_t, args_data);
SAME_MEMBER(ks_xpti_call, xpti::function_with_args_t, ret_data);
