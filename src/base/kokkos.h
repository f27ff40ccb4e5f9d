// The C interface between Kokkos and a tool library, from Kokkos 3.0 to 5.x.
#pragma once

#include "base/compiler.h"

// Kokkos passes both of these by value.
typedef struct {
  char name[64];
} ks_space_handle;

typedef struct {
  void (*fence)(uint32_t device);
  void *spare[31];
} ks_tool_actions;

typedef struct {
  bool requires_global_fencing;
  bool spare[255];
} ks_tool_settings;

// Tuning hooks are left out on purpose: merely exporting them changes what some kernels compute.
#define KS_HOOKS(X)                                                                                \
  X(init_library, (int sequence, uint64_t version, uint32_t device_count, void *devices))          \
  X(finalize_library, (void))                                                                      \
  X(parse_args, (int count, char **words))                                                         \
  X(print_help, (char *program))                                                                   \
  X(request_tool_settings, (uint32_t count, ks_tool_settings * settings))                          \
  X(provide_tool_programming_interface, (uint32_t count, ks_tool_actions actions))                 \
  X(declare_metadata, (const char *key, const char *value))                                        \
  X(begin_parallel_for, (const char *label, uint32_t device, uint64_t *id))                        \
  X(begin_parallel_reduce, (const char *label, uint32_t device, uint64_t *id))                     \
  X(begin_parallel_scan, (const char *label, uint32_t device, uint64_t *id))                       \
  X(begin_single, (const char *label, uint32_t device, uint64_t *id))                              \
  X(begin_fence, (const char *label, uint32_t device, uint64_t *id))                               \
  X(end_parallel_for, (uint64_t id))                                                               \
  X(end_parallel_reduce, (uint64_t id))                                                            \
  X(end_parallel_scan, (uint64_t id))                                                              \
  X(end_single, (uint64_t id))                                                                     \
  X(end_fence, (uint64_t id))                                                                      \
  X(push_profile_region, (const char *label))                                                      \
  X(pop_profile_region, (void))                                                                    \
  X(allocate_data,                                                                                 \
    (ks_space_handle space, const char *label, const void *pointer, uint64_t bytes))               \
  X(deallocate_data,                                                                               \
    (ks_space_handle space, const char *label, const void *pointer, uint64_t bytes))               \
  X(begin_deep_copy,                                                                               \
    (ks_space_handle to_space, const char *to_label, const void *to, ks_space_handle from_space,   \
     const char *from_label, const void *from, uint64_t bytes))                                    \
  X(end_deep_copy, (void))                                                                         \
  X(create_profile_section, (const char *label, uint32_t *id))                                     \
  X(start_profile_section, (uint32_t id))                                                          \
  X(stop_profile_section, (uint32_t id))                                                           \
  X(destroy_profile_section, (uint32_t id))                                                        \
  X(profile_event, (const char *label))                                                            \
  X(dual_view_sync, (const char *label, const void *pointer, bool on_device))                      \
  X(dual_view_modify, (const char *label, const void *pointer, bool on_device))

#define KS_DECLARE_HOOK(name, parameters) KS_EXPORT void kokkosp_##name parameters;
KS_HOOKS(KS_DECLARE_HOOK)
