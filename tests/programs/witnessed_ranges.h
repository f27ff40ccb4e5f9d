// The calls that NVTX and ROCTx have in common. A range's id is its label, which lasts.
#pragma once

#include "witness.h"

static inline void mark(const char *label) { witness("mark %s", label); }

static inline int push(const char *label) {
  witness("push %s", label);
  return 0;
}

static inline int pop(void) {
  witness("pop");
  return 0;
}

static inline uint64_t start(const char *label) {
  witness("start %s", label);
  return (uintptr_t)label;
}

static inline void stop(uint64_t range) { witness("stop %s", (const char *)range); }
