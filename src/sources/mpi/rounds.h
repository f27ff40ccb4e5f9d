// Divides the main thread's time into rounds: a stretch of work, and the MPI calls that end it.
// With the samples, they show what a rank did when it was the late one.
#pragma once

#include "record/cells.h"

typedef struct {
  uint64_t work_start, work_end, mpi_ticks;
  const ks_stacks_cell *site; // of the first call
} ks_mpi_round;

typedef struct {
  uint64_t last_end;  // of a call
  uint64_t least_gap; // a call that follows another so soon is of no interest; 0 inside a round
  uint64_t shortest_work;
  uint32_t calls, history; // of the open round; and the thread's at its last empty poll
  ks_mpi_round round;      // open if it has a site
} ks_mpi_pace;

void ks_mpi_pace_note(ks_mpi_pace *pace, const ks_timer *timer, const ks_stacks_cell *site,
                      uint64_t start, uint64_t end, bool is_empty_poll);

KS_INLINE void ks_mpi_pace_call(ks_mpi_pace *pace, const ks_timer *timer,
                                const ks_stacks_cell *site, uint64_t start, uint64_t end,
                                bool is_empty_poll) {
  if (!KS_LIKELY(start - pace->last_end < pace->least_gap))
    ks_mpi_pace_note(pace, timer, site, start, end, is_empty_poll);
  pace->last_end = end;
}

// A loop that does nothing but poll is waiting, between the polls too. Returns the start of the
// wait.
KS_INLINE uint64_t ks_mpi_poll_start(ks_mpi_pace *pace, ks_thread *thread, const ks_timer *timer,
                                     uint64_t start, uint64_t end) {
  bool is_spinning =
      start - pace->last_end < pace->shortest_work / 16 && pace->history == thread->history;
  pace->history = thread->history;
  if (!is_spinning) return start;
  KS_SET(thread->poll, timer);
  KS_SET(thread->polls_until, end + 10 * pace->shortest_work); // a signal takes a while to arrive
  return pace->last_end;
}

// For one reader. The oldest round that has ended and has not been taken.
bool ks_mpi_take_round(ks_mpi_round *round);
