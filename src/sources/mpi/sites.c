#include "sources/mpi/sites.h"

#include "base/alloc.h"
#include "record/frames.h"
#include "sources/stacks/stacks.h"

#include <errno.h>

enum {
  MOST_SITES = 1 << 12,         // of a thread; later ones are told apart by their frame alone
  FREE_SEARCH_TICKS = 1 << 24,  // for Views, after which a thread may spend
  TICKS_PER_SEARCH_TICK = 1000, // one tick in this many on it
};

// Where the counts go that have no cell, for lack of room or of a peer. Nothing reads these.
static ks_mpi_calls_cell no_calls;
static ks_mpi_buffers_cell no_buffers;
static ks_mpi_peers_cell no_peers;

static int begin_own_work(void) {
  ks_own_work++;
  return errno;
}

static void end_own_work(int program_errno) {
  ks_own_work--;
  errno = program_errno;
}

static uint64_t hash_of(const ks_mpi_site *key) {
  return ks_hash_bytes(key, offsetof(ks_mpi_site, timer), 0);
}

static ks_mpi_site *known_site(const ks_mpi_thread *own, const ks_mpi_site *key) {
  ks_mpi_site *site;
  for (ks_probe probe = ks_hash_probe(&own->all_sites, hash_of(key));
       (site = ks_hash_next(&probe));)
    if (ks_mpi_is_site(site, key->parent, key->shape, key->caller, key->call)) break;
  return site;
}

static ks_mpi_site *add_site(ks_thread *thread, const ks_mpi_site *key) {
  ks_timer *timer =
      ks_child_timer(&thread->children, thread->top, KS_MPI, key->shape->name, NULL, false);
  ks_mpi_site *site = timer ? calloc(1, sizeof *site) : NULL;
  if (!site || !ks_hash_add(&thread->mpi->all_sites, hash_of(key), site)) {
    free(site);
    return NULL;
  }
  memcpy(site, key, offsetof(ks_mpi_site, timer));
  site->timer = timer;
  site->stack = key->caller ? ks_stack_here() : NULL;
  return site;
}

ks_mpi_site *ks_mpi_find_site(ks_thread *thread, const ks_mpi_shape *shape,
                              const ks_mpi_call *call) {
  if (!thread->mpi && (thread->mpi = calloc(1, sizeof *thread->mpi)))
    thread->mpi->is_traced = ks_anyone_hears_messages();
  if (!thread->mpi || thread->top->is_transient) return NULL;
  ks_mpi_site **slot = ks_mpi_site_slot(thread, call);
  if (*slot && ks_mpi_is_site(*slot, thread->top, shape, call->caller, call)) return *slot;

  ks_mpi_site key;
  key.caller = call->caller;
  key.call = call;
  key.parent = thread->top;
  key.shape = shape;
  ks_mpi_site *site = known_site(thread->mpi, &key);
  if (!site && thread->mpi->all_sites.count >= MOST_SITES) {
    key.caller = key.call = NULL;
    site = known_site(thread->mpi, &key);
  }
  return *slot = site ? site : add_site(thread, &key);
}

void ks_mpi_learn_type(ks_mpi_known_type *known, ks_mpi_handle type) {
  *known = (ks_mpi_known_type){type, KS_GET(ks_mpi_is.type_epoch), ks_mpi_type_size(type)};
}

// A cell has one writer, so its `rank` holds the thread here. The snapshot adds them up.
void ks_mpi_learn_peer(ks_mpi_peer *peer, ks_mpi_handle handle, bool is_window, int rank) {
  int program_errno = begin_own_work();
  *peer = (ks_mpi_peer){handle, ks_mpi_epoch_and_rank(rank), NULL,
                        ks_mpi_peer_mark(handle, is_window, rank)};
  if (peer->mark >= KS_FIRST_PEER)
    peer->cell = KS_CELL(mpi_peers, .rank = (intptr_t)ks_this_thread,
                         .offset = (int64_t)peer->mark - KS_FIRST_PEER - ks_mpi_is.rank);
  if (!peer->cell) peer->cell = &no_peers;
  end_own_work(program_errno);
}

static ks_mpi_known_view search_views(const ks_timer *timer, uintptr_t buffer) {
  int program_errno = begin_own_work();
  uint64_t start = ks_clock_ticks();
  ks_mpi_known_view view = {.extent = ks_ledger_extent_at(buffer), .address = buffer};
  ks_this_thread->mpi->search_ticks += ks_ticks_between(start, ks_clock_ticks());
  const ks_site *holder = view.extent.site;
  view.cell = KS_CELL(mpi_buffers, .node = timer, .space = holder ? holder->space->name : NULL,
                      .label = holder ? holder->label : NULL);
  if (!view.cell) view.cell = &no_buffers;
  end_own_work(program_errno);
  return view;
}

static bool may_search(void) {
  uint64_t spent = ks_this_thread->mpi->search_ticks;
  return spent < FREE_SEARCH_TICKS ||
         spent - FREE_SEARCH_TICKS <
             ks_ticks_between(ks_recorded()->origin.ticks, ks_clock_ticks()) /
                 TICKS_PER_SEARCH_TICK;
}

// The very same address that was in no View is taken to be in none still, whatever was allocated.
static bool is_answer(const ks_mpi_known_view *view, uintptr_t buffer) {
  return ks_extent_holds(&view->extent, buffer) ||
         (view->cell && !view->extent.site && view->address == buffer);
}

// A thread that has used up its time for searches gets the site's latest answer.
ks_mpi_buffers_cell *ks_mpi_learn_view(ks_mpi_site *site, uintptr_t buffer) {
  ks_mpi_known_view *views = site->views;
  for (size_t i = 0; i < KS_MPI_VIEWS_OF_SITE; i++)
    if (is_answer(&views[i], buffer)) return views[i].cell;
  if (views->cell && !may_search()) return views->cell;
  memmove(views + 1, views, sizeof site->views - sizeof *views);
  *views = search_views(site->timer, buffer);
  return views->cell;
}

ks_mpi_calls_cell *ks_mpi_add_class(ks_mpi_site *site, int size_class, int duration_class) {
  int program_errno = begin_own_work();
  ks_mpi_durations **durations = &site->sizes[size_class + 1];
  if (!*durations) *durations = calloc(1, sizeof **durations);
  ks_mpi_calls_cell *cell = KS_CELL(mpi_calls, .node = site->timer, .stack = site->stack,
                                    .size_class = size_class, .duration_class = duration_class);
  if (!cell) {
    ks_recorder_drop();
    cell = &no_calls;
  }
  if (*durations) (*durations)->cells[duration_class] = cell;
  end_own_work(program_errno);
  return cell;
}
