// A sampled thread, and the signal handler that fills its queue.
#pragma once

#include "record/recorder.h"
#include "sources/stacks/alarm.h"
#include "sources/stacks/task.h"

enum { KS_MOST_SAMPLED_THREADS = 2048, KS_QUEUE_WORDS = 1 << 12, KS_STACK_MARGIN = 24 << 10 };

typedef struct {
  const ks_timer *frame;
  uint64_t nanoseconds, ticks; // of CPU time since the sample before, and when it was taken
  uint32_t depth;
  bool is_in_kscope, is_guest;
  uintptr_t addresses[KS_DEEPEST_STACK];
} ks_raw_sample;

typedef struct {
  _Atomic pid_t task; // 0 if the slot is free
  ks_extent stack;
  ks_alarm alarm;
  uint64_t cpu_at_look, sleeps, cpu_at_waking;
  bool is_passed_over; // for good
  _Atomic uint64_t cpu_at_sample, handler_ticks;
  _Atomic size_t written, read; // positions count on through each reuse of the queue
  uintptr_t *queue;
} ks_sampled_thread;

// The first is the main thread.
extern ks_sampled_thread ks_sampled_threads[KS_MOST_SAMPLED_THREADS];

typedef enum { KS_HANDLER_INTACT, KS_HANDLER_NEW, KS_HANDLER_TAKEN } ks_handler_state;

// It leaves a handler of the program's in place.
ks_handler_state ks_sample_handler_install(void);
void ks_sample_handler_remove(void);
bool ks_queue_take(ks_sampled_thread *thread, ks_raw_sample *sample);
