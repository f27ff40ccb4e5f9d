// The listener of vtune and the focused connectors: a domain for each kernel, a range in it for
// each call, and a pushed range for each region.
#pragma once

#include "base/map.h"
#include "connectors/annotator.h"

#include <pthread.h>

typedef struct {
  const ks_annotator *vendor;
  void (*collect)(bool is_on); // if set, collection is on only while some kernel runs

  pthread_mutex_t lock;
  ks_map by_name;
  size_t running_kernels; // on all threads, as the switch is the process's
} ks_domains;

// `domains` has its first two members set, and lasts as long as the process.
bool ks_domains_start(ks_domains *domains, ks_error *error);
