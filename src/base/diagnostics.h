// One way to fail and one way to speak. A function that can fail returns false and fills a
// ks_error; its caller knows whether that is fatal (the launcher) or a warning (a running job).
#pragma once

#include "base/compiler.h"

typedef struct {
  char text[1024];
} ks_error;

KS_PRINTF(2) void ks_error_set(ks_error *error, const char *format, ...);
#define KS_FAIL(error, ...) (ks_error_set(error, __VA_ARGS__), false)

// Writes "kscope: ...\n" to standard error in one piece. Allocates nothing and keeps errno.
KS_PRINTF(1) void ks_say(const char *format, ...);
