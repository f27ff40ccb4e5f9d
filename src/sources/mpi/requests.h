// Requests, from the call that makes one to the call that completes it. A thread's own small table
// gives their sizes and peers, and may forget. What must be exact is in one table of the process:
// persistent requests, and under a trace all of them.
#pragma once
#include "sources/mpi/transfers.h"

// What a request does.
typedef struct {
  ks_mpi_transfer transfer;
  uint32_t destination, source; // as a timer's `peer`
  int tag, in_tag;
  ks_mpi_handle comm; // in which a wildcard's source is a rank, until `rank_epoch` is over
  uint32_t rank_epoch;
  bool is_active;  // started, and not yet seen to complete
  uint64_t number; // tells it from a later request with the same handle
} ks_mpi_operation;

// A request that was given to a call, which may overwrite its handle.
typedef struct ks_mpi_awaited {
  ks_mpi_handle handle;
  ks_mpi_operation operation; // under a trace
} ks_mpi_awaited;

KS_INLINE ks_mpi_request *ks_mpi_request_slot(ks_mpi_thread *own, ks_mpi_handle handle) {
  return &own->requests[ks_mpi_slot(handle)];
}

KS_INLINE void ks_mpi_remember_request(ks_mpi_thread *own, ks_mpi_handle handle, uint64_t bytes,
                                       uint32_t peer_mark) {
  *ks_mpi_request_slot(own, handle) = (ks_mpi_request){handle, bytes, peer_mark};
}

KS_INLINE int ks_mpi_request_count(const ks_mpi_shape *shape, const ks_mpi_call *call) {
  if (!call->requests) return 0;
  return KS_MPI_HAS(shape, request_count) ? (int)call->request_count : 1;
}

// Before a call that waits for all its requests. Returns its peer, and notes their bytes.
KS_INLINE uint32_t ks_mpi_survey_requests(const ks_mpi_shape *shape, ks_mpi_call *call,
                                          ks_mpi_thread *own) {
  uint32_t peer = KS_NO_PEER, others = 0;
  uint64_t bytes = 0;
  for (int i = 0, count = ks_mpi_request_count(shape, call); i < count; i++) {
    ks_mpi_handle handle = ks_mpi_handle_at(call->requests, (size_t)i);
    const ks_mpi_request *request = ks_mpi_request_slot(own, handle);
    if (request->handle != handle) continue;
    bytes += request->bytes;
    if (!peer) peer = request->peer_mark;
    if (request->peer_mark && request->peer_mark != peer) others = KS_AMONG_OTHER_PEERS;
  }
  call->awaited_bytes = bytes;
  return peer | others;
}

// Of a call that has succeeded.
ks_mpi_operation ks_mpi_operation_of(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                     ks_mpi_transfer transfer);
void ks_mpi_keep_operation(ks_mpi_handle request, ks_mpi_operation operation);
// Counts what MPI_Start or MPI_Startall has started, and returns the sums.
ks_mpi_transfer ks_mpi_count_starts(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                    ks_thread *thread);

// Before a call whose requests or statuses will be looked at afterwards. Under a trace it gives the
// call statuses where the program ignores them.
void ks_mpi_save_requests(const ks_mpi_shape *shape, ks_mpi_call *call, ks_mpi_thread *own);
// The bytes of the requests that such a call has completed.
uint64_t ks_mpi_completed_bytes(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                ks_mpi_thread *own);

// Tells listeners of the messages that a call has sent or received.
void ks_mpi_trace_call(const ks_mpi_shape *shape, const ks_mpi_call *call, ks_thread *thread,
                       ks_mpi_transfer transfer, uint64_t now);
