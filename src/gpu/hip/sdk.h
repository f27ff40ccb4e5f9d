// The part of AMD's rocprofiler-sdk that kscope uses, so that building needs none of its files.
// Structs end after the last member that is read, and every id is a struct of one 64-bit word
// there. tests/programs/gpu/sdk_layout.cpp compares these declarations with the real headers.
#pragma once

#include "base/diagnostics.h"

enum {
  // 10000 * major + 100 * minor + patch
  KS_SDK_OF_ROCM_6_2 = 400,
  KS_SDK_OF_ROCM_6_3 = 500,
  KS_SDK_AFTER_ROCM_6_4 = 700,
  KS_SDK_OF_ROCM_7 = 10000,
  KS_SDK_AFTER_ROCM_7 = 20000,

  KS_SDK_BUFFER_CATEGORY_TRACING = 1,
  KS_SDK_BUFFER_POLICY_LOSSLESS = 2,
  KS_SDK_BUFFER_TRACING_MEMORY_COPY = 10,
  KS_SDK_BUFFER_TRACING_KERNEL_DISPATCH = 11,
  KS_SDK_EXTERNAL_CORRELATION_REQUEST_MEMORY_COPY = 10,
  KS_SDK_EXTERNAL_CORRELATION_REQUEST_KERNEL_DISPATCH = 11,
  KS_SDK_CALLBACK_TRACING_HSA_CORE_API = 1,
  KS_SDK_CALLBACK_TRACING_HSA_AMD_EXT_API = 2,
  KS_SDK_CALLBACK_TRACING_HIP_RUNTIME_API = 5,
  KS_SDK_CALLBACK_TRACING_CODE_OBJECT = 10,
  KS_SDK_CODE_OBJECT_DEVICE_KERNEL_SYMBOL_REGISTER = 2,
  KS_SDK_CALLBACK_PHASE_ENTER = 1, // and a code object's load
  KS_SDK_CALLBACK_PHASE_EXIT = 2,
  KS_SDK_MEMORY_COPY_HOST_TO_HOST = 1,
  KS_SDK_MEMORY_COPY_HOST_TO_DEVICE = 2,
  KS_SDK_MEMORY_COPY_DEVICE_TO_HOST = 3,
  KS_SDK_AGENT_INFO_VERSION_0 = 1,
  KS_SDK_AGENT_TYPE_GPU = 2,
  KS_SDK_COUNTER_INFO_VERSION_0 = 1
};

typedef struct {
  size_t size;
  int (*initialize)(void *finalize, void *data);
  void (*finalize)(void *data);
  void *tool_data;
} ks_sdk_tool;

typedef struct {
  uint32_t category, kind;
  const void *payload;
} ks_sdk_header;

typedef struct {
  uint64_t size, agent_id, queue_id, kernel_id, dispatch_id;
  uint32_t private_segment_size, group_segment_size;
  uint32_t workgroup_size[3], grid_size[3]; // both in threads
} ks_sdk_dispatch;

typedef struct {
  uint64_t size;
  uint32_t kind, operation;
  uint64_t internal, external, thread_id, start_timestamp, end_timestamp;
} ks_sdk_span;

typedef struct {
  ks_sdk_span span;
  ks_sdk_dispatch dispatch_info;
} ks_sdk_kernel_record;

typedef struct {
  ks_sdk_span span;
  uint64_t dst_agent_id, src_agent_id, bytes;
} ks_sdk_copy_record;

// A callback gets one of the next two by value. ROCm 7 has a word more in the middle.
typedef struct {
  uint32_t kind, operation, phase;
  const void *payload;
} ks_sdk_event;

typedef struct {
  uint64_t context_id, thread_id, correlation_id[2];
  ks_sdk_event event;
} ks_sdk_callback_6;

typedef struct {
  uint64_t context_id, thread_id, correlation_id[3];
  ks_sdk_event event;
} ks_sdk_callback_7;

typedef struct {
  uint64_t size, kernel_id, code_object_id;
  const char *kernel_name;
  uint64_t kernel_object;
  uint32_t kernarg_segment_size, kernarg_segment_alignment, group_segment_size,
      private_segment_size, sgpr_count, arch_vgpr_count, accum_vgpr_count;
} ks_sdk_symbol;

// The payload of the HIP calls that allocate and free.
typedef struct {
  uint64_t size;
  void *ptr; // where the address is put, or the address to free
  size_t bytes;
} ks_sdk_memory_call;

typedef struct {
  uint64_t size, id;
  uint32_t type, unused_1[7], max_waves_per_simd, lds_size_in_kb, unused_2[2], wave_front_size,
      num_xcc, cu_count, unused_3[4], simd_per_cu, unused_4, gfx_target_version;
  uint64_t unused_5[20];
  const char *product_name;
} ks_sdk_agent;

// By value too. ROCm 6.3 added the times.
typedef struct {
  uint64_t size, correlation_id[2];
  ks_sdk_dispatch dispatch_info;
} ks_sdk_counted_6_2;

typedef struct {
  uint64_t size, correlation_id[2], timestamps[2];
  ks_sdk_dispatch dispatch_info;
} ks_sdk_counted_6_3;

// These come in arrays, and grew by a word during ROCm 6.3.
typedef struct {
  uint64_t id;
  double counter_value;
  uint64_t dispatch_id, user_data;
} ks_sdk_count;

typedef struct {
  uint64_t id;
  const char *name, *description, *block, *expression;
  uint8_t flags;
} ks_sdk_counter_info;

typedef void ks_sdk_buffer_callback(uint64_t context, uint64_t buffer, ks_sdk_header **headers,
                                    size_t count, void *data, uint64_t dropped_so_far);
typedef int ks_sdk_id_callback(uint64_t thread, uint64_t context, int kind, uint32_t operation,
                               uint64_t internal, uint64_t *external, void *data);
typedef int ks_sdk_agents_callback(int version, const void **agents, size_t count, void *data);
typedef int ks_sdk_counters_callback(uint64_t agent, uint64_t *counters, size_t count, void *data);
typedef void ks_sdk_any_callback(void); // whose parameters depend on the version

// X(name after "rocprofiler_", parameters). Each returns zero for success.
#define KS_SDK_FUNCTIONS(X)                                                                        \
  X(create_context, (uint64_t * context))                                                          \
  X(start_context, (uint64_t context))                                                             \
  X(stop_context, (uint64_t context))                                                              \
  X(create_buffer, (uint64_t context, size_t size, size_t watermark, int policy,                   \
                    ks_sdk_buffer_callback *, void *data, uint64_t *buffer))                       \
  X(flush_buffer, (uint64_t buffer))                                                               \
  X(configure_buffer_tracing_service,                                                              \
    (uint64_t context, int kind, uint32_t *operations, size_t count, uint64_t buffer))             \
  X(configure_callback_tracing_service, (uint64_t context, int kind, uint32_t *operations,         \
                                         size_t count, ks_sdk_any_callback *, void *data))         \
  X(configure_external_correlation_id_request_service,                                             \
    (uint64_t context, int *kinds, size_t count, ks_sdk_id_callback *, void *data))                \
  X(query_callback_tracing_kind_operation_name,                                                    \
    (int kind, uint32_t operation, const char **name, uint64_t *length))                           \
  X(query_available_agents, (int version, ks_sdk_agents_callback *, size_t size, void *data))      \
  X(get_timestamp, (uint64_t * nanoseconds))                                                       \
  X(iterate_agent_supported_counters, (uint64_t agent, ks_sdk_counters_callback *, void *data))    \
  X(query_counter_info, (uint64_t counter, int version, void *info))                               \
  X(query_record_counter_id, (uint64_t record, uint64_t * counter))

// These two were renamed: X(present name, former name, parameters).
#define KS_SDK_RENAMED_FUNCTIONS(X)                                                                \
  X(create_counter_config, create_profile_config,                                                  \
    (uint64_t agent, uint64_t * counters, size_t count, uint64_t * config))                        \
  X(configure_callback_dispatch_counting_service,                                                  \
    configure_callback_dispatch_profile_counting_service,                                          \
    (uint64_t context, ks_sdk_any_callback * on_dispatch, void *, ks_sdk_any_callback *on_counts,  \
     void *))

typedef struct {
  uint32_t version;
  const char *(*get_status_string)(int status);
#define KS_SDK_MEMBER(name, parameters) int(*name) parameters; // NOLINT(bugprone-macro-parentheses)
#define KS_SDK_RENAMED_MEMBER(name, former, parameters) KS_SDK_MEMBER(name, parameters)
  KS_SDK_FUNCTIONS(KS_SDK_MEMBER)
  KS_SDK_RENAMED_FUNCTIONS(KS_SDK_RENAMED_MEMBER)
} ks_sdk_functions;

extern ks_sdk_functions ks_sdk;

// Fails for a version that is not known.
bool ks_sdk_bind(uint32_t version, ks_error *error);
bool ks_sdk_succeeded(int status, const char *function, ks_error *error);
#define KS_SDK_CALL(error, name, ...) ks_sdk_succeeded(ks_sdk.name(__VA_ARGS__), #name, error)

// Subscribes to all operations of a kind, whatever the version. `data` is kept from enter to exit.
typedef struct {
  void (*on_event)(const ks_sdk_event *event, uint64_t *data);
} ks_sdk_handler;

bool ks_sdk_trace(uint64_t context, int kind, const ks_sdk_handler *handler, ks_error *error);
