#include "sources/stacks/sampler.h"

#include "sources/stacks/queue.h"
#include "sources/stacks/traces.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

// A signal's own frame takes up to 12 kB of the thread's stack.
enum { SMALLEST_STACK = 60 << 10, TICKS_BETWEEN_LOOKS = 4 };
#define SILENCE_IN_NANOSECONDS 100000000

static bool is_on;
static size_t slot_count;

#define EACH_THREAD(thread)                                                                        \
  for (ks_sampled_thread *thread = ks_sampled_threads; thread < ks_sampled_threads + slot_count;   \
       thread++)

static bool blocks_signal(ks_task_status status) {
  return status.blocked_signals >> (KS_SAMPLE_SIGNAL - 1) & 1;
}

static void pass_over(ks_sampled_thread *thread, const char *reason) {
  thread->is_passed_over = true;
  ks_recorder_warn(KS_WARN_NOT_SAMPLED, reason);
}

static void arm(ks_sampled_thread *thread) {
  pid_t task = KS_GET(thread->task);
  if (!thread->stack.end) thread->stack = ks_task_stack(task);
  if (!thread->queue) thread->queue = ks_zeroed(KS_QUEUE_WORDS, sizeof *thread->queue);
  KS_SET(thread->cpu_at_sample, ks_clock_read(ks_task_clock(task)));
  KS_PUBLISH(thread->task, task);
  if (thread->stack.end - thread->stack.start >= SMALLEST_STACK) ks_alarm_set(&thread->alarm, task);
  // A thread that is just starting or ending seems to have no stack.
  if (!thread->alarm.is_set && KS_GET(thread->cpu_at_sample) > SILENCE_IN_NANOSECONDS &&
      ks_task_status_of(task).exists)
    pass_over(thread, "a thread's stack is small or its own, or a limit on timers was reached");
}

static bool is_asleep_with_own_mask(pid_t task, ks_task_status before) {
  ks_registers unused;
  long call;
  if (!ks_task_sleeps_at(task, &unused, &call)) return false;
  ks_task_status after = ks_task_status_of(task);
  return !after.is_runnable && after.sleeps == before.sleeps &&
         (call == SYS_futex || call == SYS_clock_nanosleep || call == SYS_read);
}

// A thread that blocks the signal would get it from sigwait or ppoll. Those calls hide its mask
// from when it falls asleep until it has run again, so the mask counts only after a while without a
// sleep.
static bool may_be_signalled(ks_sampled_thread *thread) {
  enum { TRIES = 4, AWAKE_NANOSECONDS = 20000 };
  pid_t task = KS_GET(thread->task);
  for (int i = 0; i < TRIES; i++) {
    uint64_t cpu = ks_clock_read(ks_task_clock(task));
    ks_task_status status = ks_task_status_of(task);
    if (!status.exists || blocks_signal(status)) return false;
    if (!status.is_runnable) return is_asleep_with_own_mask(task, status);
    if (status.sleeps != thread->sleeps) {
      thread->sleeps = status.sleeps;
      thread->cpu_at_waking = ks_clock_read(ks_task_clock(task));
    } else if (cpu > thread->cpu_at_waking + AWAKE_NANOSECONDS) {
      return true;
    }
  }
  return false;
}

static void look_at(ks_sampled_thread *thread) {
  pid_t task = KS_GET(thread->task);
  uint64_t cpu = ks_clock_read(ks_task_clock(task));
  if (cpu == 0 && thread != ks_sampled_threads && !ks_task_status_of(task).exists) {
    ks_alarm_cancel(&thread->alarm);
    KS_SET(thread->task, 0);
  }
  if (cpu == 0 || cpu == thread->cpu_at_look || thread->is_passed_over) return;
  thread->cpu_at_look = cpu;
  if (!thread->alarm.is_set) {
    if (may_be_signalled(thread)) arm(thread);
  } else if (cpu > KS_GET(thread->cpu_at_sample) + SILENCE_IN_NANOSECONDS &&
             blocks_signal(ks_task_status_of(task))) {
    ks_alarm_cancel(&thread->alarm);
    ks_recorder_warn(KS_WARN_NOT_SAMPLED, "a thread blocked SIGURG");
  }
}

static ks_sampled_thread *add_if_new(pid_t task) {
  ks_sampled_thread *free_slot = NULL;
  EACH_THREAD (thread) {
    if (KS_GET(thread->task) == task) return NULL;
    if (!KS_GET(thread->task) && KS_GET(thread->read) == KS_GET(thread->written))
      free_slot = thread;
  }
  if (!free_slot && slot_count == KS_MOST_SAMPLED_THREADS) return NULL;
  if (!free_slot) free_slot = &ks_sampled_threads[slot_count++];
  free_slot->stack = (ks_extent){0};
  free_slot->cpu_at_look = free_slot->sleeps = free_slot->cpu_at_waking = 0;
  free_slot->is_passed_over = false;
  KS_PUBLISH(free_slot->task, task);
  return free_slot;
}

static void find_new_threads(void) {
  DIR *tasks = opendir("/proc/self/task");
  if (!tasks) return;
  for (const struct dirent *entry; (entry = readdir(tasks));) {
    pid_t task = (pid_t)strtol(entry->d_name, NULL, 10);
    ks_sampled_thread *added = task > 0 ? add_if_new(task) : NULL;
    if (added) look_at(added);
  }
  closedir(tasks);
}

void ks_sampler_tend(void) {
  static unsigned ticks;
  static nlink_t known_links;
  if (!is_on) return;
  ks_handler_state handler = ks_sample_handler_install();
  if (handler == KS_HANDLER_NEW) { // Linux parks a timer whose signal was ignored
    EACH_THREAD (thread) ks_alarm_cancel(&thread->alarm);
    ticks = 0;
  }
  if (handler == KS_HANDLER_TAKEN) {
    ks_sampler_stop();
    ks_recorder_warn(KS_WARN_NOT_SAMPLED, "the program took SIGURG for itself");
    return;
  }
  struct stat tasks = {0}; // its links count the threads
  stat("/proc/self/task", &tasks);
  bool is_due = ticks++ % TICKS_BETWEEN_LOOKS == 0;
  EACH_THREAD (thread)
    if ((is_due || !thread->alarm.is_set) && KS_GET(thread->task)) look_at(thread);
  if (tasks.st_nlink != known_links || ticks % (TICKS_BETWEEN_LOOKS * TICKS_BETWEEN_LOOKS) == 0)
    find_new_threads();
  known_links = tasks.st_nlink;
}

void ks_sampler_drain(ks_sample_taker *take) {
  ks_raw_sample raw;
  EACH_THREAD (thread)
    while (ks_queue_take(thread, &raw))
      take(&(ks_stack_sample){raw.frame,
                              thread == ks_sampled_threads ? KS_MAIN_THREAD
                              : raw.is_guest               ? KS_GUEST_THREAD
                                                           : KS_OTHER_THREAD,
                              raw.is_in_kscope ? KS_IN_KSCOPE : KS_RUNNING,
                              ks_trace_intern(raw.addresses, raw.depth),
                              (double)raw.nanoseconds * 1e-9, raw.ticks});
}

uint64_t ks_sampler_own_ticks(void) { return KS_GET(ks_sampled_threads->handler_ticks); }

bool ks_sampler_start(const ks_options *options, ks_error *error) {
  struct sigaction present;
  sigaction(KS_SAMPLE_SIGNAL, NULL, &present);
  if (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN)
    return KS_FAIL(error, "the program has a handler of its own for SIGURG");
  if (!ks_alarms_choose(options, error)) return false;
  is_on = ks_sample_handler_install() != KS_HANDLER_TAKEN;
  ks_sampled_thread *main_thread = add_if_new((pid_t)syscall(SYS_gettid));
  main_thread->stack = ks_own_stack();
  if (blocks_signal(ks_task_status_of(KS_GET(main_thread->task))))
    ks_recorder_warn(KS_WARN_NOT_SAMPLED, "a thread blocked SIGURG");
  else
    arm(main_thread);
  return true;
}

// A signal that is still on its way does no harm, since SIGURG is ignored by default.
void ks_sampler_stop(void) {
  is_on = false;
  EACH_THREAD (thread) ks_alarm_cancel(&thread->alarm);
  ks_sample_handler_remove();
}
