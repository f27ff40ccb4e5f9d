// The flops and bytes of one call, as the user declares them for a label in a text file.
#pragma once

#include "base/alloc.h"
#include "base/diagnostics.h"
#include "base/map.h"

typedef struct {
  const char *label;
  double flops, bytes;
  size_t line;
} ks_declaration;

typedef struct {
  const char *path;
  KS_ARRAY(ks_declaration) declared;
  size_t lines;
  ks_map line_of_label;
} ks_work;

// An empty path declares nothing. Free the work even after a failure.
bool ks_work_read(ks_work *work, const char *path, ks_error *error);
static inline void ks_work_free(ks_work *work) {
  free(work->declared.at);
  ks_map_free(&work->line_of_label);
}
