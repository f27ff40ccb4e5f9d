// A profile's labels with their flops, bytes and time, and where each stands under the roofs.
#pragma once

#include "report/report.h"
#include "roofline/ceilings.h"
#include "roofline/work.h"

// Roofs and kernels are both measured, so a kernel may seem this much faster than its roof.
#define KS_ROOF_TOLERANCE 1.1

typedef struct {
  const char *name;
  ks_kind kind;
  bool is_declared, is_on_gpu;
  double flops, single_flops, bytes; // for one node of the job; `flops` has both precisions
  double seconds;                    // of the slowest rank; zero if only launches were timed
  const char *roof;                  // NULL if the ceilings are another processor's
  double share;                      // of that roof
} ks_roofline_kernel;

typedef struct {
  const ks_profile *profile;
  ks_ceilings ceilings;
  KS_ARRAY(ks_roofline_kernel) kernels; // the longest first
  size_t hidden;                        // beyond the limit on rows
  size_t without_figures;
  double nodes; // that the job ran on
  bool are_nodes_guessed;
  double gpus; // that the job ran on, if the ceilings are theirs; else zero
} ks_roofline;

// False if a declared label matches nothing; the others are still found.
bool ks_roofline_find_kernels(ks_roofline *roofline, const ks_work *work, const ks_style *style,
                              ks_error *error);
// Once the ceilings are known. `nodes` may be zero for a guess.
void ks_roofline_place_kernels(ks_roofline *roofline, double nodes);

// Zero flops or bytes have no place on logarithmic axes.
static inline bool ks_roofline_draws(const ks_roofline_kernel *kernel) {
  return kernel->roof && kernel->flops > 0 && kernel->bytes > 0;
}
