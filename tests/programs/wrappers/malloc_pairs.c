// malloc_pairs THREADS [LIVE]: prints the processor time of a malloc and a free, made ten calls
// deep while each thread holds LIVE blocks.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { PAIRS = 5000000, DEPTH = 10, MOST_THREADS = 64 };

static size_t live = 64;

static __attribute__((noinline)) void descend(void *volatile *blocks, int depth) {
  if (depth > 1) descend(blocks, depth - 1);
  for (size_t i = 0, at = 0; depth == 1 && i < PAIRS; i++, at = at + 1 < live ? at + 1 : 0) {
    free(blocks[at]);
    blocks[at] = malloc(16 + at % 8 * 16);
  }
  __asm__ volatile(""); // keeps the frame
}

static void *work(void *unused) {
  void **blocks = calloc(live, sizeof *blocks);
  if (!blocks) abort();
  descend(blocks, DEPTH);
  for (size_t i = 0; i < live; i++) free(blocks[i]);
  free(blocks);
  return NULL;
}

int main(int argc, char **argv) {
  long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
  if (argc > 2) live = strtoul(argv[2], NULL, 10);
  if (count < 1 || count > MOST_THREADS || !live) return 2;
  pthread_t threads[MOST_THREADS];
  clock_t start = clock();
  for (long i = 0; i < count; i++) pthread_create(&threads[i], NULL, work, NULL);
  for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
  printf("%.1f ns\n", (double)(clock() - start) / CLOCKS_PER_SEC * 1e9 / PAIRS / (double)count);
  return 0;
}
