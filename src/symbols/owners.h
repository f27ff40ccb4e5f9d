// Whose code a frame is. Only the user's own frames are shown, since only those can be changed.
#pragma once

#include <stdbool.h>

typedef enum {
  KS_USER_CODE,
  KS_KOKKOS_CODE,  // and what else only leads to the user's code: start-up code, an interpreter
  KS_LIBRARY_CODE, // worth naming where the user's code calls it: memcpy, fwrite, MPI_Wait
  KS_THREAD_CODE,  // OpenMP's runtime, or Kokkos's own pool, between two pieces of work
  KS_KSCOPE_CODE,
} ks_owner;

// By a module's file name alone; KS_USER_CODE if its functions must be looked at.
ks_owner ks_owner_of_module(const char *name);
// `file` may be NULL.
ks_owner ks_owner_of_function(const char *name, const char *file);

// The parts of Kokkos that are worth naming where the user's code calls them.
bool ks_is_atomic_function(const char *name);
bool ks_counts_references(const char *name);
