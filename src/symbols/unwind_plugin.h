// Between the core and libunwind, which says how to get from one instruction to its caller. Walking
// a stack with libunwind itself would take the loader's lock, which can deadlock in a signal
// handler, and could not start from a thread that sleeps.
#pragma once

#include "base/plugin.h"
#include "symbols/modules.h"

enum { KS_STACK_POINTER, KS_FRAME_POINTER, KS_LINK_REGISTER, KS_FIRST_LOAD, KS_MOST_LOADS = 4 };

// One of those registers, or the result of an earlier load, plus an offset.
typedef struct {
  int32_t offset : 28;
  uint32_t base : 4;
} ks_unwind_value;

typedef struct {
  uint16_t has_caller, load_count;
  ks_unwind_value loads[KS_MOST_LOADS];             // the addresses to read
  ks_unwind_value pc, stack_pointer, frame_pointer; // the caller's
} ks_unwind_rule;

typedef struct {
  ks_plugin head;
  bool (*open)(void);
  // Safe in a signal handler.
  ks_unwind_rule (*rule_at)(const ks_module *module, uintptr_t pc);
} ks_unwind_plugin;
