// The bytes of the collectives whose size depends on the communicator.
#include "sources/mpi/transfers.h"

// The sending or the receiving half of the arguments.
typedef struct {
  const ks_mpi_shape *shape;
  ks_mpi_known_type *known;
  ks_word buffer, count, type;
  bool has_counts, has_types; // which then are arrays, with an element for each rank
} side;

static side sending_side(const ks_mpi_shape *shape, const ks_mpi_call *call, ks_mpi_known *known) {
  bool has_counts = KS_MPI_HAS(shape, counts), has_types = KS_MPI_HAS(shape, types);
  return (side){shape,
                &known->type,
                call->buffer,
                has_counts ? call->counts : call->count,
                has_types ? call->types : call->type,
                has_counts,
                has_types};
}

static side receiving_side(const ks_mpi_shape *shape, const ks_mpi_call *call,
                           ks_mpi_known *known) {
  bool has_counts = KS_MPI_HAS(shape, in_counts), has_types = KS_MPI_HAS(shape, in_types);
  return (side){shape,
                &known->in_type,
                call->in_buffer,
                has_counts ? call->in_counts : call->in_count,
                has_types ? call->in_types : call->in_type,
                has_counts,
                has_types};
}

static uint64_t piece(const side *half, int rank) {
  int64_t count = ks_mpi_count(half->shape, half->count);
  if (half->has_counts)
    count = half->shape->has_large_counts ? ((const int64_t *)half->count)[rank]
                                          : ((const int *)half->count)[rank];
  return ks_mpi_bytes(half->known, count,
                      half->has_types ? ks_mpi_handle_at(half->type, (size_t)rank) : half->type);
}

static uint64_t pieces(const side *half, int ranks) {
  if (!half->has_counts) return ranks > 0 ? piece(half, 0) * (uint64_t)ranks : 0;
  uint64_t bytes = 0;
  for (int rank = 0; rank < ranks; rank++) bytes += piece(half, rank);
  return bytes;
}

static bool is_in_place(const side *half) { return half->buffer == ks_mpi_is.abi.in_place; }

static ks_mpi_transfer gathered(const side *out, const side *in, ks_mpi_role own) {
  uint64_t sent = 0;
  if (own.is_leaf) sent = is_in_place(out) ? piece(in, own.group->rank) : piece(out, 0);
  return ks_mpi_transfer_of(sent, is_in_place(out) ? in->buffer : out->buffer,
                            own.is_root ? pieces(in, own.group->peers) : 0, in->buffer);
}

static ks_mpi_transfer scattered(const side *out, const side *in, ks_mpi_role own) {
  return ks_mpi_transfer_of(own.is_root ? pieces(out, own.group->peers) : 0, out->buffer,
                            own.is_leaf && !is_in_place(in) ? piece(in, 0) : 0, in->buffer);
}

static ks_mpi_transfer exchanged(const side *out, const side *in, int destinations, int sources) {
  if (is_in_place(out)) out = in;
  return ks_mpi_transfer_of(pieces(out, destinations), out->buffer, pieces(in, sources),
                            in->buffer);
}

ks_mpi_transfer ks_mpi_measure_collective(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                          ks_mpi_known *known) {
  ks_mpi_role own = ks_mpi_role_in(shape, call, known);
  side out = sending_side(shape, call, known);
  if (shape->pattern == KS_MPI_REDUCE_SCATTER)
    return (ks_mpi_transfer){pieces(&out, own.group->size), 0,
                             is_in_place(&out) ? call->in_buffer : out.buffer};
  side in = receiving_side(shape, call, known);
  if (shape->pattern == KS_MPI_GATHER) return gathered(&out, &in, own);
  if (shape->pattern == KS_MPI_SCATTER) return scattered(&out, &in, own);
  int sources = own.group->peers, destinations = own.group->peers;
  if (shape->pattern != KS_MPI_ALL_TO_ALL)
    ks_mpi_count_neighbors(ks_mpi_handle_of(call->comm), own.group->rank, &sources, &destinations);
  if (shape->pattern == KS_MPI_NEIGHBOR_GATHER) destinations = KS_MIN(destinations, 1);
  return exchanged(&out, &in, destinations, sources);
}
