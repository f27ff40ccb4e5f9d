// Between the kernel filter and the plug-in for PCRE2.
#pragma once

#include "base/plugin.h"

typedef struct {
  ks_plugin head;
  // A pattern that matches whole labels only, or NULL.
  void *(*compile)(const char *text, ks_error *error);
  bool (*matches)(const void *pattern, const char *label);
} ks_pattern_plugin;
