// The faults that check finds: how each is named, recorded and told.
#pragma once

#include "record/recorder.h"

typedef struct {
  ks_warning_id kind;
  const char *label;
  const ks_timer *place; // the frame that it happened in, or NULL
  uint64_t count;
} ks_fault;

#define KS_FAULT_PREFIX "check-"

// All are thread-safe, and may be called outside ks_guarded.
// Adds the fault to the profile's warnings, and tells it.
void ks_fault_report(ks_fault fault);
// Prints it, unless it was told before or too many were.
void ks_fault_tell(ks_fault fault);
// A warning of the caller's own, which stays out of profiles while its count is zero. For a fault
// that has to be on record before it is certain, since it may end the process. NULL if too many.
ks_warning_count *ks_fault_reserve(ks_fault fault);
