#include "sources/stacks/off_cpu.h"

#include "sources/stacks/task.h"
#include "sources/stacks/traces.h"

#include <math.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WORTH_A_LOOK 0.001
// The kernel counts a wait for a core only once it is over.
#define LONGEST_UNCOUNTED_WAIT 0.02
// Sleeps that are too short to be caught get no stack once they add up to this.
#define MOST_UNSEEN_SLEEP 0.1

static const ks_thread *thread;
static pid_t task;
static double wall_at_start, cpu_at_start, cpu, last_look;
static double settled; // the time off the CPU that has been split into the two states
static double run_delay, delay_told_early;
static uint64_t sleeps;
static double unplaced; // blocked time that no sample has got yet
static ks_stack_sample last_sleep;

static double cpu_now(void) { return (double)ks_clock_read(ks_task_clock(task)) * 1e-9; }

void ks_off_cpu_start(void) {
  thread = ks_this_thread;
  task = (pid_t)syscall(SYS_gettid);
  last_look = wall_at_start = ks_clock_seconds();
  cpu_at_start = cpu_now();
  run_delay = ks_task_run_delay(task);
  sleeps = ks_task_status_of(task).sleeps;
}

// A thread that never slept was kept from its core, if only by a hypervisor.
static double descheduled_part(double off_cpu) {
  ks_task_status status = ks_task_status_of(task);
  double delay = fmax(ks_task_run_delay(task) - run_delay, 0);
  static bool was_asleep;
  bool has_slept = status.sleeps != sleeps || was_asleep;
  double part = has_slept ? fmin(fmax(delay - delay_told_early, 0), off_cpu) : off_cpu;
  delay_told_early =
      fmax(fmin(delay_told_early + part - delay, LONGEST_UNCOUNTED_WAIT), -LONGEST_UNCOUNTED_WAIT);
  run_delay += delay;
  sleeps = status.sleeps;
  was_asleep = !status.is_runnable;
  return part;
}

static ks_stack_sample sample_here(const char *state) {
  return (ks_stack_sample){.frame = ks_top_of(thread),
                           .thread = KS_MAIN_THREAD,
                           .state = state,
                           .ticks = ks_clock_ticks()};
}

// The stack is good only if the thread has not moved while it was read.
static bool catch_asleep(void) {
  ks_registers registers;
  long call;
  double before = cpu_now();
  if (!ks_task_sleeps_at(task, &registers, &call)) return false;
  uintptr_t addresses[KS_DEEPEST_STACK];
  ks_stack_sample sample = sample_here(KS_BLOCKED);
  size_t depth = ks_unwind_sleeper(registers, addresses);
  if (cpu_now() != before) return false;
  sample.stack = ks_trace_intern(addresses, depth);
  last_sleep = sample;
  return true;
}

static void place(ks_sample_taker *take, ks_stack_sample sample, double seconds) {
  sample.seconds = seconds;
  if (seconds > 0) take(&sample);
}

void ks_off_cpu_look(ks_sample_taker *take, bool is_last) {
  double now = ks_clock_seconds(), since_look = now - last_look, used = cpu_now();
  last_look = now;
  if (used == 0) return; // the main thread has ended
  cpu = used - cpu_at_start;
  double off_cpu = now - wall_at_start - cpu - settled;
  if (off_cpu > (is_last ? 0 : WORTH_A_LOOK)) {
    double descheduled = descheduled_part(off_cpu);
    settled += off_cpu;
    unplaced += off_cpu - descheduled;
    place(take, sample_here(KS_DESCHEDULED), descheduled);
  }
  // A sleep that is caught stands for those that were missed, but within reason.
  if (unplaced > 0 && !is_last && catch_asleep()) {
    double seconds = fmin(unplaced, 3 * since_look);
    place(take, last_sleep, seconds);
    unplaced -= seconds;
  } else if (is_last || unplaced > MOST_UNSEEN_SLEEP) {
    place(take,
          last_sleep.frame && unplaced < MOST_UNSEEN_SLEEP ? last_sleep : sample_here(KS_BLOCKED),
          unplaced);
    unplaced = 0;
  }
}

double ks_main_cpu_seconds(void) { return cpu; }
