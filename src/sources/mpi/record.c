// Records a call. The code is written once, for any shape. Each common function gets a copy in
// which its shape is a constant, so that a call tests only what can differ from one call to the
// next.
#include "sources/mpi/record.h"

#include "record/frames.h"
#include "sources/mpi/requests.h"
#include "toolkit/source.h"

// The rank that a call may have to wait for. An exchange is more likely held up by its source.
KS_INLINE uint32_t peer_of(const ks_mpi_shape *shape, ks_mpi_call *call, ks_mpi_thread *own) {
  if (shape->pattern == KS_MPI_COMPLETE) return ks_mpi_survey_requests(shape, call, own);
  bool is_window = KS_MPI_HAS(shape, window);
  bool has_source = KS_MPI_HAS(shape, source), has_destination = KS_MPI_HAS(shape, destination);
  if (!(has_source || has_destination) || (shape->pattern == KS_MPI_NONE && !is_window))
    return KS_NO_PEER;
  ks_word handle = is_window ? call->window : call->comm;
  call->peer =
      ks_mpi_peer_at(own, handle, is_window, (int)(has_source ? call->source : call->destination));
  if (has_source && has_destination && !call->peer->mark)
    return ks_mpi_peer_at(own, handle, is_window, (int)call->destination)->mark;
  return call->peer->mark;
}

// Every recorded call begins here, with its frame open since `now`.
KS_INLINE void call_began(const ks_mpi_shape *shape, ks_mpi_call *call, ks_mpi_thread *own,
                          ks_mpi_site *site, uint64_t now) {
  call->site = site;
  own->open_call = call;
  KS_SET(site->timer->peer, peer_of(shape, call, own));
  if (KS_MPI_HAS(shape, indices) || (KS_MPI_HAS(shape, statuses) && !KS_LIKELY(!own->is_traced)))
    ks_mpi_save_requests(shape, call, own);
}

typedef struct {
  uint64_t bytes;
  int size_class;
} call_size;

// Every recorded call ends here, with its frame closed at `now` after so many ticks.
KS_INLINE void call_ended(ks_mpi_thread *own, ks_mpi_site *site, call_size size, uint64_t ticks,
                          uint64_t now) {
  ks_mpi_count_call(site, size.size_class, size.bytes, ticks);
  ks_mpi_pace_call(&own->pace, site->timer, site->stack, now - ticks, now, size.size_class < 0);
}

KS_INLINE bool found_nothing(const ks_mpi_shape *shape, const ks_mpi_call *call) {
  if (KS_MPI_HAS(shape, flag)) return !*(const int *)call->flag;
  return KS_MPI_HAS(shape, done_count) && *(const int *)call->done_count == 0;
}

KS_INLINE void keep_persistent(const ks_mpi_shape *shape, const ks_mpi_call *call) {
  ks_mpi_known known = {0};
  ks_mpi_keep_operation(ks_mpi_handle_at(call->persistent, 0),
                        ks_mpi_operation_of(shape, call, ks_mpi_measure(shape, call, &known)));
}

KS_INLINE void count_transfer(const ks_mpi_shape *shape, const ks_mpi_call *call,
                              ks_mpi_thread *own, ks_mpi_transfer transfer) {
  ks_mpi_pattern pattern = shape->pattern;
  uint64_t size = ks_mpi_size_of(transfer);
  ks_mpi_count_buffer(call->site, transfer.buffer, size);
  if (pattern == KS_MPI_SEND || pattern == KS_MPI_PUT)
    ks_mpi_count_message(call->peer, transfer.sent);
  if (pattern == KS_MPI_EXCHANGE)
    ks_mpi_count_message(ks_mpi_peer_at(own, call->comm, false, (int)call->destination),
                         transfer.sent);
  if (KS_MPI_HAS(shape, request))
    ks_mpi_remember_request(own, ks_mpi_handle_at(call->request, 0), size,
                            KS_GET(call->site->timer->peer));
}

// Counts what a call has done, while its frame is still open.
KS_INLINE call_size account(const ks_mpi_shape *shape, const ks_mpi_call *call, ks_thread *thread,
                            int result, uint64_t now) {
  ks_mpi_thread *own = thread->mpi;
  if (!KS_LIKELY(result == 0)) return (call_size){0};
  if (found_nothing(shape, call)) return (call_size){0, -1};
  if (KS_MPI_HAS(shape, persistent)) {
    keep_persistent(shape, call);
    return (call_size){0};
  }
  ks_mpi_transfer transfer = shape->pattern == KS_MPI_START
                                 ? ks_mpi_count_starts(shape, call, thread)
                                 : ks_mpi_measure(shape, call, &call->site->known);
  if (shape->pattern != KS_MPI_START) count_transfer(shape, call, own, transfer);
  if (KS_LIKELY(transfer.sent)) KS_ADD(call->site->timer->copied, transfer.sent);
  uint64_t bytes = ks_mpi_size_of(transfer);
  if (shape->pattern == KS_MPI_COMPLETE)
    bytes =
        KS_MPI_HAS(shape, indices) ? ks_mpi_completed_bytes(shape, call, own) : call->awaited_bytes;
  bool has_messages = KS_MPI_HAS(shape, destination) || KS_MPI_HAS(shape, statuses) ||
                      KS_MPI_HAS(shape, request) || shape->pattern == KS_MPI_START;
  if (has_messages && !KS_LIKELY(!own->is_traced))
    ks_mpi_trace_call(shape, call, thread, transfer, now);
  return (call_size){bytes, ks_mpi_size_class(bytes)};
}

// MPI's own calls of itself, and those of another tool, come while a call is open. One that is no
// deeper in the stack shows that the open call was left by an exception or a longjmp.
static bool is_nested(const ks_thread *thread, const ks_mpi_call *call) {
  return thread && thread->top->kind == KS_MPI &&
         (uintptr_t)call < (uintptr_t)thread->mpi->open_call;
}

static bool open_generally(const ks_mpi_shape *shape, ks_mpi_call *call, ks_thread *thread) {
  if (thread->top->kind == KS_MPI) ks_frame_end(thread, (uintptr_t)thread->top);
  ks_mpi_site *site = ks_mpi_find_site(thread, shape, call);
  if (!site || !ks_frame_begin(thread, KS_MPI, shape->name, 0)) return false;
  call_began(shape, call, thread->mpi, site, KS_GET(site->timer->start));
  return true;
}

// No call starts kscope. A persistent request is noted even so, since it may be started later.
static KS_NOINLINE ks_mpi_ender *begin_generally(const ks_mpi_shape *shape, ks_mpi_call *call,
                                                 ks_mpi_ender *end) {
  call->site = NULL;
  bool is_active = ks_recorder_is_active() && ks_mpi_is.is_wanted;
  if (is_active && is_nested(ks_this_thread, call)) return NULL;
  ks_thread *thread = is_active ? ks_source_enter() : NULL;
  bool is_open = thread && open_generally(shape, call, thread);
  if (thread) ks_source_leave();
  return is_open || KS_MPI_HAS(shape, persistent) ? end : NULL;
}

static KS_NOINLINE void end_generally(const ks_mpi_shape *shape, const ks_mpi_call *call,
                                      int result) {
  ks_thread *thread = call->site ? ks_source_enter() : NULL;
  if (!thread) {
    if (KS_MPI_HAS(shape, persistent) && result == 0) keep_persistent(shape, call);
    return;
  }
  const ks_timer *timer = call->site->timer;
  uint64_t start = KS_GET(timer->start), before = KS_GET(timer->ticks);
  call_size size = account(shape, call, thread, result, ks_clock_ticks());
  if (start) ks_frame_end(thread, (uintptr_t)timer);
  uint64_t ticks = KS_GET(timer->ticks) - before;
  if (start) call_ended(thread->mpi, call->site, size, ticks, start + ticks);
  ks_source_leave();
}

// No site has an MPI call for its parent, so a nested call misses. The thread's history is left
// alone, since the number of polls in a loop would spoil its guesses of kernels.
KS_INLINE ks_mpi_ender *begin(const ks_mpi_shape *shape, ks_mpi_call *call, ks_mpi_ender *end) {
  uint64_t now = ks_clock_counter();
  ks_thread *thread = ks_hot_thread;
  ks_mpi_thread *own = thread->mpi;
  ks_mpi_site *site = KS_LIKELY(own) ? *ks_mpi_site_slot(thread, call) : NULL;
  if (!KS_LIKELY(site && ks_mpi_is_site(site, thread->top, shape, call->caller, call)))
    return begin_generally(shape, call, end);
  thread->top = site->timer;
  KS_SET(site->timer->start, now);
  call_began(shape, call, own, site, now);
  ks_frame_tell_begun(thread, NULL);
  return end;
}

KS_INLINE void end(const ks_mpi_shape *shape, ks_mpi_call *call, int result) {
  uint64_t now = ks_clock_counter();
  ks_thread *thread = ks_hot_thread;
  ks_mpi_site *site = call->site;
  if (!KS_LIKELY(site && thread->top == site->timer)) {
    end_generally(shape, call, result);
    return;
  }
  ks_timer *timer = site->timer;
  call_size size = account(shape, call, thread, result, now);
  if (size.size_class < 0)
    KS_SET(timer->start,
           ks_mpi_poll_start(&thread->mpi->pace, thread, timer, KS_GET(timer->start), now));
  else if (KS_MPI_HAS(shape, flag) || KS_MPI_HAS(shape, done_count))
    KS_SET(thread->polls_until, 0);
  uint64_t ticks = ks_ticks_between(KS_GET(timer->start), now);
  ks_timer_stop(timer, now);
  thread->top = timer->parent;
  call_ended(thread->mpi, site, size, ticks, now);
  if (!KS_LIKELY(!thread->has_listeners)) ks_notify_ended(thread, timer, now);
}

static KS_NOINLINE ks_mpi_ender *begin_any(const ks_mpi_shape *shape, ks_mpi_call *call,
                                           ks_mpi_ender *own_end) {
  if (shape->pattern == KS_MPI_FREE_WINDOW) ks_mpi_forget_ranks();
  return begin(shape, call, own_end);
}

static ks_mpi_ender *begin_abort(const ks_mpi_shape *shape, ks_mpi_call *call,
                                 ks_mpi_ender *own_end) {
  ks_mpi_ender *ender = begin_any(shape, call, own_end);
  if (ender) ks_mpi_before_abort();
  return ender;
}

static KS_NOINLINE void end_any(const ks_mpi_shape *shape, ks_mpi_call *call, int result) {
  end(shape, call, result);
}

// Messages, their completion, and the collectives that are commonly short. The rest share one copy.
// It is a constant expression, so that the compiler drops the other copies before it works on them.
#define HAS_OWN_COPY(pattern, fields)                                                              \
  ((pattern) == KS_MPI_NONE                                                                        \
       ? (fields) == KS_MPI_BIT(comm)                                                              \
       : (pattern) <= KS_MPI_BROADCAST && !((fields) & (KS_MPI_BIT(persistent) | KS_MPI_BIT(op))))

#define FUNCTION(function, name, is_large, pattern, ...)                                           \
  enum { IS_COPIED_##function = HAS_OWN_COPY(KS_MPI_##pattern, KS_MPI_BITS(__VA_ARGS__)) };        \
  static const ks_mpi_shape shape_of_##function = {"MPI_" #name, KS_MPI_BITS(__VA_ARGS__),         \
                                                   KS_MPI_##pattern, is_large};                    \
  static void end_##function(ks_mpi_call *call, int result) {                                      \
    IS_COPIED_##function ? end(&shape_of_##function, call, result)                                 \
                         : end_any(&shape_of_##function, call, result);                            \
  }                                                                                                \
  static ks_mpi_ender *begin_##function(ks_mpi_call *call) {                                       \
    if (KS_MPI_##function == KS_MPI_Abort)                                                         \
      return begin_abort(&shape_of_##function, call, end_##function);                              \
    return IS_COPIED_##function ? begin(&shape_of_##function, call, end_##function)                \
                                : begin_any(&shape_of_##function, call, end_##function);           \
  }

// The form with large counts is recorded under the plain name.
#define KS_MPI_CALL(name, ...) FUNCTION(name, name, false, __VA_ARGS__)
#define KS_MPI_SIZED(name, ...)                                                                    \
  KS_MPI_CALL(name, __VA_ARGS__) FUNCTION(name##_c, name, true, __VA_ARGS__)
#include "sources/mpi/calls.def"

ks_mpi_beginner *const ks_mpi_beginners[KS_MPI_FUNCTION_COUNT] = {
#define KS_MPI_CALL(name, ...) [KS_MPI_##name] = begin_##name,
#define KS_MPI_SIZED(name, ...) KS_MPI_CALL(name, 0) KS_MPI_CALL(name##_c, 0)
#include "sources/mpi/calls.def"
};
