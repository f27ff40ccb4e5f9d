#include "sources/stacks/call_sites.h"

#include "base/alloc.h"
#include "sources/stacks/stacks.h"
#include "sources/stacks/task.h"
#include "sources/stacks/traces.h"
#include "symbols/modules.h"

#include <errno.h>

// The gap to the next sample is on average half of the calls so far over SPACING. The budget is a
// thousandth of the run, and a millisecond or so to start with.
enum { SPACING = 8, BUDGET_DIVISOR = 1000, FIRST_BUDGET_TICKS = 3000000 };

static bool is_on;
static _Atomic uint64_t spent_ticks;

static ks_extent own_stack(void) {
  ks_thread *thread = ks_this_thread;
  if (thread && thread->stack_end) return (ks_extent){thread->stack_start, thread->stack_end};
  ks_extent stack = ks_own_stack();
  if (thread) thread->stack_start = stack.start, thread->stack_end = stack.end;
  return stack;
}

KS_NOINLINE const ks_stacks_cell *ks_stack_here(void) {
  if (!is_on) return NULL;
  int program_errno = errno;
  ks_own_work++;
  ks_extent stack = own_stack();
  uintptr_t addresses[KS_DEEPEST_STACK];
  ks_registers here = ks_registers_here();
  uintptr_t end =
      here.stack_pointer >= stack.start && here.stack_pointer < stack.end ? stack.end : 0;
  size_t depth = ks_unwind(here, end, addresses);
  if (!ks_module_at(addresses[depth - 1])) { // it ends in a library that has just been opened
    ks_traces_refresh();
    depth = ks_unwind(here, end, addresses);
  }
  const ks_stacks_cell *cell = ks_trace_intern(addresses, depth);
  ks_own_work--;
  errno = program_errno;
  return cell;
}

// False if there is no time to spare.
static bool take_stack(bool is_first, const ks_stacks_cell **stack) {
  uint64_t start = ks_clock_ticks();
  if (!is_first && KS_GET(spent_ticks) >
                       FIRST_BUDGET_TICKS + (start - ks_recorded()->origin.ticks) / BUDGET_DIVISOR)
    return false;
  *stack = ks_stack_here();
  if (!is_first) atomic_fetch_add(&spent_ticks, ks_clock_ticks() - start);
  return true;
}

static void add_duration(ks_timer *timer) {
  ks_sampled_call *call = &timer->sampled;
  if (call->is_timed || !call->site || KS_GET(timer->calls) != call->calls_until) return;
  KS_ADD(call->site->time, call->weight * (double)(KS_GET(timer->ticks) - call->ticks_before));
  call->is_timed = true;
}

// A sampled call comes here at its begin, and so does the call after it, which finds its duration.
static void sample_frame(ks_timer *timer) {
  ks_sampled_call *call = &timer->sampled;
  uint64_t calls = KS_GET(timer->calls),
           gap = ks_hash_mix(calls, timer->number) % (calls / SPACING + 1);
  bool follows_sample = call->site && !call->is_timed;
  add_duration(timer);
  timer->next_sampled_call = calls + KS_MAX(gap, 1);
  const ks_stacks_cell *stack;
  if ((follows_sample && gap > 0) || !take_stack(calls == 0, &stack)) return;
  *call = (ks_sampled_call){KS_CELL(call_sites, .node = timer, .stack = stack), calls + 1,
                            KS_GET(timer->ticks), (double)(calls + 1 - call->calls_until), false};
  if (call->site) KS_ADD(call->site->calls, call->weight);
  timer->next_sampled_call = calls + 1;
}

static void sample_allocation(const ks_site *site, uint64_t count, uint64_t bytes) {
  const ks_stacks_cell *stack;
  bool is_first = KS_GET(site->blocks) + KS_GET(site->freed_blocks) == 1;
  ks_allocation_sites_cell *cell =
      take_stack(is_first, &stack)
          ? KS_CELL(allocation_sites, .node = site->timer, .label = site->label, .stack = stack)
          : NULL;
  if (!cell) return;
  KS_ADD(cell->count, (double)count);
  KS_ADD(cell->bytes, (double)count * (double)bytes);
}

void ks_call_sites_start(void) {
  is_on = true;
  ks_recorder_sample_sites((ks_site_sampler){sample_frame, sample_allocation});
}

static bool is_of_this_thread(const ks_timer *timer) {
  const ks_timer *root = ks_this_thread->top;
  while (root->parent) root = root->parent;
  while (timer->parent) timer = timer->parent;
  return timer == root;
}

void ks_call_sites_flush(void) {
  enum { DEEPEST = 256 }; // or a deep recursion would cost its square
  if (!ks_this_thread) return;
  KS_EACH_RECORDED (ks_timer, timer, timers)
    if (timer->depth < DEEPEST && is_of_this_thread(timer)) add_duration(timer);
}
