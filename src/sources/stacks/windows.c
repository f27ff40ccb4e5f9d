#include "sources/stacks/windows.h"

#include "base/alloc.h"
#include "sources/stacks/task.h"

#include <math.h>

enum { MOST_TIMERS = 1 << 14 };
// A timer gets windows once it has taken this much of the run.
#define LEAST_SHARE 0.002

typedef struct {
  uint64_t ticks, calls, device_nanoseconds; // at the last update
  ks_windows_cell *windows;
  bool is_of_main;
} tracked_timer;

// The time since the last update, and the share of it that each window has.
typedef struct {
  double end_seconds, ticks, end_ticks;
  size_t first, last;
  double shares[KS_WINDOWS];
} stretch;

static KS_ARRAY(tracked_timer) timers; // by number
static double last_seconds, last_ticks;
static double host_seconds;
static const ks_stacks_cell *host_stack;

#define SPREAD(cells, column, amount, over)                                                        \
  for (size_t window = (over)->first; window <= (over)->last; window++)                            \
  KS_ADD((cells)[window].column, (amount) * (over)->shares[window])

// Each sample is the chosen one with a chance in proportion to its time.
void ks_windows_note(const ks_stack_sample *sample) {
  host_seconds += sample->seconds;
  if (ks_hash_fraction(ks_hash_mix(sample->ticks, 0)) * host_seconds <= sample->seconds)
    host_stack = sample->stack;
}

static double window_length(void) {
  return ldexp(KS_FIRST_WINDOW_SECONDS, (int)KS_GET(ks_recorded()->window_doublings));
}

static stretch stretch_until(double seconds) {
  stretch since = {.end_seconds = seconds,
                   .end_ticks = (double)(ks_clock_ticks() - ks_recorded()->origin.ticks)};
  since.ticks = since.end_ticks - last_ticks;
  since.last = ks_window_at(seconds);
  since.first = ks_window_at(last_seconds);
  for (size_t window = since.first; window <= since.last; window++)
    since.shares[window] = (fmin(seconds, (double)(window + 1) * window_length()) -
                            fmax(last_seconds, (double)window * window_length())) /
                           (seconds - last_seconds);
  last_seconds = seconds;
  last_ticks = since.end_ticks;
  return since;
}

// A total that is read just as a frame ends may lack that frame, and then catches up the next time.
static double growth(uint64_t *known, uint64_t total) {
  uint64_t more = total > *known ? total - *known : 0;
  *known += more;
  return (double)more;
}

// Returns the ticks that it has gained.
static double update_timer(const ks_timer *timer, tracked_timer *tracked, const stretch *since) {
  uint64_t total = KS_GET(timer->ticks), start = KS_GET(timer->start),
           now = start ? ks_clock_ticks() : 0;
  double ticks = growth(&tracked->ticks, total + (now > start ? now - start : 0));
  double calls = growth(&tracked->calls, KS_GET(timer->calls));
  double device_time =
      growth(&tracked->device_nanoseconds, KS_GET(timer->device_nanoseconds)) * 1e-9;
  if (ticks + calls + device_time == 0) return 0;
  bool matters = (double)tracked->ticks > LEAST_SHARE * since->end_ticks ||
                 (double)tracked->device_nanoseconds * 1e-9 > LEAST_SHARE * since->end_seconds;
  if (!tracked->windows && matters) tracked->windows = KS_CELL(windows, .node = timer);
  if (tracked->windows) {
    SPREAD(tracked->windows, time, ticks, since);
    SPREAD(tracked->windows, calls, calls, since);
    SPREAD(tracked->windows, device_time, device_time, since);
  }
  return ticks;
}

static void update_timers(const stretch *since, double parts[KS_PART_COUNT]) {
  KS_EACH_RECORDED (ks_timer, timer, timers) {
    if (timer->number == MOST_TIMERS) break;
    if (timer->number == timers.count)
      KS_APPEND(timers,
                (tracked_timer){.is_of_main = timer->parent
                                                  ? timers.at[timer->parent->number].is_of_main
                                                  : timer == KS_GET(ks_recorded()->main_root)});
    tracked_timer *tracked = &timers.at[timer->number];
    double ticks = update_timer(timer, tracked, since);
    if (!tracked->is_of_main || !timer->parent) continue;
    parts[timer->part] += ticks;
    parts[timer->parent->part] -= ticks;
  }
}

static void update_account(const stretch *since, const double parts[KS_PART_COUNT]) {
  ks_rank_windows_cell *own = KS_CELL(rank_windows, .rank = 0);
  if (!own) return;
  SPREAD(own, elapsed, since->ticks, since);
  SPREAD(own, kernels, fmax(parts[KS_PART_KERNELS], 0), since);
  SPREAD(own, copies, fmax(parts[KS_PART_COPIES], 0), since);
  SPREAD(own, fences, fmax(parts[KS_PART_FENCES], 0), since);
  SPREAD(own, mpi, fmax(parts[KS_PART_MPI], 0), since);
  double resident = ks_resident_bytes();
  for (size_t window = since->first; window <= since->last; window++)
    KS_SET(own[window].rss, fmax(KS_GET(own[window].rss), resident));
}

void ks_windows_update(bool is_last) {
  double seconds = (double)(ks_clock_nanoseconds() - ks_recorded()->origin.nanoseconds) * 1e-9;
  if (seconds <= last_seconds || (!is_last && ks_window_at(seconds) == ks_window_at(last_seconds)))
    return;
  stretch since = stretch_until(seconds);
  double parts[KS_PART_COUNT] = {0};
  update_timers(&since, parts);
  update_account(&since, parts);
  ks_stack_windows_cell *host = host_stack ? KS_CELL(stack_windows, .stack = host_stack) : NULL;
  if (host) SPREAD(host, seconds, host_seconds, &since);
  host_seconds = 0;
  host_stack = NULL;
}
