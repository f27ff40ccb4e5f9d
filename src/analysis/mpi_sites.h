// MPI calls by their name and the line that makes them, whatever the path to that line.
#pragma once

#include "analysis/mpi_wait.h"

typedef struct {
  ks_mpi_calls all;
  ks_mpi_split sizes; // the smallest first
} ks_mpi_site;

typedef KS_ARRAY(ks_mpi_site) ks_mpi_sites;

ks_mpi_sites ks_mpi_sites_of(const ks_profile *profile); // the costliest first
void ks_mpi_sites_free(ks_mpi_sites *sites);
void ks_mpi_calls_add(ks_mpi_calls *total, const ks_mpi_calls *more);
