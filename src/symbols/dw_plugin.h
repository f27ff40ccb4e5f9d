// Between the core and elfutils.
#pragma once
#include "base/plugin.h"
#include "symbols/symbols.h"

typedef struct {
  ks_plugin head;
  // Not thread-safe. Unknown parts are NULL, and the texts last until the next call.
  ks_place (*look_up)(uintptr_t address);
} ks_dw_plugin;
