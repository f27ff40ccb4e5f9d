// What a thread remembers so that a call that it has made before needs no search: its call sites,
// its peers and its latest requests. A miss leaves through a function of sites.c, which keeps
// errno.
#pragma once
#include "record/cells.h"
#include "record/ledger.h"
#include "sources/mpi/functions.h"
#include "sources/mpi/handles.h"
#include "sources/mpi/rounds.h"

enum {
  KS_MPI_SLOT_BITS = 10,
  KS_MPI_SLOTS = 1 << KS_MPI_SLOT_BITS,
  KS_MPI_SIZE_CLASSES = 66, // from -1
  KS_MPI_DURATION_CLASSES = 128,
  KS_MPI_VIEWS_OF_SITE = 8,
  KS_MPI_SMALL_MESSAGE = 1024,
};

typedef struct {
  ks_mpi_handle handle;
  uint32_t epoch;
  uint64_t size;
} ks_mpi_known_type;

// The latest handles of a site.
typedef struct {
  ks_mpi_known_type type, in_type;
  ks_mpi_handle comm;
  uint32_t comm_epoch;
  ks_mpi_group group;
} ks_mpi_known;

typedef struct {
  ks_extent extent;
  ks_mpi_buffers_cell *cell;
  uintptr_t address; // that was looked up
} ks_mpi_known_view;

typedef struct {
  ks_mpi_calls_cell *cells[KS_MPI_DURATION_CLASSES];
} ks_mpi_durations;

// One function, called from one place at one depth of the stack, inside one frame.
typedef struct ks_mpi_site {
  const void *caller;
  const ks_mpi_call *call;
  const ks_timer *parent;
  const ks_mpi_shape *shape;
  ks_timer *timer;
  ks_mpi_known known;
  ks_mpi_known_view views[KS_MPI_VIEWS_OF_SITE]; // the latest first
  ks_mpi_durations *sizes[KS_MPI_SIZE_CLASSES];
  const ks_stacks_cell *stack;
} ks_mpi_site;

typedef struct ks_mpi_peer {
  ks_mpi_handle handle; // of a communicator or window
  uint64_t epoch_and_rank;
  ks_mpi_peers_cell *cell;
  uint32_t mark; // for a timer's `peer`
} ks_mpi_peer;

typedef struct {
  ks_mpi_handle handle;
  uint64_t bytes;
  uint32_t peer_mark;
} ks_mpi_request;

// In each of the three tables, a newcomer replaces whatever has the same hash.
typedef struct ks_mpi_thread {
  const ks_mpi_call *open_call;
  bool is_traced;
  ks_mpi_pace pace;
  ks_mpi_site *sites[KS_MPI_SLOTS];
  ks_mpi_peer peers[KS_MPI_SLOTS];
  ks_mpi_request requests[KS_MPI_SLOTS];
  ks_hash_table all_sites;
  uint64_t search_ticks; // spent on looking for Views
  // What the open call needs to have kept: see requests.h.
  struct ks_mpi_awaited *awaited;
  void *statuses;
  size_t room;
} ks_mpi_thread;

// Adds to two neighbouring values of a cell. Compilers move an atomic double through an integer
// register, which makes two KS_ADDs three times the instructions. Each half is stored whole.
KS_INLINE void ks_mpi_add_pair(_Atomic double *first, double amount, double next_amount) {
#if defined __x86_64__ && !defined KS_SANITIZED && !defined __SANITIZE_THREAD__
  typedef double pair __attribute__((vector_size(16), aligned(8), may_alias));
  *(volatile pair *)first += (pair){amount, next_amount};
#else
  KS_ADD(first[0], amount);
  KS_ADD(first[1], next_amount);
#endif
}

_Static_assert(offsetof(ks_mpi_calls_cell, calls) - offsetof(ks_mpi_calls_cell, time) == 8 &&
                   offsetof(ks_mpi_buffers_cell, calls) - offsetof(ks_mpi_buffers_cell, bytes) ==
                       8 &&
                   offsetof(ks_mpi_peers_cell, messages) - offsetof(ks_mpi_peers_cell, bytes) == 8,
               "these are added to as pairs");

KS_INLINE size_t ks_mpi_slot(uint64_t key) {
  return (uint32_t)key * 0x9e3779b1u >> (32 - KS_MPI_SLOT_BITS);
}

KS_INLINE ks_mpi_site **ks_mpi_site_slot(const ks_thread *thread, const ks_mpi_call *call) {
  uintptr_t key = (uintptr_t)call->caller + 2 * (uintptr_t)call + 8 * (uintptr_t)thread->top;
  return &thread->mpi->sites[ks_mpi_slot(key)];
}

KS_INLINE bool ks_mpi_is_site(const ks_mpi_site *site, const ks_timer *parent,
                              const ks_mpi_shape *shape, const void *caller,
                              const ks_mpi_call *call) {
  return site->caller == caller && site->call == call && site->parent == parent &&
         site->shape == shape;
}

// Finds or adds the site, and the thread's own state. NULL at a limit.
ks_mpi_site *ks_mpi_find_site(ks_thread *thread, const ks_mpi_shape *shape,
                              const ks_mpi_call *call);

KS_COLD void ks_mpi_learn_type(ks_mpi_known_type *known, ks_mpi_handle type);

// With no elements, the type may be a null handle.
KS_INLINE uint64_t ks_mpi_bytes(ks_mpi_known_type *known, int64_t count, ks_word type) {
  if (!KS_LIKELY(count > 0)) return 0;
  type = ks_mpi_handle_of(type);
  if (!KS_LIKELY(known->handle == type && known->epoch == KS_GET(ks_mpi_is.type_epoch)))
    ks_mpi_learn_type(known, type);
  return (uint64_t)count * known->size;
}

KS_INLINE const ks_mpi_group *ks_mpi_group_at(ks_mpi_known *known, ks_word comm) {
  uint32_t epoch = KS_GET(ks_mpi_is.rank_epoch);
  if (!KS_LIKELY(known->comm == ks_mpi_handle_of(comm) && known->comm_epoch == epoch)) {
    known->comm = ks_mpi_handle_of(comm);
    known->comm_epoch = epoch;
    known->group = ks_mpi_group_of(known->comm);
  }
  return &known->group;
}

KS_COLD void ks_mpi_learn_peer(ks_mpi_peer *peer, ks_mpi_handle handle, bool is_window, int rank);

KS_INLINE uint64_t ks_mpi_epoch_and_rank(int rank) {
  return (uint64_t)KS_GET(ks_mpi_is.rank_epoch) << 32 | (uint32_t)rank;
}

// Good until the thread's next look-up.
KS_INLINE const ks_mpi_peer *ks_mpi_peer_at(ks_mpi_thread *own, ks_word handle, bool is_window,
                                            int rank) {
  handle = ks_mpi_handle_of(handle);
  ks_mpi_peer *peer = &own->peers[(ks_mpi_slot(handle) + (unsigned)rank) % KS_MPI_SLOTS];
  if (!KS_LIKELY(peer->handle == handle && peer->epoch_and_rank == ks_mpi_epoch_and_rank(rank)))
    ks_mpi_learn_peer(peer, handle, is_window, rank);
  return peer;
}

KS_INLINE void ks_mpi_count_message(const ks_mpi_peer *peer, uint64_t bytes) {
  ks_mpi_peers_cell *cell = peer->cell;
  ks_mpi_add_pair(&cell->bytes, (double)(int64_t)bytes, 1);
  if (KS_LIKELY(bytes < KS_MPI_SMALL_MESSAGE)) KS_ADD(cell->small_messages, 1);
}

ks_mpi_buffers_cell *ks_mpi_learn_view(ks_mpi_site *site, uintptr_t buffer);

KS_INLINE void ks_mpi_count_buffer(ks_mpi_site *site, ks_word buffer, uint64_t bytes) {
  if (!KS_LIKELY(bytes)) return;
  ks_mpi_buffers_cell *cell = KS_LIKELY(ks_extent_holds(&site->views[0].extent, buffer))
                                  ? site->views[0].cell
                                  : ks_mpi_learn_view(site, buffer);
  ks_mpi_add_pair(&cell->bytes, (double)(int64_t)bytes, 1);
}

KS_COLD ks_mpi_calls_cell *ks_mpi_add_class(ks_mpi_site *site, int size_class, int duration_class);

KS_INLINE int ks_mpi_size_class(uint64_t bytes) {
  return KS_LIKELY(bytes) ? 1 + (63 ^ __builtin_clzll(bytes)) : 0;
}

KS_INLINE void ks_mpi_count_call(ks_mpi_site *site, int size_class, uint64_t bytes,
                                 uint64_t ticks) {
  int octave = 63 ^ __builtin_clzll(ticks | 2);
  int duration_class = 2 * octave + (int)(ticks >> (octave - 1) & 1);
  const ks_mpi_durations *durations = site->sizes[size_class + 1];
  ks_mpi_calls_cell *cell = KS_LIKELY(durations) ? durations->cells[duration_class] : NULL;
  if (!KS_LIKELY(cell)) cell = ks_mpi_add_class(site, size_class, duration_class);
  ks_mpi_add_pair(&cell->time, (double)(int64_t)ticks, 1);
  if (KS_LIKELY(bytes)) KS_ADD(cell->bytes, (double)(int64_t)bytes);
}
