// The bytes of a call, from its arguments. This comes after the call has succeeded, when MPI has
// checked them. Arguments that the standard ignores on a rank may be anything, and are never used.
#pragma once
#include "sources/mpi/sites.h"

typedef struct {
  uint64_t sent, received;
  ks_word buffer; // of the larger side
} ks_mpi_transfer;

KS_INLINE ks_mpi_transfer ks_mpi_transfer_of(uint64_t sent, ks_word buffer, uint64_t received,
                                             ks_word in_buffer) {
  return (ks_mpi_transfer){sent, received, sent >= received ? buffer : in_buffer};
}

// The size that governs the call's duration.
KS_INLINE uint64_t ks_mpi_size_of(ks_mpi_transfer transfer) {
  return KS_MAX(transfer.sent, transfer.received);
}

typedef struct {
  const ks_mpi_group *group;
  bool is_root, is_leaf; // both, for the root of an intracommunicator and where there is no root
} ks_mpi_role;

KS_INLINE ks_mpi_role ks_mpi_role_in(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                     ks_mpi_known *known) {
  const ks_mpi_group *group = ks_mpi_group_at(known, call->comm);
  if (!KS_MPI_HAS(shape, root)) return (ks_mpi_role){group, true, true};
  int root = (int)call->root;
  return (ks_mpi_role){group, root == (group->is_inter ? ks_mpi_is.abi.root : group->rank),
                       root >= 0};
}

ks_mpi_transfer ks_mpi_measure_collective(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                          ks_mpi_known *known);

KS_INLINE int64_t ks_mpi_partitions(const ks_mpi_shape *shape, const ks_mpi_call *call) {
  return KS_MPI_HAS(shape, partitions) ? (int)call->partitions : 1;
}

// The atomic operations have no count, and move one element.
KS_INLINE uint64_t ks_mpi_bytes_out(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                    ks_mpi_known *known) {
  int64_t count = KS_MPI_HAS(shape, count) ? ks_mpi_count(shape, call->count) : 1;
  return ks_mpi_bytes(&known->type, count * ks_mpi_partitions(shape, call), call->type);
}

KS_INLINE uint64_t ks_mpi_bytes_in(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                   ks_mpi_known *known) {
  if (!KS_MPI_HAS(shape, in_count)) return ks_mpi_bytes_out(shape, call, known);
  return ks_mpi_bytes(&known->in_type,
                      ks_mpi_count(shape, call->in_count) * ks_mpi_partitions(shape, call),
                      call->in_type);
}

// For a call with at most one peer on each side.
KS_INLINE ks_mpi_transfer ks_mpi_measure_direct(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                                ks_mpi_known *known) {
  int nobody = ks_mpi_is.abi.proc_null;
  if (KS_MPI_HAS(shape, window) && KS_MPI_HAS(shape, destination) &&
      (int)call->destination == nobody)
    return (ks_mpi_transfer){0};
  bool sends = KS_MPI_HAS(shape, buffer) &&
               !(KS_MPI_HAS(shape, destination) && !KS_LIKELY((int)call->destination != nobody)) &&
               !(KS_MPI_HAS(shape, op) && ks_mpi_handle_of(call->op) == ks_mpi_is.abi.no_op);
  bool receives = KS_MPI_HAS(shape, source) ? KS_LIKELY((int)call->source != nobody)
                                            : KS_MPI_HAS(shape, in_buffer);
  ks_word in_buffer = KS_MPI_HAS(shape, in_buffer) ? call->in_buffer : call->buffer;
  return ks_mpi_transfer_of(sends ? ks_mpi_bytes_out(shape, call, known) : 0,
                            KS_MPI_HAS(shape, buffer) ? call->buffer : in_buffer,
                            receives ? ks_mpi_bytes_in(shape, call, known) : 0, in_buffer);
}

// On an intercommunicator, the root only receives and the rest of its group does nothing.
KS_INLINE ks_mpi_transfer ks_mpi_measure_reduction(const ks_mpi_shape *shape,
                                                   const ks_mpi_call *call, ks_mpi_known *known) {
  int root = KS_MPI_HAS(shape, root) ? (int)call->root : 0;
  if (root == ks_mpi_is.abi.proc_null) return (ks_mpi_transfer){0};
  uint64_t bytes = ks_mpi_bytes_out(shape, call, known);
  if (root < 0) return (ks_mpi_transfer){0, bytes, call->in_buffer};
  return (ks_mpi_transfer){bytes, 0,
                           call->buffer == ks_mpi_is.abi.in_place ? call->in_buffer : call->buffer};
}

KS_INLINE ks_mpi_transfer ks_mpi_measure_broadcast(const ks_mpi_shape *shape,
                                                   const ks_mpi_call *call, ks_mpi_known *known) {
  ks_mpi_role own = ks_mpi_role_in(shape, call, known);
  uint64_t bytes = own.is_root || own.is_leaf ? ks_mpi_bytes_out(shape, call, known) : 0;
  return (ks_mpi_transfer){own.is_root ? bytes : 0, bytes, call->buffer};
}

KS_INLINE ks_mpi_transfer ks_mpi_measure(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                         ks_mpi_known *known) {
  switch (shape->pattern) {
    case KS_MPI_NONE:
    case KS_MPI_PROBE:
    case KS_MPI_START:
    case KS_MPI_COMPLETE:
    case KS_MPI_FREE_WINDOW: return (ks_mpi_transfer){0};
    case KS_MPI_SEND:
    case KS_MPI_RECEIVE:
    case KS_MPI_EXCHANGE:
    case KS_MPI_PUT:
    case KS_MPI_GET:
    case KS_MPI_READ:
    case KS_MPI_WRITE: return ks_mpi_measure_direct(shape, call, known);
    case KS_MPI_REDUCE: return ks_mpi_measure_reduction(shape, call, known);
    case KS_MPI_BROADCAST: return ks_mpi_measure_broadcast(shape, call, known);
    default: return ks_mpi_measure_collective(shape, call, known);
  }
}
