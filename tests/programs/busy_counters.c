// Preloaded, it makes Linux seem to be starting a thread at each reading of a group of counters,
// which is then refused many times before it succeeds. No test can choose the real moment.
#include "witness.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum { REFUSALS = 50, MOST_ARGUMENTS = 6 };

static bool is_counter(long descriptor) {
  uint64_t id;
  return ioctl((int)descriptor, PERF_EVENT_IOC_ID, &id) == 0;
}

__attribute__((visibility("default"))) long syscall(long number, ...) {
  static _Thread_local int refused;
  static _Thread_local bool has_told;
  long given[MOST_ARGUMENTS];
  va_list arguments;
  va_start(arguments, number);
  for (int i = 0; i < MOST_ARGUMENTS; i++) given[i] = va_arg(arguments, long);
  va_end(arguments);
  if (number == SYS_read && is_counter(given[0])) {
    if (refused++ < REFUSALS || getenv("ALWAYS_BUSY")) {
      if (!has_told) witness("refused"); // once, since its own page faults are counted
      has_told = true;
      errno = ECHILD;
      return -1;
    }
    refused = 0;
  }
  long (*real)(long, ...);
  *(void **)&real = dlsym(RTLD_NEXT, "syscall");
  return real(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
