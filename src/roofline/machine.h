// What Linux says about the processors and the memory that this process may use.
#pragma once

#include "base/alloc.h"

enum { KS_MOST_CACHES = 4 };

typedef struct {
  const char *model;
  KS_ARRAY(int) cpus;
  // Bytes of each level of data cache, from L1 on, for one of those CPUs when all are busy.
  size_t cache_shares[KS_MOST_CACHES], cache_count;
  double spare_memory;
} ks_machine;

ks_machine ks_machine_here(void);
static inline void ks_machine_free(ks_machine *machine) { free(machine->cpus.at); }
