#include "sources/stacks/crash.h"

#include "sources/stacks/traces.h"
#include "symbols/unwind.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { HANDLER_STACK = 1 << 16, PATIENCE_IN_MILLISECONDS = 1000 };

static const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction earlier[KS_COUNT(signals)];
static _Atomic enum { ALIVE, UNWINDING, UNWOUND, RECORDED } stage;
static uintptr_t addresses[KS_DEEPEST_STACK];
static size_t depth;

// Recording takes locks that this thread may hold, so another does it.
static void handle(int signal, siginfo_t *info, void *context) {
  int program_errno = errno;
  __typeof__(KS_GET(stage)) expected = ALIVE;
  if (ks_recorder_is_active() && atomic_compare_exchange_strong(&stage, &expected, UNWINDING)) {
    depth = ks_unwind(ks_registers_of_signal(context), 0, addresses);
    stage = UNWOUND;
  }
  for (int waited = 0; stage != ALIVE && stage != RECORDED && waited < PATIENCE_IN_MILLISECONDS;
       waited++)
    usleep(1000);
  for (size_t i = 0; i < KS_COUNT(signals); i++) sigaction(signals[i], &earlier[i], NULL);
  // A fault comes again by itself, with its own details.
  if (info->si_code <= 0) syscall(SYS_tgkill, getpid(), syscall(SYS_gettid), signal);
  errno = program_errno;
}

void ks_crashes_catch(void) {
  static char spare_stack[HANDLER_STACK]; // for a stack that has overflowed
  stack_t present;
  if (sigaltstack(NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
    sigaltstack(&(stack_t){.ss_sp = spare_stack, .ss_size = sizeof spare_stack}, NULL);
  struct sigaction own = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigfillset(&own.sa_mask);
  for (size_t i = 0; i < KS_COUNT(signals); i++) sigaction(signals[i], &own, &earlier[i]);
}

bool ks_crash_record(void) {
  if (stage != UNWOUND) return stage == RECORDED;
  ks_last_stack *last = ks_recorder_last_stack();
  KS_SET(last->state, ks_recorder_text(KS_CRASHED));
  KS_SET(last->stack, ks_trace_intern(addresses, depth));
  stage = RECORDED;
  return true;
}
