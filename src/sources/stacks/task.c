#include "sources/stacks/task.h"

#include "base/clock.h"
#include "base/file.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { LONGEST = 4096 };

// Not interned, since these texts change all the time.
static const char *read_of(pid_t task, const char *name, char text[LONGEST]) {
  snprintf(text, LONGEST, "/proc/self/task/%d/%s", task, name);
  int file = open(text, O_RDONLY | O_CLOEXEC);
  ssize_t size = file < 0 ? 0 : read(file, text, LONGEST - 1);
  if (file >= 0) close(file);
  text[KS_MAX(size, 0)] = '\0';
  return text;
}

// The C library makes this id only for a pthread_t.
clockid_t ks_task_clock(pid_t task) {
  enum { OF_THREAD = 4, SCHEDULED_TIME = 2 };
  return (clockid_t)(~(unsigned)task << 3 | OF_THREAD | SCHEDULED_TIME);
}

static uint64_t field_of(const char *text, int place) {
  for (; text && place > 0; place--) text = strchr(text + 1, ' ');
  return text ? strtoull(text, NULL, 0) : 0;
}

double ks_task_run_delay(pid_t task) {
  char text[LONGEST];
  return *read_of(task, "schedstat", text) ? (double)field_of(text, 1) * 1e-9 : 0;
}

static uint64_t number_after(const char *text, const char *key, int base) {
  const char *found = strstr(text, key);
  return found ? strtoull(found + strlen(key), NULL, base) : 0;
}

ks_task_status ks_task_status_of(pid_t task) {
  char text[LONGEST];
  read_of(task, "status", text);
  return (ks_task_status){*text && !strstr(text, "\nState:\tZ"), strstr(text, "\nState:\tR"),
                          number_after(text, "\nSigBlk:", 16),
                          number_after(text, "\nvoluntary_ctxt_switches:", 10)};
}

// "running", or the call with its six arguments, the stack pointer and the program counter.
bool ks_task_sleeps_at(pid_t task, ks_registers *registers, long *call) {
  char text[LONGEST], *end;
  *call = strtol(read_of(task, "syscall", text), &end, 10);
  int place = *call < 0 ? 1 : 7;
  if (end > text)
    *registers =
        (ks_registers){.stack_pointer = field_of(text, place), .pc = field_of(text, place + 1)};
  return end > text;
}

// The C library keeps a thread's list of robust mutexes at the top of its stack, and a guard page
// below the stack.
ks_extent ks_task_stack(pid_t task) {
  uintptr_t top = 0, guard_end = 0;
  size_t size;
  ks_buffer maps = {0};
  ks_error leaves_it_empty;
  if (syscall(SYS_get_robust_list, task, &top, &size) == 0)
    ks_file_read("/proc/self/maps", SIZE_MAX, &maps, &leaves_it_empty);
  ks_extent stack = {0};
  for (char *line = maps.bytes; line && *line;
       line = strchrnul(line, '\n'), line += *line != '\0') {
    uintptr_t start = strtoull(line, &line, 16), end = strtoull(line + 1, &line, 16);
    if (start <= top && top < end && start == guard_end) stack = (ks_extent){start, top};
    if (strncmp(line, " ---", 4) == 0) guard_end = end;
  }
  ks_buffer_free(&maps);
  return stack;
}

ks_extent ks_own_stack(void) {
  pthread_attr_t attributes;
  void *start = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return (ks_extent){0};
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return (ks_extent){(uintptr_t)start, (uintptr_t)start + size};
}

double ks_process_age(void) {
  enum { FIELDS_BEFORE_START = 20 };
  char text[LONGEST];
  const char *name_end = strrchr(read_of(getpid(), "stat", text), ')');
  double start = (double)field_of(name_end, FIELDS_BEFORE_START) / (double)sysconf(_SC_CLK_TCK);
  return start > 0 ? (double)ks_clock_read(CLOCK_BOOTTIME) * 1e-9 - start : 0;
}

double ks_resident_bytes(void) {
  char text[LONGEST];
  return *read_of(getpid(), "statm", text) ? (double)field_of(text, 1) * getpagesize() : 0;
}
