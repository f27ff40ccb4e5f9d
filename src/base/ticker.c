#include "base/ticker.h"

#include "base/alloc.h"

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define SHORTEST_PERIOD 0.001
#define LOOK_PERIOD 0.5

static _Atomic long tickers_alive;

// After pthread_exit in main, a process lasts as long as any thread does.
static bool has_outlived_program(void) {
  enum { FIELDS_BEFORE_THREADS = 17 };
  char text[512] = "";
  int file = open("/proc/self/stat", O_RDONLY | O_CLOEXEC);
  bool is_read = file >= 0 && read(file, text, sizeof text - 1) > 0;
  if (file >= 0) close(file);
  const char *at = is_read ? strrchr(text, ')') : NULL;
  if (!at || strncmp(at, ") Z", 3) != 0) return false;
  for (int field = 0; at && field <= FIELDS_BEFORE_THREADS; field++) at = strchr(at + 1, ' ');
  return at && strtol(at, NULL, 10) <= 1 + tickers_alive;
}

static bool is_stopped_within(ks_ticker *ticker, double wait) {
  struct timespec due;
  clock_gettime(CLOCK_REALTIME, &due);
  double seconds, fraction = modf((double)due.tv_nsec * 1e-9 + wait, &seconds);
  due = (struct timespec){due.tv_sec + (time_t)seconds, (long)(fraction * 1e9)};
  return sem_timedwait(&ticker->stop, &due) == 0;
}

static void *run(void *argument) {
  ks_ticker *ticker = argument;
  ks_own_work++;
  tickers_alive++;
  for (double until_tick = ticker->period, until_look = LOOK_PERIOD;;) {
    double wait = fmin(until_tick, until_look);
    if (is_stopped_within(ticker, wait)) break;
    if ((until_look -= wait) <= 0 && has_outlived_program()) break;
    if (until_look <= 0) until_look = LOOK_PERIOD;
    if ((until_tick -= wait) > 0) continue;
    ticker->tick();
    until_tick = ticker->period;
  }
  tickers_alive--;
  return NULL;
}

int ks_thread_start(pthread_t *thread, const pthread_attr_t *attributes, void *(*routine)(void *),
                    void *argument) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  int cause = pthread_create(thread, attributes, routine, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  return cause;
}

bool ks_ticker_start(ks_ticker *ticker, void (*tick)(void), double period, ks_error *error) {
  ticker->tick = tick;
  ticker->period = fmax(period, SHORTEST_PERIOD);
  sem_init(&ticker->stop, false, 0);
  int cause = ks_thread_start(&ticker->thread, NULL, run, ticker);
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
