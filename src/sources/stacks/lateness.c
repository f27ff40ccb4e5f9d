#include "sources/stacks/lateness.h"

#include "base/alloc.h"
#include "base/map.h"
#include "sources/mpi/rounds.h"

// A rank has waited if its calls outlasted their shortest by more than its work over WORK_TO_WAIT.
enum { MOST_PENDING = 1 << 12, WORK_TO_WAIT = 10 };

typedef struct {
  ks_rounds_cell *cell;
  uint64_t shortest; // ticks in the calls of a round
} round_site;

static ks_stack_sample *pending;
static size_t first, end;
static KS_ARRAY(round_site) sites;
static ks_map places;

void ks_lateness_note(const ks_stack_sample *sample) {
  if (sample->frame->part == KS_PART_MPI) return;
  if (!pending) pending = ks_zeroed(MOST_PENDING, sizeof *pending);
  if (end - first == MOST_PENDING) first++;
  pending[end++ % MOST_PENDING] = *sample;
}

static void file_samples(const ks_mpi_round *round, bool is_late) {
  for (; first < end && pending[first % MOST_PENDING].ticks <= round->work_end; first++) {
    const ks_stack_sample *sample = &pending[first % MOST_PENDING];
    if (sample->ticks < round->work_start) continue;
    bool is_host = sample->frame->part == KS_PART_HOST;
    ks_round_samples_cell *cell =
        KS_CELL(round_samples, .site = round->site, .node = is_host ? NULL : sample->frame,
                .stack = is_host ? sample->stack : NULL);
    if (cell) KS_ADD(*(is_late ? &cell->late : &cell->early), sample->seconds);
  }
}

static void file_round(const ks_mpi_round *round) {
  size_t *place = ks_map_at(&places, (ks_key){.first = round->site});
  KS_APPEND_ONCE(sites, place, (round_site){KS_CELL(rounds, .site = round->site), UINT64_MAX});
  round_site *site = &sites.at[*place - 1];
  uint64_t work = round->work_end - round->work_start;
  bool is_first = site->shortest == UINT64_MAX; // and so with nothing to compare it to
  site->shortest = KS_MIN(site->shortest, round->mpi_ticks);
  if (!site->cell || is_first) return;
  uint64_t wait = round->mpi_ticks - site->shortest;
  bool is_late = wait <= work / WORK_TO_WAIT;
  KS_ADD(*(is_late ? &site->cell->late : &site->cell->early), 1);
  KS_ADD(*(is_late ? &site->cell->late_work : &site->cell->early_work), (double)work);
  if (!is_late) KS_ADD(site->cell->waited, (double)wait);
  file_samples(round, is_late);
}

void ks_lateness_update(void) {
  for (ks_mpi_round round; ks_mpi_take_round(&round);) file_round(&round);
}
