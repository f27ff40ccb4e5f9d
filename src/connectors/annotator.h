// ITT, NVTX and ROCTx behind one face. Each fills in the calls that its connectors use.
#pragma once

#include "base/plugin.h"

typedef struct {
  ks_plugin head;
  void (*mark)(const char *label);
  void (*name_thread)(const char *name);
  // Ranges that nest on one thread.
  void (*push)(const char *label);
  void (*pop)(void);
  // Ranges that may overlap, and may stop on another thread.
  uint64_t (*start)(const char *label);
  void (*stop)(uint64_t range);
  // NULL if no collector is attached.
  void *(*create_domain)(const char *name);
  uint64_t (*start_in)(void *domain, const char *label);
  void (*stop_in)(void *domain, uint64_t range);
  // These act on the whole process.
  void (*collect)(bool is_on);
  void (*detach)(void);
} ks_annotator;
