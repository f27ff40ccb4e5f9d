// Asks the tuner as Kokkos does, and prints what it was served. Usage: asks CASE LAUNCHES
#include "base/clock.h"
#include "base/kokkos.h"
#include "base/kokkos_tuning.h"
#include "steps.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CUDA = 2 << 24 | 1 };

static long launches;
static size_t next_id = 1;
static ks_tuning_variable score;

static ks_tuning_variable declare(const char *name, ks_tuning_info info, bool is_output) {
  static ks_tuning_info kept[32];
  size_t id = next_id++;
  (is_output ? kokkosp_declare_output_type : kokkosp_declare_input_type)(name, id, &info);
  kept[id % KS_COUNT(kept)] = info;
  return (ks_tuning_variable){.id = id, .info = &kept[id % KS_COUNT(kept)]};
}

static ks_tuning_variable integers(const char *name, int64_t last) {
  return declare(name,
                 (ks_tuning_info){KS_INTEGER, KS_INTERVAL, KS_RANGE,
                                  .range = {{0}, {last}, {1}, false, false}},
                 true);
}

static void begin(size_t context, int direction) {
  kokkosp_begin_context(context);
  kokkosp_declare_optimization_goal(context, (ks_tuning_goal){score.id, direction});
}

static void end(size_t context, double reached) {
  kokkosp_end_context(context, (ks_tuning_variable){score.id, {.real = reached}, score.info});
}

static int64_t ask(size_t context, ks_tuning_variable output) {
  kokkosp_request_values(context, 0, NULL, 1, &output);
  return output.value.integer;
}

static void spin(double seconds) {
  for (double until = ks_clock_seconds() + seconds; ks_clock_seconds() < until;) continue;
}

// Its optimum is at 13, 4. PAUSE slows it, and MAXIMIZE turns it over.
static void bowl(void) {
  ks_tuning_variable axes[] = {integers("x", 18), integers("y", getenv("TALLER") ? 19 : 18)};
  bool maximizes = getenv("MAXIMIZE");
  for (long i = 0; i < launches; i++) {
    ks_tuning_variable at[] = {axes[0], axes[1]};
    begin(1, maximizes);
    kokkosp_request_values(1, 0, NULL, 2, at);
    double x = (double)at[0].value.integer, y = (double)at[1].value.integer,
           height = 10 + pow(x - 13, 2) + pow(y - 4, 2);
    printf("%g,%g\n", x, y);
    end(1, maximizes ? 100 - height : height);
    if (getenv("PAUSE")) usleep(100000);
  }
}

// None of the defaults is legal, and the sets are gone after their declaration.
static void kinds(void) {
  char words[][KS_TUNING_TEXT] = {"red", "green", "blue"};
  int64_t sizes[] = {64, 8, 512};
  double weights[] = {0.5, -2};
  ks_tuning_variable axes[] = {
      declare("word", (ks_tuning_info){KS_TEXT, KS_CATEGORICAL, KS_SET, .set = {3, words}}, true),
      declare("size", (ks_tuning_info){KS_INTEGER, KS_ORDINAL, KS_SET, .set = {3, sizes}}, true),
      declare("weight", (ks_tuning_info){KS_REAL, KS_CATEGORICAL, KS_SET, .set = {2, weights}},
              true),
      declare("open",
              (ks_tuning_info){KS_REAL, KS_INTERVAL, KS_RANGE,
                               .range = {{.real = 0}, {.real = 1}, {.real = 0.25}, true, true}},
              true),
      declare("smooth",
              (ks_tuning_info){KS_REAL, KS_RATIO, KS_RANGE,
                               .range = {{.real = 1}, {.real = 2}, {0}, false, true}},
              true),
      declare("vast",
              (ks_tuning_info){KS_INTEGER, KS_RATIO, KS_RANGE,
                               .range = {{3}, {INT64_MAX}, {7}, false, false}},
              true),
      declare("free", (ks_tuning_info){.type = KS_INTEGER, .quantity = KS_UNBOUNDED}, true)};
  explicit_bzero(words, sizeof words);
  explicit_bzero(sizes, sizeof sizes);
  for (long i = 0; i < launches; i++) {
    ks_tuning_variable at[KS_COUNT(axes)];
    memcpy(at, axes, sizeof axes);
    at[6].value.integer = i;
    begin(1, KS_MINIMIZE);
    kokkosp_request_values(1, 0, NULL, KS_COUNT(at), at);
    printf("%s %ld %g %g %.17g %ld %ld\n", at[0].value.text, (long)at[1].value.integer,
           at[2].value.real, at[3].value.real, at[4].value.real, (long)at[5].value.integer,
           (long)at[6].value.integer - i);
    end(1, (strcmp(at[0].value.text, "blue") != 0) + (at[1].value.integer != 512) +
               at[2].value.real + fabs(at[3].value.real - 0.5) + fabs(at[4].value.real - 1.7) +
               fabs(log10((double)at[5].value.integer) - 6) / 10);
  }
}

// Small sizes want 1 and large ones 4. The inputs change places, and the name has no terminator.
static void bins(void) {
  static const int64_t sizes[] = {1030, 100000, 1500, 110000};
  ks_tuning_variable size =
      declare("n", (ks_tuning_info){KS_INTEGER, KS_RATIO, KS_UNBOUNDED, .set = {0}}, false);
  ks_tuning_variable name =
      declare("say \"hi\"\t", (ks_tuning_info){.type = KS_TEXT, .quantity = KS_UNBOUNDED}, false);
  ks_tuning_variable output = integers("x", 5);
  memset(name.value.text, 'k', sizeof name.value.text);
  for (long i = 0; i < launches; i++) {
    size.value.integer = sizes[i % 4];
    ks_tuning_variable served = output, inputs[] = {i % 3 ? size : name, i % 3 ? name : size};
    begin(1, KS_MINIMIZE);
    kokkosp_request_values(1, 2, inputs, 1, &served);
    printf("%ld\n", (long)served.value.integer);
    end(1, 1 + (double)labs(served.value.integer - (i % 2 ? 4 : 1)));
  }
}

// As under --kokkos-tune-internals: the kernel's context never ends, and the tuner's ends twice.
// 3 is the quickest to finish, but 5 throws at once and so does not end.
static void timed(void) {
  ks_tuning_variable output = integers("x", 5);
  for (size_t i = 0, counter = 0; i < (size_t)launches; i++) {
    uint64_t kernel;
    kokkosp_push_profile_region("step");
    kokkosp_begin_parallel_for("k", 1, &kernel);
    kokkosp_begin_context(counter + 1);
    kokkosp_begin_context(counter + 2);
    int64_t x = ask(counter + 2, output);
    printf("%ld\n", (long)x);
    if (x == 5) counter += 2;
    if (x != 5) {
      spin(x == 3 ? 50e-6 : 2e-3);
      kokkosp_end_parallel_for(kernel);
      kokkosp_end_context(counter + 2, (ks_tuning_variable){0});
      kokkosp_end_context(counter + 2, (ks_tuning_variable){0});
    }
    kokkosp_pop_profile_region();
  }
}

// The lowest scores are those of a kernel that threw and was caught, and of a goal that is no
// number.
static void caught(void) {
  ks_tuning_variable output = integers("x", 5);
  for (long i = 0; i < launches; i++) {
    uint64_t kernel;
    kokkosp_push_profile_region("step");
    begin(1, KS_MINIMIZE);
    int64_t x = ask(1, output);
    kokkosp_begin_parallel_for("k", 1, &kernel);
    if (x != 5) kokkosp_end_parallel_for(kernel);
    printf("%ld\n", (long)x);
    end(1, x == 4 ? -INFINITY : 10 - (double)x);
    kokkosp_pop_profile_region();
  }
}

// The inner search's bad tries would hide the outer one's optimum.
static void nested(void) {
  ks_tuning_variable outer = integers("outer", 3), inner = integers("inner", 9);
  for (long i = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    int64_t a = ask(1, outer);
    begin(2, KS_MINIMIZE);
    int64_t b = ask(2, inner);
    double cost = 10 + 100 * (double)labs(b - 6);
    end(2, cost);
    end(1, cost + (double)labs(a - 2));
    printf("%ld,%ld\n", (long)a, (long)b);
  }
}

// The default fails, and so does the best point from its third call on. Each is asked for twice.
static void flaky(void) {
  ks_tuning_variable output = integers("x", 5);
  for (long i = 0, calls_of_best = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    int64_t x = ask(1, output);
    printf("%ld %ld\n", (long)x, (long)ask(1, output));
    end(1, x == 0 || (x == 1 && ++calls_of_best > 2) ? NAN : pow(10, (double)x));
  }
}

static void fatal(void) {
  ks_tuning_variable output = integers("x", 5);
  for (long i = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    int64_t x = ask(1, output);
    if (x == 3) exit(3);
    end(1, 10 - (double)x);
  }
}

// All are alike but for noise.
static void flat(void) {
  ks_tuning_variable output = integers("x", 40);
  output.value.integer = 17;
  const char *seed = getenv("KSCOPE_SEED");
  unsigned state = seed ? (unsigned)strtol(seed, NULL, 10) : 0;
  for (long i = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    printf("%ld\n", (long)ask(1, output));
    end(1, 100 + (rand_r(&state) % 1000 + rand_r(&state) % 1000) / 100.0);
  }
}

static void *one_thread(void *output) {
  for (long i = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    end(1, 1 + (double)labs(ask(1, *(ks_tuning_variable *)output) - 23));
  }
  return NULL;
}

static void threads(void) {
  ks_tuning_variable output = integers("x", 30);
  pthread_t ids[4];
  for (size_t i = 0; i < KS_COUNT(ids); i++) pthread_create(&ids[i], NULL, one_thread, &output);
  for (size_t i = 0; i < KS_COUNT(ids); i++) pthread_join(ids[i], NULL);
}

static int64_t *guarded_set;
static sem_t is_held, may_go_on;

// NOLINTBEGIN(bugprone-signal-handler): the fault is synchronous, in a copy of memory
static void hold_the_reader(int number) {
  sem_post(&is_held);
  while (sem_wait(&may_go_on) != 0) continue;
  mprotect(guarded_set, sizeof *guarded_set, PROT_READ);
}
// NOLINTEND(bugprone-signal-handler)

static void *declare_guarded_set(void *unused) {
  declare("held", (ks_tuning_info){KS_INTEGER, KS_ORDINAL, KS_SET, .set = {1, guarded_set}}, true);
  return NULL;
}

static void search(const char *who, ks_tuning_variable output) {
  int64_t x = 0;
  for (long i = 0; i < launches; i++) {
    begin(1, KS_MINIMIZE);
    x = ask(1, output);
    end(1, 1 + (double)labs(x - 3));
  }
  printf("%s %ld\n", who, (long)x);
}

// The tuner copies a set under its lock. A page fault there holds the thread during the fork.
static void forked(void) {
  enum { SECONDS_FOR_A_DEADLOCK = 20 };
  ks_tuning_variable older = integers("older", 5);
  guarded_set = mmap(NULL, sizeof *guarded_set, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  sem_init(&is_held, 0, 0);
  sem_init(&may_go_on, 0, 0);
  signal(SIGSEGV, hold_the_reader);
  search("before", integers("first", 5)); // which starts the tuner
  pthread_t holder;
  pthread_create(&holder, NULL, declare_guarded_set, NULL);
  while (sem_wait(&is_held) != 0) continue;
  pid_t child = fork();
  if (child == 0) {
    alarm(SECONDS_FOR_A_DEADLOCK);
    search("child, older", older);
    search("child, newer", integers("newer", 5));
    kokkosp_finalize_library();
    _exit(0);
  }
  int status;
  if (waitpid(child, &status, 0) != child || status != 0) puts("the child failed or hung");
  sem_post(&may_go_on);
  pthread_join(holder, NULL);
  search("after", older);
}

static void tiles(void (*begin_kernel)(const char *, uint32_t, uint64_t *), uint32_t device) {
  uint64_t kernel;
  begin_kernel("my kernel", device, &kernel);
  ask(1, declare(getenv("TILE") ? getenv("TILE") : "my kernel_tile_size_0",
                 (ks_tuning_info){
                     KS_REAL, KS_INTERVAL, KS_RANGE,
                     .range = {{.real = 0}, {.real = 0.999}, {.real = 0.999 / 15}, true, true}},
                 true));
  puts("ran");
  kokkosp_end_parallel_for(kernel);
}

static void host_tiles(void) { tiles(kokkosp_begin_parallel_for, 1); }
static void gpu_tiles(void) { tiles(kokkosp_begin_parallel_for, CUDA); }
static void gpu_reduce_tiles(void) { tiles(kokkosp_begin_parallel_reduce, CUDA); }

int main(int argc, char **argv) {
  static const named_step cases[] = {
      {"bowl", bowl},           {"kinds", kinds},
      {"bins", bins},           {"timed", timed},
      {"caught", caught},       {"nested", nested},
      {"flaky", flaky},         {"fatal", fatal},
      {"flat", flat},           {"threads", threads},
      {"forked", forked},       {"host-tiles", host_tiles},
      {"gpu-tiles", gpu_tiles}, {"gpu-reduce-tiles", gpu_reduce_tiles}};
  if (argc != 3) return 2;
  launches = strtol(argv[2], NULL, 10);
  next_id += (size_t)getpid() % 7; // ids differ from run to run
  setvbuf(stdout, NULL, _IOLBF, 0);
  kokkosp_init_library(0, 20240906, 0, NULL);
  score = declare("score", (ks_tuning_info){KS_REAL, KS_RATIO, KS_UNBOUNDED, .set = {0}}, false);
  STEP_NAMED(cases, argv[1])();
  kokkosp_finalize_library();
  return 0;
}
