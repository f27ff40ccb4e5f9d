// The call tree for layouts whose readers add up self times, so that nothing may simply be left
// out.
#pragma once

#include "analysis/outline.h"
#include "base/buffer.h"

typedef struct {
  ks_outline outline;
  double *self_cost; // by node, with that of its hidden descendants
} ks_shown_tree;

// Leaves out sections, what is below the threshold, and what is deeper than 256 levels.
ks_shown_tree ks_shown_tree_of(const ks_profile *profile, double threshold);
void ks_shown_tree_free(ks_shown_tree *tree);

// The text of a call path, kept up to date as the rows go by.
typedef struct {
  ks_buffer text;
  KS_ARRAY(size_t) ends; // of the callers
} ks_call_path;

// Goes back to the row's parent and adds `separator` if it has one. The row's name is then put.
ks_buffer *ks_call_path_step(ks_call_path *path, const ks_row *row, const char *separator);
void ks_call_path_free(ks_call_path *path);
