// The frames that are open right now, with the threads that are in the same place as one group.
#pragma once

#include "profile/arena_view.h"
#include "profile/profile.h"

typedef struct {
  uint32_t node;
  double shortest, longest; // seconds that it has been open, among the group's threads
} ks_open_frame;

typedef struct {
  KS_ARRAY(ks_open_frame) frames; // the innermost first; none for a thread between frames
  bool has_finalized;
  ks_ranks owners; // ranks, or process ids where there are no ranks
  size_t threads;
  size_t thread_number; // of the first of them, within its process
} ks_stack_group;

typedef struct {
  KS_ARRAY(ks_stack_group) groups;
  ks_map by_innermost;
} ks_stacks;

// Adds the threads of one process. Their frames become nodes of `profile`, if they are not yet.
void ks_stacks_add(ks_stacks *stacks, ks_profile *profile, ks_arena_view view, int owner);
// The smallest groups come first, since the odd one out is the likely cause of a hang.
void ks_stacks_sort(ks_stacks *stacks);
void ks_stacks_free(ks_stacks *stacks);
