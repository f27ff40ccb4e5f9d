// What libkscope_openacc.so may call: the profiling interface's events, without its types.
#pragma once
#include <stdbool.h>
#include <stddef.h>

// Any text but the title may be NULL, and a line that is not known is below 1.
typedef struct {
  const char *title;
  const char *joint, *subject; // a kernel or variable, and what stands between it and the title
  bool is_implicit;
  const char *function, *file;
  int line, end_line;
} ks_acc_event;

typedef struct {
  void (*begin)(const ks_acc_event *event);
  void (*end)(void);
  void (*count_bytes)(const ks_acc_event *event, size_t bytes);
  void (*count_launch)(size_t gangs, size_t workers, size_t vector_lanes);
} ks_acc_calls;
