// What the table says of each function.
#pragma once
#include "sources/mpi/calls.h"

typedef enum {
  KS_MPI_NONE,
  KS_MPI_SEND,
  KS_MPI_RECEIVE,
  KS_MPI_EXCHANGE,
  KS_MPI_PROBE,
  KS_MPI_START,
  KS_MPI_COMPLETE,
  KS_MPI_PUT,
  KS_MPI_GET,
  KS_MPI_REDUCE,
  KS_MPI_BROADCAST, // the last of those that record.c copies its code for
  KS_MPI_FREE_WINDOW,
  KS_MPI_READ,
  KS_MPI_WRITE,
  // These depend on the size of the communicator.
  KS_MPI_REDUCE_SCATTER,
  KS_MPI_GATHER,
  KS_MPI_SCATTER,
  KS_MPI_ALL_TO_ALL,
  KS_MPI_NEIGHBOR_GATHER,
  KS_MPI_NEIGHBOR_ALL,
} ks_mpi_pattern;

enum {
#define KS_MPI_POSITION(name) KS_MPI_FIELD_##name,
  KS_MPI_FIELDS(KS_MPI_POSITION)
#undef KS_MPI_POSITION
};

typedef struct {
  const char *name;
  uint64_t fields; // a bit for each that is set
  ks_mpi_pattern pattern;
  bool has_large_counts;
} ks_mpi_shape;

#define KS_MPI_BIT(name) ((uint64_t)1 << KS_MPI_FIELD_##name)
#define KS_MPI_BITS(...) (KS_MPI_MAP(KS_MPI_BIT, (|), __VA_ARGS__))
#define KS_MPI_HAS(shape, name) (((shape)->fields & KS_MPI_BIT(name)) != 0)

// Partitioned calls came with MPI 4, and have only the one form.
KS_INLINE int64_t ks_mpi_count(const ks_mpi_shape *shape, ks_word count) {
  return shape->has_large_counts || KS_MPI_HAS(shape, partitions) ? (int64_t)count : (int)count;
}
