// Sends a thread a signal each time that it has used some CPU time, and never while it is in a
// system call, which would then fail with EINTR.
#pragma once

#include "catalog/options.h"

#include <signal.h>
#include <time.h>

// It is ignored by default, so a program that resets its handlers survives it.
#define KS_SAMPLE_SIGNAL SIGURG

typedef struct {
  bool is_set;
  timer_t timer;
  void *event; // the mapping that keeps a perf event alive, or NULL for a timer
} ks_alarm;

// False if this kernel has no safe way.
bool ks_alarms_choose(const ks_options *options, ks_error *error);
bool ks_alarm_set(ks_alarm *alarm, pid_t task); // with errno
void ks_alarm_cancel(ks_alarm *alarm);          // harmless if it is not set
