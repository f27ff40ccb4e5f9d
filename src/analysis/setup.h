// How a run was set up and built, as named facts by which runs can be told apart.
#pragma once

#include "profile/profile.h"

typedef enum {
  KS_OF_PROGRAM,   // "program"
  KS_OF_RESOURCES, // "ranks", "threads" and "GPUs", which are numbers
  KS_OF_INPUT,     // "arguments"
  KS_OF_TAG,       // the tag's own key
  KS_OF_SETTING,   // a variable, an option of kscope as "--name", "timing", "kscope"
  KS_OF_BUILD,     // "build id", "back ends", "unoptimized kernels", and what Kokkos declares
  KS_OF_MACHINE,   // "processor", "GPU", "hosts", "MPI", "launcher"
} ks_setup_topic;

typedef struct {
  ks_setup_topic topic;
  const char *key, *value; // interned, and not yet printable
} ks_setup_fact;

typedef KS_ARRAY(ks_setup_fact) ks_setup;

// In the order of the topics. What a profile does not know is left out, and so is what differs
// between any two runs, such as the date or the job's id.
ks_setup ks_setup_of(const ks_profile *profile);
const char *ks_setup_value(const ks_setup *setup, ks_setup_topic topic, const char *key); // or NULL

const char *ks_backends_of(const ks_profile *profile); // "Cuda+OpenMP"
static inline double ks_threads_of(const ks_profile *profile) {
  return KS_MAX(KS_MAX(profile->run.threads, profile->run.workers), 1);
}
