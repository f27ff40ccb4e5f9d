#include "sources/mpi/requests.h"

#include "base/alloc.h"
#include "base/spinlock.h"
#include "record/notify.h"

#include <errno.h>

// An entry stays until its handle is used again, so MPI's own pool of requests bounds the table.
static ks_hash_table operations;
static ks_spinlock lock;
static uint64_t operation_count;

static void lock_operations(void) {
  if (ks_mpi_is.is_multithreaded) ks_spin_lock(&lock);
}

static ks_mpi_awaited *entry_of(ks_mpi_handle request) {
  ks_mpi_awaited *entry;
  for (ks_probe probe = ks_hash_probe(&operations, ks_hash_mix(request, 0));
       (entry = ks_hash_next(&probe));)
    if (entry->handle == request) break;
  return entry;
}

static ks_mpi_awaited *add_entry(ks_mpi_handle request) {
  int program_errno = errno;
  ks_own_work++;
  ks_mpi_awaited *entry = malloc(sizeof *entry);
  if (entry && !ks_hash_add(&operations, ks_hash_mix(request, 0), entry)) {
    free(entry);
    entry = NULL;
  }
  ks_own_work--;
  errno = program_errno;
  return entry;
}

void ks_mpi_keep_operation(ks_mpi_handle request, ks_mpi_operation operation) {
  lock_operations();
  ks_mpi_awaited *entry = entry_of(request);
  if (!entry) entry = add_entry(request);
  operation.number = ++operation_count;
  if (entry) *entry = (ks_mpi_awaited){request, operation};
  ks_spin_unlock(&lock);
}

// All zero for a request that is not known.
static ks_mpi_operation operation_behind(ks_mpi_handle request, bool starts) {
  lock_operations();
  ks_mpi_awaited *entry = entry_of(request);
  if (entry && starts) entry->operation.is_active = true;
  ks_mpi_operation operation = entry ? entry->operation : (ks_mpi_operation){0};
  ks_spin_unlock(&lock);
  return operation;
}

// Another thread may have been given the same handle by now.
static void deactivate(const ks_mpi_awaited *done) {
  lock_operations();
  ks_mpi_awaited *entry = entry_of(done->handle);
  if (entry && entry->operation.number == done->operation.number)
    entry->operation.is_active = false;
  ks_spin_unlock(&lock);
}

// A persistent request may be made before the thread has a table of peers.
static uint32_t mark_of(ks_word comm, int rank) {
  ks_mpi_thread *own = ks_this_thread && ks_recorder_is_active() ? ks_this_thread->mpi : NULL;
  return own ? ks_mpi_peer_at(own, comm, false, rank)->mark
             : ks_mpi_peer_mark(ks_mpi_handle_of(comm), false, rank);
}

ks_mpi_operation ks_mpi_operation_of(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                     ks_mpi_transfer transfer) {
  ks_mpi_operation operation = {.transfer = transfer, .is_active = KS_MPI_HAS(shape, request)};
  if (shape->pattern == KS_MPI_NONE) return operation;
  if (KS_MPI_HAS(shape, tag)) {
    operation.destination = mark_of(call->comm, (int)call->destination);
    operation.tag = (int)call->tag;
  }
  if (KS_MPI_HAS(shape, in_tag)) {
    operation.source = mark_of(call->comm, (int)call->source);
    operation.in_tag = (int)call->in_tag;
    operation.comm = ks_mpi_handle_of(call->comm);
    operation.rank_epoch = KS_GET(ks_mpi_is.rank_epoch);
  }
  return operation;
}

static void trace_send(ks_thread *thread, const ks_mpi_operation *operation) {
  if (operation->destination < KS_FIRST_PEER) return;
  ks_notify_message(thread, &(ks_message){.peer = (int)(operation->destination - KS_FIRST_PEER),
                                          .tag = operation->tag,
                                          .bytes = operation->transfer.sent,
                                          .ticks = KS_GET(thread->top->start)});
}

// A wildcard's source stays unknown if its communicator may have been freed meanwhile.
static void trace_receive(ks_thread *thread, const ks_mpi_operation *operation, ks_word statuses,
                          size_t index, uint64_t now) {
  if (!operation->source || statuses == ks_mpi_is.abi.status_ignore) return;
  ks_mpi_status status = ks_mpi_status_at(statuses, index);
  uint32_t source = operation->source;
  if (source == KS_ANY_PEER && (operation->comm == ks_mpi_is.abi.world ||
                                operation->rank_epoch == KS_GET(ks_mpi_is.rank_epoch)))
    source = mark_of(operation->comm, status.source);
  // Only a request can be cancelled, and MPICH's probes leave that bit of the status as it was.
  if ((operation->is_active && status.is_cancelled) || source < KS_FIRST_PEER) return;
  int tag = operation->in_tag == ks_mpi_is.abi.any_tag ? status.tag : operation->in_tag;
  ks_notify_message(thread,
                    &(ks_message){true, (int)(source - KS_FIRST_PEER), tag, status.bytes, now});
}

ks_mpi_transfer ks_mpi_count_starts(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                    ks_thread *thread) {
  ks_mpi_thread *own = thread->mpi;
  ks_mpi_transfer total = {0};
  for (int i = 0, count = ks_mpi_request_count(shape, call); i < count; i++) {
    ks_mpi_handle request = ks_mpi_handle_at(call->requests, (size_t)i);
    ks_mpi_operation operation = operation_behind(request, true);
    uint64_t size = ks_mpi_size_of(operation.transfer);
    total.sent += operation.transfer.sent;
    total.received += size;
    ks_mpi_count_buffer(call->site, operation.transfer.buffer, size);
    ks_mpi_remember_request(own, request, size, operation.source | operation.destination);
    if (operation.destination < KS_FIRST_PEER) continue;
    int rank = (int)(operation.destination - KS_FIRST_PEER);
    ks_mpi_count_message(ks_mpi_peer_at(own, ks_mpi_is.abi.world, false, rank), size);
    if (own->is_traced) trace_send(thread, &operation);
  }
  return total;
}

static KS_NOINLINE void make_room(ks_mpi_thread *own, size_t count) {
  int program_errno = errno;
  ks_own_work++;
  free(own->awaited);
  own->awaited = calloc(2 * count, sizeof *own->awaited + ks_mpi_is.abi.status_size);
  own->room = own->awaited ? 2 * count : 0;
  own->statuses = own->awaited ? own->awaited + own->room : NULL;
  ks_own_work--;
  errno = program_errno;
}

void ks_mpi_save_requests(const ks_mpi_shape *shape, ks_mpi_call *call, ks_mpi_thread *own) {
  bool has_requests = KS_MPI_HAS(shape, requests);
  int count = has_requests ? ks_mpi_request_count(shape, call) : 1;
  if (count <= 0) return;
  if ((size_t)count > own->room) make_room(own, (size_t)count);
  if (!own->room) return;
  for (int i = 0; has_requests && i < count; i++) {
    ks_mpi_awaited *awaited = &own->awaited[i];
    awaited->handle = ks_mpi_handle_at(call->requests, (size_t)i);
    if (own->is_traced) awaited->operation = operation_behind(awaited->handle, false);
  }
  if (own->is_traced && call->statuses == ks_mpi_is.abi.status_ignore)
    call->statuses = (ks_word)own->statuses;
}

static int completed_count(const ks_mpi_shape *shape, const ks_mpi_call *call) {
  if (KS_MPI_HAS(shape, done_count)) return *(const int *)call->done_count;
  return KS_MPI_HAS(shape, indices) ? 1 : ks_mpi_request_count(shape, call);
}

// NULL where the index is MPI_UNDEFINED, as when no request was active.
static const ks_mpi_awaited *completed(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                       const ks_mpi_thread *own, int position) {
  int index = KS_MPI_HAS(shape, indices) ? ((const int *)call->indices)[position] : position;
  return own->room && index >= 0 && index < ks_mpi_request_count(shape, call) ? &own->awaited[index]
                                                                              : NULL;
}

uint64_t ks_mpi_completed_bytes(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                ks_mpi_thread *own) {
  uint64_t bytes = 0;
  for (int i = 0, count = completed_count(shape, call); i < count; i++) {
    const ks_mpi_awaited *done = completed(shape, call, own, i);
    const ks_mpi_request *request = done ? ks_mpi_request_slot(own, done->handle) : NULL;
    if (request && request->handle == done->handle) bytes += request->bytes;
  }
  return bytes;
}

static void trace_completions(const ks_mpi_shape *shape, const ks_mpi_call *call, ks_thread *thread,
                              uint64_t now) {
  for (int i = 0, count = completed_count(shape, call); i < count; i++) {
    const ks_mpi_awaited *done = completed(shape, call, thread->mpi, i);
    if (!done || !done->operation.is_active) continue;
    trace_receive(thread, &done->operation, call->statuses, (size_t)i, now);
    deactivate(done);
  }
}

// A matched probe takes its message, so the arrow ends there and not at MPI_Mrecv.
void ks_mpi_trace_call(const ks_mpi_shape *shape, const ks_mpi_call *call, ks_thread *thread,
                       ks_mpi_transfer transfer, uint64_t now) {
  if (shape->pattern == KS_MPI_COMPLETE) trace_completions(shape, call, thread, now);
  if (shape->pattern == KS_MPI_PROBE && !KS_MPI_HAS(shape, message)) return;
  ks_mpi_operation operation = ks_mpi_operation_of(shape, call, transfer);
  trace_send(thread, &operation);
  if (KS_MPI_HAS(shape, request))
    ks_mpi_keep_operation(ks_mpi_handle_at(call->request, 0), operation);
  else if (KS_MPI_HAS(shape, statuses))
    trace_receive(thread, &operation, call->statuses, 0, now);
}
