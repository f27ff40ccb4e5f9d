#include "gpu/idle.h"

#include "catalog/gpu_words.h"
#include "gpu/busy.h"
#include "sources/stacks/stacks.h"

#include <pthread.h>

enum { REMEMBERED_CELLS = 1 << 10, REMEMBERED_GAPS = 1 << 16, WAITING_SAMPLES = 1 << 12 };

typedef struct {
  const ks_timer *frame;
  const char *state;
  const ks_stacks_cell *stack;
  double seconds;
  uint64_t time;
} host_sample;

static _Atomic uint64_t accounted_until;
static const ks_timer *latest_work; // the frame that launched it

// A sample may come before or after the records of the work around it, so both are kept a while.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_span host_gaps[REMEMBERED_GAPS];
static uint64_t gap_count;
static host_sample waiting[WAITING_SAMPLES];
static size_t waiting_count;

uint64_t ks_nanoseconds_at(uint64_t ticks, const ks_moment *now, double tick_length) {
  double ago = (double)(int64_t)(now->ticks - ticks) * tick_length * 1e9;
  return now->nanoseconds - (uint64_t)(int64_t)ago;
}

static ks_gpu_idle_cell *cell_for(const char *cause, const ks_timer *frame) {
  static struct remembered {
    const char *cause;
    ks_gpu_idle_cell *cell;
  } recent[REMEMBERED_CELLS];
  uint64_t hash = ks_hash_mix((uintptr_t)frame + (uintptr_t)cause, (uintptr_t)latest_work);
  struct remembered *known = &recent[hash % REMEMBERED_CELLS];
  if (!known->cell || known->cause != cause || known->cell->node != frame ||
      known->cell->after != latest_work)
    *known = (struct remembered){
        cause, KS_CELL(gpu_idle, ks_recorder_text(cause), frame, .after = latest_work)};
  return known->cell;
}

static void charge_until(uint64_t time, const char *cause, const ks_timer *frame) {
  if (time <= KS_GET(accounted_until)) return;
  ks_gpu_idle_cell *cell = cell_for(cause, frame);
  if (cell) {
    KS_ADD(cell->seconds, (double)(time - KS_GET(accounted_until)) * 1e-9);
    KS_ADD(cell->gaps, 1);
  }
  KS_SET(accounted_until, time);
}

static bool is_in_host_gap(uint64_t time) {
  uint64_t low = gap_count - KS_MIN(gap_count, REMEMBERED_GAPS), high = gap_count;
  while (low < high) {
    uint64_t middle = low + (high - low) / 2;
    if (host_gaps[middle % REMEMBERED_GAPS].end < time)
      low = middle + 1;
    else
      high = middle;
  }
  return low < gap_count && host_gaps[low % REMEMBERED_GAPS].start <= time;
}

static void place(const host_sample *sample) {
  ks_gpu_idle_samples_cell *cell =
      is_in_host_gap(sample->time)
          ? KS_CELL(gpu_idle_samples, sample->frame, ks_recorder_text(sample->state),
                    .stack = sample->stack)
          : NULL;
  if (!cell) return;
  KS_ADD(cell->seconds, sample->seconds);
  KS_ADD(cell->count, 1);
}

void ks_idle_place_samples(void) {
  pthread_mutex_lock(&lock);
  size_t kept = 0;
  for (size_t i = 0; i < waiting_count; i++)
    if (waiting[i].time <= KS_GET(accounted_until))
      place(&waiting[i]);
    else
      waiting[kept++] = waiting[i];
  waiting_count = kept;
  pthread_mutex_unlock(&lock);
}

// Through a long time without launches, every other sample takes over the one after it.
static void thin_out_samples(void) {
  for (size_t i = 0; i < WAITING_SAMPLES / 2; i++) {
    waiting[i] = waiting[2 * i];
    waiting[i].seconds += waiting[2 * i + 1].seconds;
  }
  waiting_count = WAITING_SAMPLES / 2;
}

static void take_sample(const ks_stack_sample *sample) {
  ks_moment now = ks_clock_moment();
  host_sample taken = {
      sample->frame, sample->state, sample->stack, sample->seconds,
      ks_nanoseconds_at(sample->ticks, &now, ks_clock_tick_length(ks_recorded()->origin, now))};
  pthread_mutex_lock(&lock);
  if (waiting_count == WAITING_SAMPLES) thin_out_samples();
  if (taken.time <= KS_GET(accounted_until))
    place(&taken);
  else
    waiting[waiting_count++] = taken;
  pthread_mutex_unlock(&lock);
}

static const ks_timer *host_frame_around(const ks_timer *frame) {
  while (frame && (frame->kind == KS_API || ks_kind_is(frame->kind, KS_IS_WORK)))
    frame = frame->parent;
  return frame;
}

void ks_idle_add(const ks_gpu_call *call) {
  if (!KS_GET(accounted_until)) return;
  if (call->from > KS_GET(accounted_until)) {
    pthread_mutex_lock(&lock);
    host_gaps[gap_count++ % REMEMBERED_GAPS] = (ks_span){KS_GET(accounted_until), call->from};
    pthread_mutex_unlock(&lock);
    charge_until(call->from, KS_IDLE_HOST, host_frame_around(call->frame));
  }
  charge_until(call->start, call->cause, call->frame);
  if (call->end > KS_GET(accounted_until)) {
    KS_SET(accounted_until, call->end);
    latest_work = call->frame;
  }
  charge_until(call->until, call->cause, call->frame);
}

uint64_t ks_idle_accounted_until(void) { return KS_GET(accounted_until); }

void ks_idle_start(uint64_t began) {
  KS_SET(accounted_until, ks_recorded()->origin.nanoseconds);
  ks_idle_add(
      &(ks_gpu_call){.cause = KS_IDLE_KSCOPE, .from = began, .until = ks_clock_nanoseconds()});
  ks_stacks_share_samples(take_sample);
}
