#include "sources/stacks/alarm.h"

#include "sources/stacks/task.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#define SHORTEST_PERIOD 50e-6

static bool uses_timers;
static uint64_t period; // in nanoseconds

// From these releases on, Linux expires CPU timers only on the way back to user space.
static bool timers_spare_system_calls(void) {
  struct utsname system;
  uname(&system);
  return strverscmp(system.release, strcmp(system.machine, "x86_64") == 0 ? "5.10" : "5.16") >= 0;
}

static bool set_timer(ks_alarm *alarm, pid_t task) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = KS_SAMPLE_SIGNAL};
  event._sigev_un._tid = task;
  if (timer_create(ks_task_clock(task), &event, &alarm->timer) != 0) return false;
  struct timespec each = {(time_t)(period / 1000000000), (long)(period % 1000000000)};
  timer_settime(alarm->timer, 0, &(struct itimerspec){each, each}, NULL);
  return true;
}

// It counts in user space only. The descriptor is closed, since a program may close or reuse any.
static bool set_event(ks_alarm *alarm, pid_t task) {
  struct perf_event_attr wanted = {.type = PERF_TYPE_SOFTWARE,
                                   .size = sizeof wanted,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .sample_period = period,
                                   .exclude_kernel = true,
                                   .exclude_hv = true};
  int event = (int)syscall(SYS_perf_event_open, &wanted, task, -1, -1, PERF_FLAG_FD_CLOEXEC);
  if (event < 0) return false;
  bool is_routed = fcntl(event, F_SETSIG, KS_SAMPLE_SIGNAL) == 0 &&
                   fcntl(event, F_SETOWN_EX, &(struct f_owner_ex){F_OWNER_TID, task}) == 0 &&
                   fcntl(event, F_SETFL, O_ASYNC) == 0;
  void *page = is_routed ? mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, event, 0) : MAP_FAILED;
  int cause = errno;
  close(event);
  errno = cause;
  alarm->event = page == MAP_FAILED ? NULL : page;
  return alarm->event;
}

bool ks_alarm_set(ks_alarm *alarm, pid_t task) {
  return alarm->is_set = uses_timers ? set_timer(alarm, task) : set_event(alarm, task);
}

void ks_alarm_cancel(ks_alarm *alarm) {
  if (alarm->event)
    munmap(alarm->event, getpagesize());
  else if (alarm->is_set)
    timer_delete(alarm->timer);
  *alarm = (ks_alarm){0};
}

bool ks_alarms_choose(const ks_options *options, ks_error *error) {
  if (options->stacks_clock == KS_CLOCK_NONE) return KS_FAIL(error, "--stacks-clock is none");
  uses_timers = options->stacks_clock == KS_CLOCK_AUTO ? timers_spare_system_calls()
                                                       : options->stacks_clock == KS_CLOCK_TIMER;
  // A timer expires at the kernel's tick, and would miss every other one that is exactly a period
  // later.
  period =
      (uint64_t)(KS_MAX(options->stacks_period, SHORTEST_PERIOD) * (uses_timers ? 0.9e9 : 1e9));
  ks_alarm trial = {0};
  bool works = ks_alarm_set(&trial, (pid_t)syscall(SYS_gettid));
  int cause = errno;
  ks_alarm_cancel(&trial);
  return works ||
         KS_FAIL(error,
                 uses_timers ? "timer_create: %s"
                             : "this kernel needs perf events for it, and perf_event_open says: %s",
                 strerror(cause));
}
