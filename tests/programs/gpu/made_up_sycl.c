// Stands in for libsycl, which imports the Unified Runtime's functions. The launch has eleven
// parameters, as in oneAPI 2025.3.
#include "made_up_gpu.h"

void made_up_start(void);
int urQueueCreate(void *context, void *device, const void *properties, void **queue);
int urEnqueueKernelLaunch(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
                          const size_t *global, const size_t *local, uint32_t nanoseconds,
                          const void *properties, uint32_t waits, const void *list, void **event);

static void *queue;

static void start(void) {
  made_up_start();
  if (urQueueCreate(NULL, NULL, NULL, &queue)) abort();
}

static void launch(unsigned unused, uint64_t nanoseconds) {
  const size_t global = 4096, local = 64;
  if (urEnqueueKernelLaunch(queue, &made_up, 1, NULL, &global, &local, (uint32_t)nanoseconds, NULL,
                            0, NULL, NULL))
    abort();
}

// The runtime's stand-in has been loaded by now, and this takes over its steps.
__attribute__((constructor)) static void take_over(void) {
  made_up.start = start;
  made_up.launch = launch;
}
