#include "base/ticker.h"

#include "base/alloc.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>

#define SHORTEST_PERIOD 0.001

static void *run(void *argument) {
  ks_ticker *ticker = argument;
  ks_own_work++;
  for (;;) {
    struct timespec due;
    clock_gettime(CLOCK_REALTIME, &due);
    double seconds, fraction = modf((double)due.tv_nsec * 1e-9 + ticker->period, &seconds);
    due = (struct timespec){due.tv_sec + (time_t)seconds, (long)(fraction * 1e9)};
    if (sem_timedwait(&ticker->stop, &due) == 0) return NULL;
    ticker->tick();
  }
}

bool ks_ticker_start(ks_ticker *ticker, void (*tick)(void), double period, ks_error *error) {
  ticker->tick = tick;
  ticker->period = fmax(period, SHORTEST_PERIOD);
  sem_init(&ticker->stop, false, 0);
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int cause = pthread_create(&ticker->thread, NULL, run, ticker);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (cause) return KS_FAIL(error, "cannot start a thread: %s", strerror(cause));
  pthread_setname_np(ticker->thread, "kscope");
  ticker->is_running = true;
  return true;
}

void ks_ticker_stop(ks_ticker *ticker) {
  if (!atomic_exchange(&ticker->is_running, false)) return;
  sem_post(&ticker->stop);
  pthread_join(ticker->thread, NULL);
}
