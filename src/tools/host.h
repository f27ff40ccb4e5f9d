// What tools know about the program that they run in, and how they speak to its user.
#pragma once

#include "base/alloc.h"
#include "base/clock.h"
#include "catalog/presets.h"

typedef struct {
  int sequence;     // the place in the list of libraries of the tool that is starting
  int own_sequence; // kscope's own place, which is 0 unless another tool has loaded it
  uint64_t version;
  _Atomic(void (*)(uint32_t device)) fence_action;
  ks_strings arguments;
  KS_ARRAY(const ks_preset *) presets; // the drop-in names in the list of libraries
  ks_moment program_start;             // zero unless a preloaded source saw it
  _Atomic(struct ks_thread *(*)(void)) recording_thread; // starts kscope if it is due
  // Set by a tool as it starts: that work on a GPU must have finished at each begin and end.
  enum { KS_NO_FENCES, KS_FENCES_ON_DEVICES, KS_FENCES_ALWAYS } fence_wish;
} ks_host_program;

extern ks_host_program ks_host;

static inline void ks_wish_for_device_fences(void) {
  if (ks_host.fence_wish == KS_NO_FENCES) ks_host.fence_wish = KS_FENCES_ON_DEVICES;
}

// Waits for all work on devices, unseen by the profile.
void ks_host_fence(uint32_t device);
bool ks_kokkos_has_finalized(void);
// Whether an upstream variable such as KOKKOS_TOOLS_GLOBALFENCES is set to something true.
bool ks_variable_is_on(const char *name, bool if_unset);
// "HOST-PID", as upstream names its files.
const char *ks_host_and_pid(int pid);
// Upstream's "(sequence is N, version: V)".
const char *ks_sequence_text(void);
// Prints to standard output from rank 0 alone, as a banner needs.
KS_PRINTF(1) void ks_announce(const char *format, ...);
