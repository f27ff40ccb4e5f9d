// Between the core and PAPI, which only translates names. kscope does the counting, so that every
// thread is covered and the program's own use of PAPI is left alone.
#pragma once
#include "base/plugin.h"
#include "tools/meters/column.h"

// As perf_event_open takes it.
typedef struct {
  uint32_t type;
  uint64_t config, config1, config2;
} ks_event_code;

typedef struct {
  size_t count;
  ks_event_code codes[KS_MOST_TERMS];
  char formula[256]; // in PAPI's postfix, as "N0|N1|2|*|+|"
} ks_event_recipe;

typedef enum { KS_EVENT_FOUND, KS_EVENT_NOT_ON_THIS_CPU, KS_EVENT_UNKNOWN } ks_event_search;

typedef struct {
  ks_plugin head;
  // A PAPI preset, or a native event as libpfm names it.
  ks_event_search (*look_up)(const char *name, ks_event_recipe *recipe);
  void (*finish)(void);
} ks_events_plugin;
