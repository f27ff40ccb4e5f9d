// A plug-in wraps one third-party library, so that the core needs none. It is the file
// lib/kscope/NAME.so, and exports one constant descriptor, kscope_plugin_NAME, that starts with
// this.
#pragma once

#include "base/diagnostics.h"

typedef struct {
  uint32_t abi, size;
} ks_plugin;

enum { KS_PLUGIN_ABI = 1 };
#define KS_PLUGIN_HEAD(type)                                                                       \
  { KS_PLUGIN_ABI, sizeof(type) }

const ks_plugin *ks_linked_plugin(const char *wanted); // or NULL
// The descriptor, or NULL. `size` is that of the type that the caller expects, or 0 for any.
const void *ks_plugin_open(const char *name, size_t size, ks_error *error);
const char *ks_plugin_path(const char *name);
