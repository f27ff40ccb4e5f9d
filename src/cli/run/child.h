// Running a program as if the launcher were not there.
#pragma once

#include "base/alloc.h"

typedef struct {
  bool started;
  int pid;
  int status; // as a shell reports it
  int signal; // that killed it, or 0
  double date, peak_rss;
} ks_child_end;

typedef struct {
  void *context;
  void (*each_second)(void *context);
  void (*before_termination)(void *context); // a signal that ends programs has arrived
} ks_child_watcher;

// Signals stay blocked afterwards, so that a second Ctrl-C does not cost the report.
ks_child_end ks_child_run(const ks_strings *command, const ks_child_watcher *watcher);
