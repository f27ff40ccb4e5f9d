#include "catalog/kinds.h"

#include <string.h>

const ks_kind_info ks_kinds[KS_KIND_COUNT] = {
#define KS_KIND(id, name, traits, part, if_unclosed)                                               \
  {name, traits, KS_PART_##part, KS_WARN_##if_unclosed},
#include "catalog/kinds.def"
};

ks_kind ks_kind_named(const char *name) {
  for (ks_kind kind = 0; kind < KS_KIND_COUNT; kind++)
    if (strcmp(name, ks_kind_name(kind)) == 0) return kind;
  return KS_OTHER;
}

// A kernel that does a copy's work is part of the copy, but a fence there waits for earlier work.
ks_part ks_part_within(ks_part outer, ks_kind kind) {
  ks_part own = ks_kinds[kind].part;
  bool stands_out = own == KS_PART_MPI || (own == KS_PART_FENCES && outer == KS_PART_COPIES);
  return outer == KS_PART_HOST || stands_out ? own : outer;
}

bool ks_is_scalar_label(const char *label) {
  return strcmp(label, "Scalar") == 0 || strcmp(label, "(none)") == 0;
}

const char *ks_backend_name(ks_backend backend) {
  static const char *const names[KS_BACKEND_COUNT] = {"Serial",       "OpenMP", "Cuda",    "HIP",
                                                      "OpenMPTarget", "HPX",    "Threads", "SYCL",
                                                      "OpenACC",      "Unknown"};
  return names[backend];
}

const char *ks_timing_name(ks_timing timing) {
  static const char *const names[KS_TIMING_COUNT] = {"auto", "host", "device", "fence", "launch"};
  return names[timing];
}

const char *ks_merge_rule_name(ks_merge_rule rule) {
  static const char *const names[KS_MERGE_RULE_COUNT] = {"sum", "min", "max"};
  return names[rule];
}

double ks_merged(ks_merge_rule rule, double a, double b) {
  if (rule == KS_MERGE_MIN) return KS_MIN(a, b);
  return rule == KS_MERGE_MAX ? KS_MAX(a, b) : a + b;
}
