// Compiles only if gpu/hip/sdk.h agrees with the headers of one release of rocprofiler-sdk.
#include "layout.hpp"

#include <rocprofiler-sdk/registration.h>
#include <rocprofiler-sdk/rocprofiler.h>

#include "gpu/hip/sdk.h"

#define THEIRS(name) rocprofiler_##name##_t
#define CONSTANT(name) SAME_VALUE(KS_SDK_##name, ROCPROFILER_##name)
CONSTANT(BUFFER_CATEGORY_TRACING);
CONSTANT(BUFFER_POLICY_LOSSLESS);
CONSTANT(BUFFER_TRACING_MEMORY_COPY);
CONSTANT(BUFFER_TRACING_KERNEL_DISPATCH);
CONSTANT(EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY);
CONSTANT(EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH);
CONSTANT(CALLBACK_TRACING_HSA_CORE_API);
CONSTANT(CALLBACK_TRACING_HSA_AMD_EXT_API);
CONSTANT(CALLBACK_TRACING_HIP_RUNTIME_API);
CONSTANT(CALLBACK_TRACING_CODE_OBJECT);
CONSTANT(CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER);
CONSTANT(CALLBACK_PHASE_ENTER);
CONSTANT(CALLBACK_PHASE_EXIT);
CONSTANT(MEMORY_COPY_HOST_TO_HOST);
CONSTANT(MEMORY_COPY_HOST_TO_DEVICE);
CONSTANT(MEMORY_COPY_DEVICE_TO_HOST);
CONSTANT(AGENT_INFO_VERSION_0);
CONSTANT(AGENT_TYPE_GPU);
CONSTANT(COUNTER_INFO_VERSION_0);
SAME_VALUE(KS_SDK_CALLBACK_PHASE_ENTER, ROCPROFILER_CALLBACK_PHASE_LOAD);

#define MEMBER(member) SAME_MEMBER(OURS, THE_REAL, member);
#define MEMBERS_3(a, b, c) MEMBER(a) MEMBER(b) MEMBER(c)

namespace tool {
using OURS = ks_sdk_tool;
using THE_REAL = THEIRS(tool_configure_result);
static_assert(sizeof(OURS) == sizeof(THE_REAL));
MEMBERS_3(initialize, finalize, tool_data)
} // namespace tool

namespace header {
using OURS = ks_sdk_header;
using THE_REAL = THEIRS(record_header);
MEMBERS_3(category, kind, payload)
} // namespace header

namespace dispatch {
using OURS = ks_sdk_dispatch;
using THE_REAL = THEIRS(kernel_dispatch_info);
MEMBERS_3(agent_id, queue_id, kernel_id)
MEMBERS_3(dispatch_id, private_segment_size, group_segment_size)
MEMBER(workgroup_size) MEMBER(grid_size)
} // namespace dispatch

#define SPAN                                                                                       \
  SAME_PLACE(OURS, span.size, THE_REAL, size);                                                     \
  SAME_PLACE(OURS, span.kind, THE_REAL, kind);                                                     \
  SAME_PLACE(OURS, span.operation, THE_REAL, operation);                                           \
  SAME_PLACE(OURS, span.external, THE_REAL, correlation_id.external);                              \
  SAME_PLACE(OURS, span.start_timestamp, THE_REAL, start_timestamp);                               \
  SAME_PLACE(OURS, span.end_timestamp, THE_REAL, end_timestamp);                                   \
  static_assert(sizeof(OURS) <= sizeof(THE_REAL));

namespace kernel {
using OURS = ks_sdk_kernel_record;
using THE_REAL = THEIRS(buffer_tracing_kernel_dispatch_record);
SPAN MEMBER(dispatch_info.agent_id)
} // namespace kernel

namespace copy {
using OURS = ks_sdk_copy_record;
using THE_REAL = THEIRS(buffer_tracing_memory_copy_record);
SPAN MEMBERS_3(dst_agent_id, src_agent_id, bytes)
} // namespace copy

namespace callback {
using OURS = std::conditional_t<ROCPROFILER_VERSION_MAJOR, ks_sdk_callback_7, ks_sdk_callback_6>;
using THE_REAL = THEIRS(callback_tracing_record);
static_assert(sizeof(OURS) == sizeof(THE_REAL));
SAME_PLACE(OURS, event.kind, THE_REAL, kind);
SAME_PLACE(OURS, event.operation, THE_REAL, operation);
SAME_PLACE(OURS, event.phase, THE_REAL, phase);
SAME_PLACE(OURS, event.payload, THE_REAL, payload);
SAME_CALL(void (*)(OURS, uint64_t *, void *), THEIRS(callback_tracing_cb));
} // namespace callback

namespace symbol {
using OURS = ks_sdk_symbol;
using THE_REAL = THEIRS(callback_tracing_code_object_kernel_symbol_register_data);
static_assert(sizeof(OURS) <= sizeof(THE_REAL));
MEMBERS_3(size, kernel_id, kernel_name)
MEMBERS_3(sgpr_count, arch_vgpr_count, accum_vgpr_count)
} // namespace symbol

namespace memory {
using OURS = ks_sdk_memory_call;
using THE_REAL = THEIRS(callback_tracing_hip_api_data);
#define ALLOCATES(call, address)                                                                   \
  SAME_PLACE(OURS, ptr, THE_REAL, args.call.address);                                              \
  SAME_PLACE(OURS, bytes, THE_REAL, args.call.size)
ALLOCATES(hipMalloc, ptr);
ALLOCATES(hipMallocManaged, dev_ptr);
ALLOCATES(hipMallocAsync, dev_ptr);
ALLOCATES(hipHostMalloc, ptr);
ALLOCATES(hipHostAlloc, ptr);
ALLOCATES(hipMallocHost, ptr);
SAME_PLACE(OURS, ptr, THE_REAL, args.hipFree.ptr);
SAME_PLACE(OURS, ptr, THE_REAL, args.hipFreeAsync.dev_ptr);
SAME_PLACE(OURS, ptr, THE_REAL, args.hipHostFree.ptr);
SAME_PLACE(OURS, ptr, THE_REAL, args.hipFreeHost.ptr);
} // namespace memory

namespace agent {
using OURS = ks_sdk_agent;
using THE_REAL = THEIRS(agent_v0);
static_assert(sizeof(OURS) <= sizeof(THE_REAL));
MEMBERS_3(id, type, max_waves_per_simd)
MEMBERS_3(lds_size_in_kb, wave_front_size, cu_count)
MEMBERS_3(simd_per_cu, gfx_target_version, product_name)
} // namespace agent

// The counting service's types are named by way of its functions, which were renamed.
#if ROCPROFILER_VERSION_MAJOR == 0
#define rocprofiler_create_counter_config rocprofiler_create_profile_config
#endif
#if ROCPROFILER_VERSION_MAJOR == 0 && !__has_include(<rocprofiler-sdk/dispatch_counting_service.h>)
#define rocprofiler_configure_callback_dispatch_counting_service                                   \
  rocprofiler_configure_callback_dispatch_profile_counting_service
#endif

namespace counting {
template <class Status, class Context, class Data, class Config, class Count, class Word>
constexpr bool agrees(Status (*)(Context, void (*)(Data, Config *, Word *, void *), void *,
                                 void (*)(Data, Count *, size_t, Word, void *), void *)) {
  using OURS = std::conditional_t < ROCPROFILER_VERSION_MAJOR == 0 &&
               ROCPROFILER_VERSION_MINOR<5, ks_sdk_counted_6_2, ks_sdk_counted_6_3>;
  SAME_MEMBER(OURS, Data, dispatch_info.agent_id);
  SAME_MEMBER(ks_sdk_count, Count, id);
  SAME_MEMBER(ks_sdk_count, Count, counter_value);
  SAME_MEMBER(ks_sdk_count, Count, dispatch_id);
  return sizeof(Config) == 8 && sizeof(Word) == 8 &&
         (sizeof(Count) == sizeof(ks_sdk_count) || sizeof(Count) == sizeof(ks_sdk_count) + 8);
}
static_assert(agrees(rocprofiler_configure_callback_dispatch_counting_service));
static_assert(sizeof(ks_sdk_counter_info) == sizeof(THEIRS(counter_info_v0)));
SAME_MEMBER(ks_sdk_counter_info, THEIRS(counter_info_v0), name);
} // namespace counting

#define FUNCTION(name, ...) SAME_CALL(decltype(ks_sdk.name), decltype(&rocprofiler_##name));
KS_SDK_FUNCTIONS(FUNCTION)
KS_SDK_RENAMED_FUNCTIONS(FUNCTION)
FUNCTION(get_status_string)
SAME_CALL(ks_sdk_tool *(*)(uint32_t, const char *, uint32_t, void *), THEIRS(configure_func));
SAME_CALL(ks_sdk_buffer_callback *, THEIRS(buffer_tracing_cb));
SAME_CALL(ks_sdk_id_callback *, THEIRS(external_correlation_id_request_cb));
SAME_CALL(ks_sdk_agents_callback *, THEIRS(query_available_agents_cb));
SAME_CALL(ks_sdk_counters_callback *, THEIRS(available_counters_cb));
