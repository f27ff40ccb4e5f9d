#include "base/kinds.h"

#include <string.h>

const char *ks_kind_name(ks_kind kind) {
  static const char *const names[KS_KIND_COUNT] = {
      "other",    "region",  "for",     "reduce", "scan",   "single", "fence",
      "copy",     "section", "mark",    "sync",   "modify", "api",    "gpu-kernel",
      "gpu-copy", "openmp",  "openacc", "raja",   "thread"};
  return names[kind];
}

ks_kind ks_kind_named(const char *name) {
  for (ks_kind kind = 0; kind < KS_KIND_COUNT; kind++)
    if (strcmp(name, ks_kind_name(kind)) == 0) return kind;
  return KS_OTHER;
}

const char *ks_unclosed_code(ks_kind kind) {
  switch (kind) {
    case KS_REGION: return "unclosed-region";
    case KS_COPY: return "unclosed-copy";
    case KS_FENCE: return "unclosed-fence";
    case KS_SECTION: return "unclosed-section";
    default: return "unclosed-kernel";
  }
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
