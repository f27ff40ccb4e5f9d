// The functions that Kokkos calls. Each tries the hot path and otherwise leaves through one call.
#include "base/kokkos.h"

#include "base/static_host.h"
#include "record/frames.h"
#include "record/ledger.h"
#include "record/sections.h"
#include "record/untied.h"
#include "runtime/session.h"
#include "runtime/settings.h"
#include "runtime/timing.h"
#include "toolkit/host.h"
#include "toolkit/source.h"

#include <errno.h>

// Runs a statement with `thread` if kscope is recording, and keeps the program's errno.
#define RECORD(statement)                                                                          \
  do {                                                                                             \
    int program_errno = errno;                                                                     \
    ks_own_work++;                                                                                 \
    ks_thread *thread = ks_session_thread();                                                       \
    if (thread) {                                                                                  \
      ks_untied_lock(thread);                                                                      \
      (statement);                                                                                 \
      ks_untied_unlock(thread);                                                                    \
    }                                                                                              \
    ks_own_work--;                                                                                 \
    errno = program_errno;                                                                         \
  } while (0)

KS_INLINE const char *or_empty(const char *label) { return KS_LIKELY(label) ? label : ""; }

// Kokkos leaves the last byte unwritten.
KS_INLINE const char *name_of(ks_space_handle *space) {
  space->name[sizeof space->name - 1] = '\0';
  return space->name;
}

static KS_NOINLINE void begin_generally(const char *label, uint32_t device, uint64_t *id,
                                        ks_kind kind) {
  *id = ks_frame_try_begin_refused(kind, device, or_empty(label));
  if (!*id) RECORD(*id = ks_frame_begin(thread, kind, or_empty(label), device));
}

static KS_NOINLINE void begin_copy_generally(const ks_copy *copy) {
  RECORD(ks_frame_begin_copy(thread, copy));
}

static KS_NOINLINE void end_generally(uint64_t id) {
  if (!ks_frame_try_end_refused(id)) RECORD(ks_frame_end(thread, id));
}
static KS_NOINLINE void pop_generally(ks_kind kind) { RECORD(ks_frame_pop(thread, kind)); }

KS_INLINE void begin(const char *label, uint32_t device, uint64_t *id, ks_kind kind) {
  ks_thread *thread = ks_hot_thread;
  const ks_timer *timer =
      KS_LIKELY(label) ? ks_frame_try_begin(thread, kind, device, label, NULL) : NULL;
  if (KS_LIKELY(timer)) {
    *id = (uintptr_t)timer;
    ks_frame_tell_begun(thread, NULL);
  } else {
    begin_generally(label, device, id, kind);
  }
}

#define FRAME_HOOKS(name, kind)                                                                    \
  void kokkosp_begin_##name(const char *label, uint32_t device, uint64_t *id) {                    \
    begin(label, device, id, kind);                                                                \
  }                                                                                                \
  void kokkosp_end_##name(uint64_t id) {                                                           \
    if (!ks_frame_try_end(id)) end_generally(id);                                                  \
  }

FRAME_HOOKS(parallel_for, KS_FOR)
FRAME_HOOKS(parallel_reduce, KS_REDUCE)
FRAME_HOOKS(parallel_scan, KS_SCAN)
FRAME_HOOKS(single, KS_SINGLE)
FRAME_HOOKS(fence, KS_FENCE)

void kokkosp_push_profile_region(const char *label) {
  uint64_t unused;
  begin(label, 0, &unused, KS_REGION);
}

void kokkosp_pop_profile_region(void) {
  if (!ks_frame_try_pop(KS_REGION)) pop_generally(KS_REGION);
}

void kokkosp_begin_deep_copy(ks_space_handle to_space, const char *to_label, const void *to,
                             ks_space_handle from_space, const char *from_label, const void *from,
                             uint64_t bytes) {
  ks_route route = {name_of(&to_space), or_empty(to_label), name_of(&from_space),
                    or_empty(from_label)};
  ks_thread *thread = ks_hot_thread;
  ks_timer *timer = ks_frame_try_begin(thread, KS_COPY, 0, "", &route);
  if (KS_LIKELY(timer)) {
    KS_ADD(timer->copied, bytes);
    ks_frame_tell_begun(thread, &(ks_copy){route, to, from, bytes});
  } else {
    begin_copy_generally(&(ks_copy){route, to, from, bytes});
  }
}

void kokkosp_end_deep_copy(void) {
  if (!ks_frame_try_pop(KS_COPY)) pop_generally(KS_COPY);
}

void kokkosp_allocate_data(ks_space_handle space, const char *label, const void *pointer,
                           uint64_t bytes) {
  ks_memory_event event = {
      .space = name_of(&space), .label = or_empty(label), .pointer = pointer, .bytes = bytes};
  RECORD(ks_ledger_record(thread, &event));
}

void kokkosp_deallocate_data(ks_space_handle space, const char *label, const void *pointer,
                             uint64_t bytes) {
  ks_memory_event event = {.is_release = true,
                           .space = name_of(&space),
                           .label = or_empty(label),
                           .pointer = pointer,
                           .bytes = bytes};
  RECORD(ks_ledger_record(thread, &event));
}

void kokkosp_create_profile_section(const char *label, uint32_t *id) {
  *id = 0;
  RECORD(*id = ks_section_create(thread, or_empty(label)));
}

void kokkosp_start_profile_section(uint32_t id) { RECORD(ks_section_start(thread, id)); }
void kokkosp_stop_profile_section(uint32_t id) { RECORD(ks_section_stop(thread, id)); }
void kokkosp_destroy_profile_section(uint32_t id) { RECORD(ks_section_destroy(thread, id)); }

void kokkosp_profile_event(const char *label) {
  RECORD(ks_frame_instant(thread, KS_MARK, or_empty(label), NULL, false));
}

void kokkosp_dual_view_sync(const char *label, const void *pointer, bool on_device) {
  RECORD(ks_frame_instant(thread, KS_SYNC, or_empty(label), pointer, on_device));
}

void kokkosp_dual_view_modify(const char *label, const void *pointer, bool on_device) {
  RECORD(ks_frame_instant(thread, KS_MODIFY, or_empty(label), pointer, on_device));
}

void kokkosp_declare_metadata(const char *key, const char *value) {
  RECORD(ks_recorder_declare(or_empty(key), or_empty(value)));
}

void kokkosp_init_library(int sequence, uint64_t version, uint32_t device_count, void *devices) {
  ks_host_introduce(sequence, version);
  ks_session_load();
}

void kokkosp_request_tool_settings(uint32_t count, ks_tool_settings *settings) {
  settings->requires_global_fencing = false;
  ks_timing_note_global_fences_off();
}

void kokkosp_provide_tool_programming_interface(uint32_t count, ks_tool_actions actions) {
  ks_host_set_fence(actions.fence);
}

void kokkosp_parse_args(int count, char **words) {
  if (!ks_was_opened_by_static_program()) ks_settings_keep_arguments(count, words);
}

void kokkosp_print_help(char *program) {
  if (!ks_was_opened_by_static_program()) ks_settings_print_help(or_empty(program));
  ks_session_cancel();
}

void kokkosp_finalize_library(void) { ks_session_finalize(); }

const void *kscope_attach(const char *tool, size_t calls_size) {
  if (ks_was_opened_by_static_program()) return NULL;
  return ks_source_attach(tool, calls_size, ks_session_thread);
}
