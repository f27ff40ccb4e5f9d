#include "job/exchange.h"

#include "base/clock.h"
#include "profile/merge.h"
#include "profile/wire.h"

#include <limits.h>

enum { SIZE_TAG, DATA_TAG, RECEIPT_TAG, BUSY_POLLS = 100 };

// MPI may still touch the memory of an operation that was given up, so none of it is on the stack,
// and it is freed only after success.
static struct {
  ks_mpi_handle communicator;
  uint64_t size_in, size_out;
  char receipt_in, receipt_out;
} held;

static bool completes(const ks_mpi *mpi, ks_mpi_handle *request, double deadline) {
  uint64_t status[16];
  for (int done = 0, polls = 0; mpi->Test(request, &done, status) == 0; polls++) {
    if (done) return true;
    if (ks_clock_seconds() > deadline) break;
    if (polls > BUSY_POLLS) nanosleep(&(struct timespec){.tv_nsec = 100000}, NULL);
  }
  return false;
}

static bool send_to(const ks_mpi *mpi, int rank, int tag, const void *bytes, size_t size,
                    double deadline) {
  ks_mpi_handle request = 0;
  if (mpi->Isend(bytes, (int)size, mpi->abi.byte, rank, tag, held.communicator, &request) != 0)
    return false;
  if (completes(mpi, &request, deadline)) return true;
  mpi->Request_free(&request);
  return false;
}

static bool receive_from(const ks_mpi *mpi, int rank, int tag, void *bytes, size_t size,
                         double deadline) {
  ks_mpi_handle request = 0;
  if (mpi->Irecv(bytes, (int)size, mpi->abi.byte, rank, tag, held.communicator, &request) != 0)
    return false;
  if (completes(mpi, &request, deadline)) return true;
  mpi->Cancel(&request);
  mpi->Request_free(&request);
  return false;
}

static void take_from_child(const ks_mpi *mpi, ks_profile *profile, int child, double deadline) {
  if (!receive_from(mpi, child, SIZE_TAG, &held.size_in, sizeof held.size_in, deadline)) return;
  size_t size = held.size_in;
  char *bytes = size <= INT_MAX ? malloc(size) : NULL;
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): see `held`
  if (!bytes || !receive_from(mpi, child, DATA_TAG, bytes, size, deadline)) return;

  ks_profile more;
  ks_error ignored; // the child keeps what is not acknowledged
  held.receipt_out =
      (char)(ks_profile_unpack(&more, bytes, size) && ks_profile_merge(profile, &more, &ignored));
  ks_profile_free(&more);
  free(bytes);
  send_to(mpi, child, RECEIPT_TAG, &held.receipt_out, 1, deadline);
}

static bool give_to_parent(const ks_mpi *mpi, const ks_profile *profile, int parent,
                           double deadline) {
  ks_buffer packed = {0};
  ks_profile_pack(&packed, profile);
  held.size_out = packed.size;
  if (!send_to(mpi, parent, SIZE_TAG, &held.size_out, sizeof held.size_out, deadline) ||
      packed.size > INT_MAX || !send_to(mpi, parent, DATA_TAG, packed.bytes, packed.size, deadline))
    return false;
  ks_buffer_free(&packed);
  return receive_from(mpi, parent, RECEIPT_TAG, &held.receipt_in, 1, deadline) && held.receipt_in;
}

bool ks_exchange(const ks_mpi *mpi, ks_profile *profile, double patience) {
  // The program has issued all its collectives by now, so this one cannot match any of them, and
  // messages on the copy cannot match its wildcard receives.
  ks_mpi_handle request = 0;
  double deadline = ks_clock_seconds() + patience;
  if (mpi->Comm_idup(mpi->abi.world, &held.communicator, &request) != 0 ||
      !completes(mpi, &request, deadline))
    return false;
  mpi->Comm_set_errhandler(held.communicator, mpi->abi.errors_return);

  int rank = ks_ranks_first(&profile->ranks), size = profile->run.world_size, distance = 1;
  for (; distance < size && !(rank & distance); distance *= 2)
    if (rank + distance < size) take_from_child(mpi, profile, rank + distance, deadline);
  // With a late receipt, a rank is both merged and kept, which the merge of the parts allows for.
  bool given = rank > 0 && ks_clock_seconds() < deadline &&
               give_to_parent(mpi, profile, rank - distance, deadline);
  if (given || profile->ranks.count == size) mpi->Comm_free(&held.communicator);
  return given;
}
