// Names for the addresses that OMPT gives, each looked up once for all threads.
#pragma once
#include "sources/openmp/calls.h"

// Under ks_guarded, before any label is asked for.
void ks_omp_places_start(bool with_lines);
// A lasting text. NULL for an address that says nothing about the program: one in the runtime.
const char *ks_omp_label(ks_omp_construct construct, const void *address);
