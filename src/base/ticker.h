// A background thread that calls a function at intervals, and never takes the program's signals.
#pragma once

#include "base/diagnostics.h"

#include <pthread.h>
#include <semaphore.h>

typedef struct {
  void (*tick)(void);
  double period;
  pthread_t thread;
  sem_t stop;
  _Atomic bool is_running;
} ks_ticker;

bool ks_ticker_start(ks_ticker *ticker, void (*tick)(void), double period, ks_error *error);
// Waits for a call in progress. Harmless if the ticker is not running.
void ks_ticker_stop(ks_ticker *ticker);
