// Plain C that uses the heap in the ways that its arguments name.
#undef NDEBUG
#include "../steps.h"

#include <assert.h>
#include <errno.h>
#include <locale.h>
#include <malloc.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void keep_until_unloaded(void *block);

enum { THREADS = 4, BLOCKS = 20000 };

static void *volatile sink;
static volatile size_t too_much = SIZE_MAX / 2;

// 11 blocks of 9951 bytes in all.
static void family(void) {
  errno = EDOM;
  void *blocks[] = {malloc(1),    calloc(2, 5),  aligned_alloc(64, 128), memalign(256, 512),
                    valloc(1000), pvalloc(4096), realloc(NULL, 4),       NULL};
  assert(posix_memalign(&blocks[7], 4096, 2000) == 0 && (uintptr_t)blocks[7] % 4096 == 0);
  assert((uintptr_t)blocks[2] % 64 == 0 && (uintptr_t)blocks[3] % 256 == 0);
  blocks[0] = realloc(blocks[0], 100);
  blocks[1] = reallocarray(blocks[1], 20, 100);
  sink = realloc(malloc(100), 0); // NOLINT(clang-analyzer-*): frees it
  assert(errno == EDOM);
  assert(!realloc(blocks[0], too_much) && !malloc(too_much) && !calloc(too_much, 4)); // NOLINT
  errno = 0;
  assert(!reallocarray(blocks[1], too_much, 4) && errno == ENOMEM);
  assert(posix_memalign(&blocks[7], 3, 8) == EINVAL);
  for (size_t i = 0; i < sizeof blocks / sizeof *blocks; i++) free(blocks[i]);
  free(NULL);
}

static void allocate(size_t size) { sink = malloc(size); }
static void from_left(void) { allocate(1000); }
static void from_right(void) { allocate(10); }

// The two callers reach malloc from one instruction with one stack pointer.
static void leak(void) {
  for (int i = 0; i < 3; i++) {
    from_left();
    from_right();
  }
  sink = strdup("twelve bytes");
}

static void lasting(void) {
  setlocale(LC_ALL, "C.UTF-8");
  setenv("A_NEW_VARIABLE", "1", 1);
  puts("buffered");
  keep_until_unloaded(malloc(77));
}

static void *replace_blocks(void *blocks) {
  for (void **block = blocks; block < (void **)blocks + BLOCKS; block++) {
    free(*block);
    *block = malloc(24);
  }
  allocate(500);
  return NULL;
}

static void crowd(void) {
  static void *blocks[THREADS][BLOCKS];
  pthread_t threads[THREADS];
  for (int i = 0; i < THREADS * BLOCKS; i++) blocks[i / BLOCKS][i % BLOCKS] = malloc(24);
  for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, replace_blocks, blocks[i]);
  for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < THREADS * BLOCKS; i++) free(blocks[i / BLOCKS][i % BLOCKS]);
}

static void *churn(void *unused) {
  for (;;) free(sink = malloc(0)); // NOLINT(clang-analyzer-*)
  return NULL;
}

// The other thread is often inside the tracker at the fork, and still is at exit.
static void children(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, churn, NULL);
  for (int i = 0; i < 10; i++) {
    int status;
    if (fork() == 0) {
      leak();
      exit(0);
    }
    assert(wait(&status) > 0 && status == 0);
  }
}

static void helpers(void) { assert(system("ls / | sort > /dev/null; bash -c true") == 0); }
static void move_away(void) { assert(chdir("/") == 0); }

int main(int argc, char **argv) {
  static const named_step steps[] = {
      {"family", family},     {"leak", leak},       {"lasting", lasting}, {"crowd", crowd},
      {"children", children}, {"helpers", helpers}, {"chdir", move_away}};
  for (int i = 1; i < argc; i++) STEP_NAMED(steps, argv[i])();
  return 0;
}
