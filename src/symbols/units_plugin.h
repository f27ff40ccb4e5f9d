// Between the core and elfutils, for the compilation units of a file.
#pragma once
#include "base/plugin.h"

// What is unknown is NULL. The texts last until the file is closed.
typedef struct {
  const char *source, *producer;
} ks_unit;

typedef struct {
  ks_plugin head;
  void *(*open)(const char *path); // NULL without debug information
  ks_unit (*unit_at)(void *file, uint64_t address);
  void (*close)(void *file);
} ks_units_plugin;
