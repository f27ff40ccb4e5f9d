// Running a program as if the launcher were not there.
#pragma once

#include "base/alloc.h"

typedef struct {
  bool started;
  bool was_told_to_end; // the launcher got a signal that ends programs
  int pid;
  int status; // as a shell reports it
  int signal; // that killed it, or 0
  double date, peak_rss;
} ks_child_end;

typedef struct {
  void *context;
  void (*each_second)(void *context);
  void (*at_termination)(void *context); // a signal that ends programs has been passed on
} ks_child_watcher;

// Signals stay blocked afterwards, so that a second Ctrl-C does not cost the report.
ks_child_end ks_child_run(const ks_strings *command, const ks_child_watcher *watcher);
