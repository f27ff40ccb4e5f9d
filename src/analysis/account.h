// Where every second of the mean rank's main thread went. The parts add up to `elapsed`.
#pragma once

#include "profile/profile.h"

typedef struct {
  double elapsed;
  double kernels, copies, fences, mpi_wait, mpi_transfer;
  double host, blocked, descheduled, kscope, unexplained;
} ks_account;

typedef struct {
  ks_field field;
  const char *title;
} ks_account_part;

extern const ks_account_part ks_account_parts[]; // all but `elapsed`; ends with {0}

ks_account ks_account_of(const ks_profile *profile);
// Whether the tool stacks watched the run. If not, all time outside the nodes is unexplained.
bool ks_was_sampled(const ks_profile *profile);
// The CPU seconds between two samples of a thread.
double ks_sample_period(const ks_profile *profile);
// The standard deviation of a time that was estimated from such samples.
double ks_sampling_error(double seconds, double period);
