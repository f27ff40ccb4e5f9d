// kscope's own threads, which never take the program's signals.
#pragma once

#include "base/diagnostics.h"

#include <pthread.h>
#include <semaphore.h>

// As pthread_create.
int ks_thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                    void *argument);

// Calls a function at intervals.
typedef struct {
  void (*tick)(void);
  double period; // which `tick` may change
  pthread_t thread;
  sem_t stop;
  _Atomic bool is_running;
} ks_ticker;

bool ks_ticker_start(ks_ticker *ticker, void (*tick)(void), double period, ks_error *error);
// Waits for a call in progress. Harmless if the ticker is not running.
void ks_ticker_stop(ks_ticker *ticker);
