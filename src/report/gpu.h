// The GPU's parts of the layouts. Each is empty for a profile without its tables.
#pragma once

#include "analysis/diff.h"
#include "report/page.h"

void ks_put_gpu_account(ks_page *page);
// Kernels' shapes and counters, large copies, unified memory, and the command for Nsight Compute.
void ks_put_gpu_details(ks_page *page);
// For the heading: how much of the GPU's time is estimated.
void ks_put_gpu_estimates(ks_page *page);
// The labels whose kernels have changed their shape.
void ks_put_gpu_changes(ks_page *page, const ks_diff *diff);
// The member "gpu" of the answers.
void ks_put_gpu_answers(ks_buffer *out, ks_names *names);
