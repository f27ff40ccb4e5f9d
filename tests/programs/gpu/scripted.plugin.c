// Like AMD's runtime, this one takes a tool only before Kokkos has loaded kscope.
#include "scripted.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_WAITING = 1024 };

static void deliver_at_next_flush(ks_device_work work);

KS_EXPORT scripted_gpu scripted = {.deliver_at_next_flush = deliver_at_next_flush};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ks_device_work waiting[MOST_WAITING];
static size_t waiting_count;
static pthread_t starter;

static void deliver_at_next_flush(ks_device_work work) {
  pthread_mutex_lock(&lock);
  if (waiting_count == MOST_WAITING) abort();
  waiting[waiting_count++] = work;
  pthread_mutex_unlock(&lock);
}

static void start_before_kokkos(const char *own_path) { setenv(SCRIPTED_GPU_TOOL, own_path, true); }

static bool start(const ks_gpu_client *client, ks_error *error) {
  snprintf(error->text, sizeof error->text, "the script says so");
  starter = pthread_self();
  if (!scripted.refuses_to_start) scripted.client = client;
  return scripted.client;
}

static void flush(bool force) {
  static const ks_kernel_shape shape = {.blocks = 8, .threads_per_block = 128, .registers = 32};
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < waiting_count; i++)
    scripted.client->work(&waiting[i], waiting[i].kind == KS_GPU_KERNEL ? &shape : NULL);
  waiting_count = 0;
  scripted.flushes += pthread_equal(pthread_self(), starter) != 0;
  pthread_mutex_unlock(&lock);
}

static void stop(void) {}

static bool await_work(double seconds) { return scripted.is_known_idle; }

KS_EXPORT const ks_gpu_backend kscope_plugin_scripted = {
    KS_PLUGIN_HEAD(ks_gpu_backend), start_before_kokkos, start, flush, stop, await_work};
