// Plain C whose threads end in every way. With an argument, one of them ends the process.
#undef NDEBUG
#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

static sem_t has_started;

static pthread_t start(void *(*routine)(void *), void *argument) {
  pthread_t thread;
  assert(pthread_create(&thread, NULL, routine, argument) == 0);
  return thread;
}

static void *result_of(pthread_t thread) {
  void *result;
  assert(pthread_join(thread, &result) == 0);
  return result;
}

static void *returns(void *argument) { return argument; }
static void *exits(void *argument) { pthread_exit(argument); }
static void *nests(void *argument) { return result_of(start(returns, argument)); }
static void *joins(void *thread) { return result_of(*(pthread_t *)thread); }
static void *ends_process(void *unused) { exit(0); }

static void *stays(void *unused) {
  sem_post(&has_started);
  for (;;) pause();
  return NULL;
}

int main(int argc, char **argv) {
  sem_init(&has_started, 0, 0);
  errno = EDOM;
  for (int i = 0; i < 3; i++) assert(result_of(start(returns, argv)) == argv);
  assert(errno == EDOM);
  assert(result_of(start(exits, argv)) == argv && result_of(start(nests, argv)) == argv);

  pthread_t staying = start(stays, NULL), joining = start(joins, &staying);
  pthread_cancel(joining);
  assert(result_of(joining) == PTHREAD_CANCELED);
  assert(pthread_detach(start(stays, NULL)) == 0);
  sem_wait(&has_started);
  sem_wait(&has_started);
  if (argc > 1) result_of(start(ends_process, NULL));
  return 0;
}
