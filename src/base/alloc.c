#include "base/alloc.h"

#include "base/diagnostics.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <setjmp.h>

KS_FAST_THREAD_LOCAL int ks_own_work;
static _Thread_local jmp_buf *innermost_guard;

static bool run_to_the_end(void (*work)(void *), void *argument, jmp_buf *guard) {
  if (setjmp(*guard)) return false;
  work(argument);
  return true;
}

bool ks_guarded(void (*work)(void *), void *argument) {
  int program_errno = errno;
  ks_own_work++;
  int cancel_state; // work may hold a lock across a system call
  pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
  locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
  locale_t program_locale = uselocale(plain);
  jmp_buf guard, *outer_guard = innermost_guard;
  innermost_guard = &guard;

  bool finished = run_to_the_end(work, argument, &guard);
  if (!finished) ks_say("out of memory; what kscope was preparing is lost");

  innermost_guard = outer_guard;
  uselocale(program_locale);
  if (plain) freelocale(plain);
  pthread_setcancelstate(cancel_state, NULL);
  ks_own_work--;
  errno = program_errno;
  return finished;
}

bool ks_guarded_in_turn(pthread_mutex_t *lock, void (*work)(void *), void *argument) {
  pthread_mutex_lock(lock);
  bool finished = ks_guarded(work, argument);
  pthread_mutex_unlock(lock);
  return finished;
}

void ks_out_of_memory(void) { longjmp(*innermost_guard, 1); }

void *ks_zeroed(size_t count, size_t size) {
  void *items = calloc(count ? count : 1, size);
  if (!items) ks_out_of_memory();
  return items;
}

void *ks_grown(void *items, size_t *room, size_t needed, size_t size) {
  if (items && needed <= *room) return items;
  size_t new_room = KS_MAX(needed, *room * 2);
  items = reallocarray(items, new_room, size);
  if (!items) ks_out_of_memory();
  *room = new_room;
  return items;
}
