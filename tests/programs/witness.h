// How the observers of the connectors report: one line for each call, in calls.txt.
#pragma once

#include "base/compiler.h"

#include <stdarg.h>
#include <stdio.h>

static inline KS_PRINTF(1) void witness(const char *format, ...) {
  FILE *file = fopen("calls.txt", "a");
  if (!file) return;
  va_list arguments;
  va_start(arguments, format);
  vfprintf(file, format, arguments);
  va_end(arguments);
  fputc('\n', file);
  fclose(file);
}
