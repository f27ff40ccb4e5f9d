// Turns device timing into fence timing when a back end fails or its records do not come.
#pragma once

#include "gpu/correlation.h"

typedef enum {
  KS_TRUSTED,     // only its own word that it has failed counts
  KS_WATCHED,     // its records are checked against a fence when they stop coming
  KS_ON_PROBATION // and at the first kernel
} ks_gpu_trust;

typedef struct {
  const char *title;
  void (*poll)(void); // delivers the records of finished work
  void (*stop)(void);
  ks_gpu_trust trust;
} ks_guarded_backend;

// Before the back end starts.
void ks_failsafe_guard(ks_guarded_backend backend);
bool ks_failsafe_is_watching(void);
// For a back end, from any thread. Only the first reason is told.
void ks_failsafe_fail(const char *reason);
// False for a record whose times cannot be true, which then counts as lost.
bool ks_failsafe_accepts(const ks_device_work *work);
// Fences at a frame's edge. In device timing it does so only to settle a doubt.
void ks_failsafe_at(ks_edge edge, const ks_event *event);
