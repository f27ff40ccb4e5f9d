// The files of /proc that the tool `system` samples. Counters have APEX's names, without their
// units.
#pragma once

#include "base/compiler.h"

typedef struct {
  const char *name; // interned
  const char *unit;
  double value;
  bool is_running_total; // reported as a rate, in the same unit a second
} ks_proc_value;

typedef void ks_proc_visitor(ks_proc_value value);

typedef struct {
  const char *name, *path;
  bool is_of_node; // and not of this process
  void (*parse)(char *text, ks_proc_visitor *visit);
} ks_proc_source;

extern const ks_proc_source ks_proc_sources[]; // ends with {0}
