#include "sources/stacks/queue.h"

#include "base/alloc.h"
#include "sources/stacks/pace.h"
#include "sources/stacks/traces.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HEAD_WORDS = offsetof(ks_raw_sample, addresses) / sizeof(uintptr_t) };

ks_sampled_thread ks_sampled_threads[KS_MOST_SAMPLED_THREADS];
static KS_FAST_THREAD_LOCAL ks_sampled_thread *own_slot;
static const ks_thread *main_thread;

static ks_sampled_thread *find_own_slot(void) {
  pid_t task = own_slot ? 0 : (pid_t)syscall(SYS_gettid);
  for (size_t i = 0; i < KS_MOST_SAMPLED_THREADS && !own_slot; i++)
    if (KS_ACQUIRE(ks_sampled_threads[i].task) == task) own_slot = &ks_sampled_threads[i];
  return own_slot;
}

// On a stack that is nearly full or is not the thread's own, as a fiber's, there may be no room to
// walk it.
static KS_NOINLINE void push_sample(ks_sampled_thread *thread, const ks_registers *registers,
                                    bool has_room) {
  union {
    ks_raw_sample sample;
    uintptr_t words[sizeof(ks_raw_sample) / sizeof(uintptr_t)];
  } taken;
  uint64_t start = ks_clock_ticks(), cpu = ks_clock_read(CLOCK_THREAD_CPUTIME_ID);
  ks_raw_sample *sample = &taken.sample;
  // A thread with no frame of its own may be a worker of the main thread's. Its stack will tell.
  const ks_timer *own = ks_this_thread ? ks_top_of(ks_this_thread) : NULL;
  if (own && start < KS_GET(ks_this_thread->polls_until) &&
      KS_GET(ks_this_thread->poll)->parent == own)
    own = KS_GET(ks_this_thread->poll);
  sample->is_guest = !own || !own->parent;
  sample->frame = sample->is_guest ? ks_top_of(main_thread) : own;
  sample->nanoseconds = cpu - KS_GET(thread->cpu_at_sample);
  sample->ticks = start;
  sample->is_in_kscope = ks_own_work || ks_is_own_code(registers->pc);
  sample->addresses[0] = registers->pc;
  // The interrupted code may be in the unwinder itself.
  sample->depth = sample->is_in_kscope ? 0
                  : has_room ? (uint32_t)ks_unwind(*registers, thread->stack.end, sample->addresses)
                             : 1;
  size_t written = KS_GET(thread->written), size = HEAD_WORDS + sample->depth;
  if (written + size - KS_ACQUIRE(thread->read) > KS_QUEUE_WORDS)
    return; // the next one gets its time
  for (size_t i = 0; i < size; i++) thread->queue[(written + i) % KS_QUEUE_WORDS] = taken.words[i];
  KS_SET(thread->cpu_at_sample, cpu);
  if (thread == ks_sampled_threads) ks_pace_measure();
  KS_ADD(thread->handler_ticks, ks_clock_ticks() - start);
  KS_PUBLISH(thread->written, written + size);
}

static void handle(int signal, siginfo_t *info, void *context) {
  int program_errno = errno;
  ks_sampled_thread *thread = ks_recorder_is_active() ? find_own_slot() : NULL;
  ks_registers registers = ks_registers_of_signal(context);
  if (thread && thread->queue)
    push_sample(thread, &registers,
                registers.stack_pointer > thread->stack.start + KS_STACK_MARGIN &&
                    registers.stack_pointer < thread->stack.end);
  errno = program_errno;
}

ks_handler_state ks_sample_handler_install(void) {
  if (!main_thread) main_thread = ks_this_thread;
  struct sigaction present, own = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigfillset(&own.sa_mask); // a handler of the program's might never return to this one
  sigaction(KS_SAMPLE_SIGNAL, NULL, &present);
  if (present.sa_handler != SIG_DFL && present.sa_handler != SIG_IGN &&
      present.sa_sigaction != handle)
    return KS_HANDLER_TAKEN;
  // A program that saves and restores its handlers with signal() drops the flags.
  if (present.sa_sigaction == handle && present.sa_flags & SA_SIGINFO) return KS_HANDLER_INTACT;
  sigaction(KS_SAMPLE_SIGNAL, &own, NULL);
  return KS_HANDLER_NEW;
}

void ks_sample_handler_remove(void) {
  struct sigaction present;
  sigaction(KS_SAMPLE_SIGNAL, NULL, &present);
  if (present.sa_sigaction == handle) signal(KS_SAMPLE_SIGNAL, SIG_DFL);
}

bool ks_queue_take(ks_sampled_thread *thread, ks_raw_sample *sample) {
  size_t read = KS_GET(thread->read), size = HEAD_WORDS;
  if (read == KS_ACQUIRE(thread->written)) return false;
  for (size_t i = 0; i < size; i++) {
    memcpy((uintptr_t *)sample + i, &thread->queue[(read + i) % KS_QUEUE_WORDS], sizeof(uintptr_t));
    if (i + 1 == HEAD_WORDS) size += sample->depth;
  }
  KS_PUBLISH(thread->read, read + size);
  return true;
}
