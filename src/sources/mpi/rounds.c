#include "sources/mpi/rounds.h"

#include "record/frames.h"

// The calls of a round end when the gaps between them add up to its work over WORK_TO_GAPS.
enum { QUEUED_ROUNDS = 1 << 12, WORK_TO_GAPS = 8, MOST_CALLS = 256 };
#define SHORTEST_WORK_NANOSECONDS 20e3

static ks_mpi_round queue[QUEUED_ROUNDS];
static _Atomic size_t written, read;

static void close_round(ks_mpi_pace *pace) {
  size_t place = KS_GET(written);
  if (place - KS_ACQUIRE(read) < QUEUED_ROUNDS) {
    queue[place % QUEUED_ROUNDS] = pace->round;
    KS_PUBLISH(written, place + 1);
  }
  pace->round.site = NULL;
}

static bool is_of_main_thread(const ks_timer *timer) {
  while (timer->parent) timer = timer->parent;
  return timer == KS_GET(ks_recorded()->main_root);
}

static uint64_t shortest_work(uint64_t now) {
  const ks_moment *origin = &ks_recorded()->origin;
  return 1 + (uint64_t)(SHORTEST_WORK_NANOSECONDS * (double)ks_ticks_between(origin->ticks, now) /
                        (double)(1 + ks_clock_nanoseconds() - origin->nanoseconds));
}

void ks_mpi_pace_note(ks_mpi_pace *pace, const ks_timer *timer, const ks_stacks_cell *site,
                      uint64_t start, uint64_t end, bool is_empty_poll) {
  ks_mpi_round *round = &pace->round;
  if (!pace->shortest_work) pace->shortest_work = shortest_work(end);
  if (round->site) {
    uint64_t gaps = ks_ticks_between(round->work_end + round->mpi_ticks, start);
    pace->calls += !is_empty_poll;
    if (gaps <= (round->work_end - round->work_start) / WORK_TO_GAPS && pace->calls < MOST_CALLS) {
      round->mpi_ticks += end - start;
      return;
    }
    close_round(pace);
  }
  if (pace->last_end && start > pace->last_end + pace->shortest_work && is_of_main_thread(timer)) {
    *round = (ks_mpi_round){pace->last_end, start, end - start, site};
    pace->calls = 0;
  }
  pace->least_gap = round->site ? 0 : pace->shortest_work;
}

bool ks_mpi_take_round(ks_mpi_round *round) {
  size_t place = KS_GET(read);
  if (place == KS_ACQUIRE(written)) return false;
  *round = queue[place % QUEUED_ROUNDS];
  KS_PUBLISH(read, place + 1);
  return true;
}
