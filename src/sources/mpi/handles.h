// What the program's MPI says of its handles. Every question is local: none sends a message.
#pragma once
#include "job/mpi.h"
#include "sources/mpi/calls.h"

typedef struct {
  ks_mpi_abi abi;
  int rank;
  bool is_multithreaded;
  bool is_wanted; // the tool has been started
  // Each changes when a handle of its kind is freed, so that remembered answers lapse. Never zero.
  _Atomic uint32_t type_epoch, rank_epoch;
} ks_mpi_state;

extern __attribute__((visibility("hidden"))) ks_mpi_state ks_mpi_is;

// False if this MPI lacks a function that is needed.
bool ks_mpi_handles_open(const ks_mpi *mpi);
void ks_mpi_forget_types(void);
void ks_mpi_forget_ranks(void);

KS_INLINE ks_mpi_handle ks_mpi_handle_of(ks_word word) { return word & ks_mpi_is.abi.handle_mask; }

KS_INLINE ks_mpi_handle ks_mpi_handle_at(ks_word array, size_t index) {
  if (ks_mpi_is.abi.handle_mask == UINT32_MAX) return ((const uint32_t *)array)[index];
  return ((const ks_mpi_handle *)array)[index];
}

typedef struct {
  int rank, size;
  int peers; // the size of the other group, in an intercommunicator
  bool is_inter;
} ks_mpi_group;

uint64_t ks_mpi_type_size(ks_mpi_handle type);
ks_mpi_group ks_mpi_group_of(ks_mpi_handle comm);
void ks_mpi_count_neighbors(ks_mpi_handle comm, int rank, int *sources, int *destinations);
// A rank of a communicator or window, as a timer's `peer`.
uint32_t ks_mpi_peer_mark(ks_mpi_handle handle, bool is_window, int rank);

typedef struct {
  int source, tag;
  uint64_t bytes;
  bool is_cancelled;
} ks_mpi_status;

ks_mpi_status ks_mpi_status_at(ks_word statuses, size_t index);
