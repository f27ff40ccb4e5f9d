// Calls the hooks in ways that the replayer cannot, and checks that the process is left as it was.
// Usage: hostile CASE
#include "base/kokkos.h"
#include "steps.h"

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define REQUIRE(condition)                                                                         \
  do {                                                                                             \
    if (!(condition)) exit(fprintf(stderr, "broken: %s\n", #condition) ? 1 : 2);                   \
  } while (0)

enum { THREADS = 4, ROUNDS = 5000 };

static const ks_space_handle host = {"Host"};

static void kernel(const char *label) {
  uint64_t id = 0;
  kokkosp_begin_parallel_for(label, 1, &id);
  kokkosp_end_parallel_for(id);
}

static void start(void) {
  kokkosp_init_library(0, 20240906, 0, NULL);
  kokkosp_request_tool_settings(1, &(ks_tool_settings){.requires_global_fencing = true});
}

static void *busy_thread(void *own_block) {
  for (int round = 0; round < ROUNDS; round++) {
    char label[32];
    snprintf(label, sizeof label, "kernel %d", round % 10);
    uint32_t section;
    kokkosp_create_profile_section("section", &section);
    kokkosp_start_profile_section(section);
    kokkosp_push_profile_region("region");
    kokkosp_allocate_data(host, "block", own_block, 100);
    kernel(label);
    kokkosp_begin_deep_copy(host, "to", NULL, host, "from", NULL, 8);
    kokkosp_end_deep_copy();
    kokkosp_deallocate_data(host, "block", own_block, 100);
    kokkosp_pop_profile_region();
    kokkosp_destroy_profile_section(section);
    kokkosp_profile_event("mark");
    kokkosp_declare_metadata("round", label);
  }
  return NULL;
}

static void threads(void) {
  pthread_t ids[THREADS];
  char blocks[THREADS];
  start();
  for (int i = 0; i < THREADS; i++)
    REQUIRE(pthread_create(&ids[i], NULL, busy_thread, &blocks[i]) == 0);
  for (int i = 0; i < THREADS; i++) pthread_join(ids[i], NULL);
  kokkosp_finalize_library();
}

static _Atomic int straggler_kernels;

static void *straggler(void *unused) {
  kokkosp_push_profile_region("never popped");
  while (straggler_kernels++ >= 0) kernel("endless");
  return NULL;
}

// Finalize while another thread is still sending events.
static void straggle(void) {
  pthread_t id;
  start();
  REQUIRE(pthread_create(&id, NULL, straggler, NULL) == 0);
  while (straggler_kernels < 1000) usleep(100);
  kokkosp_finalize_library();
  straggler_kernels = -1000;
  pthread_join(id, NULL);
}

static void *one_task(void *unused) {
  kernel("task");
  return NULL;
}

static void churn(void) {
  start();
  for (int i = 0; i < 1000; i++) {
    pthread_t id;
    REQUIRE(pthread_create(&id, NULL, one_task, NULL) == 0);
    pthread_join(id, NULL);
  }
  kokkosp_finalize_library();
}

static void manners(void) {
  static struct sigaction before[NSIG], after[NSIG];
  for (int signal = 1; signal < NSIG; signal++) sigaction(signal, NULL, &before[signal]);
  setlocale(LC_ALL, "");
  char separator = *localeconv()->decimal_point;
  srandom(7);
  long first_random = random();
  srandom(7);

  errno = EDOM;
  start();
  busy_thread(&errno);
  kokkosp_pop_profile_region();
  kokkosp_finalize_library();
  REQUIRE(errno == EDOM);
  REQUIRE(random() == first_random);
  REQUIRE(*localeconv()->decimal_point == separator);
  sigset_t blocked;
  sigprocmask(SIG_BLOCK, NULL, &blocked);
  for (int signal = 1; signal < NSIG; signal++) {
    sigaction(signal, NULL, &after[signal]);
    REQUIRE(before[signal].sa_handler == after[signal].sa_handler);
    REQUIRE(sigismember(&blocked, signal) != 1);
  }
  printf("decimal point %c\n", separator);
}

static void early_and_late(void) {
  kernel("before init");
  start();
  kernel("between");
  kokkosp_finalize_library();
  kernel("after finalize");
  busy_thread(&errno);
  kokkosp_finalize_library();
}

static void with_fork(void) {
  start();
  for (int i = 0; i < 5; i++) kernel("shared label");
  pid_t child = fork();
  if (child == 0) {
    for (int i = 0; i < 100; i++) kernel("shared label");
    busy_thread(&errno);
    kokkosp_finalize_library();
    exit(0);
  }
  int status;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
  kokkosp_finalize_library();
}

// Becomes a program that lists the descriptors and the signal state that it was left with.
static void with_exec(void) {
  start();
  kernel("before exec");
  execlp("sh", "sh", "-c", "ls /proc/self/fd; exec grep -E 'Sig(Blk|Ign)' /proc/self/status", NULL);
  exit(1);
}

static void garbage(void) {
  start();
  ks_space_handle unterminated;
  memset(&unterminated, 'x', sizeof unterminated);
  kernel(NULL);
  kokkosp_push_profile_region(NULL);
  kokkosp_allocate_data(unterminated, NULL, &unterminated, 10);
  kokkosp_begin_deep_copy(host, NULL, NULL, unterminated, NULL, NULL, 1);
  kokkosp_end_deep_copy();
  kokkosp_end_deep_copy();
  kokkosp_end_parallel_scan(0xdeadbeef);
  kokkosp_start_profile_section(123456789);
  kokkosp_destroy_profile_section(123456789);
  kokkosp_pop_profile_region();
  kokkosp_finalize_library();
}

// Every label is new, as with "step 17".
static void numbered_steps(void) {
  start();
  const char *steps = getenv("STEPS");
  for (long step = steps ? strtol(steps, NULL, 10) : 0; step > 0; step--) {
    char label[64];
    snprintf(label, sizeof label, "step %ld of a program that numbers its regions", step);
    kokkosp_push_profile_region(label);
    kokkosp_allocate_data(host, label, label, 8);
    kernel(label);
    kokkosp_deallocate_data(host, label, label, 8);
    kokkosp_pop_profile_region();
  }
  kokkosp_finalize_library();
}

static void *begin_task(void *id) {
  kokkosp_push_profile_region("task");
  kokkosp_begin_parallel_for("handed over", 1, id);
  return NULL;
}

static void *end_task(void *id) {
  kokkosp_end_parallel_for(*(uint64_t *)id);
  kokkosp_pop_profile_region();
  return NULL;
}

// Each task begins on a thread that has exited by the time another ends it.
static void migrate(void) {
  start();
  for (int step = 0; step < 2 * THREADS; step++) {
    static uint64_t id;
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, step % 2 ? end_task : begin_task, &id) == 0);
    pthread_join(thread, NULL);
    usleep(10000);
  }
  kokkosp_finalize_library();
}

// Closes every descriptor, as a daemon does, and opens a file under the lowest number.
static void close_all(void) {
  start();
  kernel("before");
  for (int descriptor = 3; descriptor < 64; descriptor++) close(descriptor);
  FILE *own = fopen("own.txt", "w");
  kernel("after");
  kokkosp_finalize_library();
  REQUIRE(own && fputs("mine", own) >= 0 && fclose(own) == 0);
}

static void *launch_until_cancelled(void *unused) {
  for (int i = 0; i < 100000; i++) kernel("k");
  pthread_testcancel();
  return NULL;
}

static void cancel(void) {
  pthread_t thread;
  start();
  kernel("first");
  REQUIRE(pthread_create(&thread, NULL, launch_until_cancelled, NULL) == 0);
  pthread_cancel(thread);
  pthread_join(thread, NULL);
  kokkosp_finalize_library();
}

static void leave_main(void) {
  start();
  kernel("k");
  pthread_exit(NULL);
}

int main(int argc, char **argv) {
  static const named_step cases[] = {
      {"threads", threads}, {"straggle", straggle},     {"churn", churn},
      {"manners", manners}, {"early", early_and_late},  {"fork", with_fork},
      {"garbage", garbage}, {"steps", numbered_steps},  {"migrate", migrate},
      {"cancel", cancel},   {"leave-main", leave_main}, {"close-all", close_all},
      {"exec", with_exec}};
  STEP_NAMED(cases, argc > 1 ? argv[1] : "")();
  return 0;
}
