// Between the papi connector and PAPI's high-level interface.
#pragma once

#include "base/plugin.h"

// The calls return zero, or a code for `explain`.
typedef struct {
  ks_plugin head;
  int (*begin)(const char *region);
  int (*read)(const char *region);
  int (*end)(const char *region);
  char *(*explain)(int code);
} ks_papi_plugin;
