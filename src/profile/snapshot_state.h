// What the files of the snapshot share.
#pragma once

#include "profile/snapshot.h"

typedef struct {
  const ks_timer *timer;
  uint32_t node; // its own, or the nearest ancestor's if it was never timed
  bool is_timed, is_open, has_open_child, is_of_main;
} ks_timer_place;

typedef struct {
  ks_arena_view view;
  ks_profile profile;
  int rank;
  double tick_length;
  uint64_t end;
  KS_ARRAY(ks_timer_place) timers;  // by timer number
  double main_parts[KS_PART_COUNT]; // the main thread's seconds in frames
} ks_snapshot_state;

// NULL for a pointer that leads to no timer.
ks_timer_place *ks_snapshot_place(const ks_snapshot_state *s, const ks_timer *pointer);
uint32_t ks_snapshot_node_of(const ks_snapshot_state *s, const ks_timer *pointer);
// After the nodes and the run's facts.
void ks_snapshot_tables(ks_snapshot_state *s);
