// What Linux tells about a thread of this process. For code that runs under ks_guarded.
#pragma once

#include "symbols/unwind.h"

#include <sys/types.h>

typedef struct {
  uintptr_t start, end;
} ks_extent;

clockid_t ks_task_clock(pid_t task); // of its CPU time
// Seconds that it was ready to run but had no core, or 0 if the kernel does not count them.
double ks_task_run_delay(pid_t task);

typedef struct {
  bool exists, is_runnable;
  uint64_t blocked_signals, sleeps;
} ks_task_status;

ks_task_status ks_task_status_of(pid_t task);
// False unless it is asleep. `call` is the number of the system call, or -1 in a page fault.
bool ks_task_sleeps_at(pid_t task, ks_registers *registers, long *call);
// Both are empty if it cannot be told.
ks_extent ks_task_stack(pid_t task);
ks_extent ks_own_stack(void); // needs no guard

double ks_process_age(void); // in seconds, to a hundredth
double ks_resident_bytes(void);
