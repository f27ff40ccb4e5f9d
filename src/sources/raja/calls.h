// What libkscope_raja.so may call.
#pragma once
#include <stdbool.h>

typedef struct {
  void (*begin_capture)(bool on_host);
  void (*begin_kernel)(bool on_host, const char *name); // which may be empty
  void (*end)(void);
} ks_raja_calls;
