// The layouts of the Kokkos Tools kernel timer and its two readers.
#pragma once

#include "base/buffer.h"
#include "profile/profile.h"

typedef struct {
  char delimiter;
  bool has_fixed_width;
  bool is_from_job; // the timer's own table differs a little from kp_reader's
} ks_timer_table;

void ks_put_timer_table(ks_buffer *out, const ks_profile *profile, ks_timer_table table);
void ks_put_timer_dat(ks_buffer *out, const ks_profile *profile);
// The timer's file has the keys of both its older and its newer layout.
void ks_put_timer_json_file(ks_buffer *out, const ks_profile *profile);
