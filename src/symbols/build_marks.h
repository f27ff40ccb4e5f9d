// How the Kokkos code in a program or library was built, from its file alone.
#pragma once

#include "base/alloc.h"

// The function that tells tools of one kernel's launch, and so lies in that kernel's object file.
typedef struct {
  uint64_t address, size;
  const char *file; // that was compiled; empty without debug information
} ks_launch_code;

typedef struct {
  KS_ARRAY(ks_launch_code) unoptimized;
  bool has_symbols;      // all of them, and not just those that it exports
  bool has_debug_kokkos; // it holds Kokkos's core, built with Kokkos_ENABLE_DEBUG
} ks_build_marks;

// Reads the symbols once, and debug information only if they show unoptimized code. Needs
// ks_guarded.
ks_build_marks ks_build_marks_of(const char *path);
// Whether it holds the message of Kokkos's bounds checks. This reads all its constants.
bool ks_checks_bounds(const char *path);
