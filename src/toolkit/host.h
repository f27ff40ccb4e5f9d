// What tools know about the program that they run in, and how they speak to its user.
#pragma once

#include "base/alloc.h"
#include "base/clock.h"
#include "catalog/presets.h"

// What Kokkos said when it loaded kscope. The place in the list of libraries is 0 unless another
// tool has loaded it.
void ks_host_introduce(int own_sequence, uint64_t version);
int ks_host_own_sequence(void);
uint64_t ks_host_version(void);
// The place in that list of the tool that is starting.
void ks_host_set_sequence(int sequence);
int ks_host_sequence(void);

// The tools-args. Setting them needs ks_guarded.
void ks_host_set_arguments(const ks_strings *words);
const ks_strings *ks_host_arguments(void);

// The drop-in names in the list of libraries, each once. Adding one needs ks_guarded.
typedef KS_ARRAY(const ks_preset *) ks_preset_list;
void ks_host_add_preset(const ks_preset *preset);
const ks_preset_list *ks_host_presets(void);

// For a preloaded source, which sees the program before Kokkos does. The moment is zero otherwise.
void ks_host_note_program_start(void);
ks_moment ks_host_program_start(void);

// A tool may require, as it starts, that work on a GPU has finished at each begin and end.
typedef enum { KS_NO_FENCES, KS_FENCES_ON_DEVICES, KS_FENCES_ALWAYS } ks_fence_need;
void ks_host_require_fences(ks_fence_need need);
ks_fence_need ks_host_required_fences(void);

void ks_host_set_fence(void (*fence)(uint32_t device));
bool ks_host_is_fencing(void); // on this thread, in the next function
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
