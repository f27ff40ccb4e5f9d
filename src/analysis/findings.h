// What is worth fixing in a run.
#pragma once
#include "analysis/names.h"

enum { KS_MOST_FINDINGS = 5 };

// Texts are printable.
typedef struct {
  const char *title, *evidence, *cure;
  double seconds; // at stake on the mean rank; or else
  double bytes;
  double share;  // of the run's time, or of the memory's peak
  uint32_t node; // where most of it is, or KS_NO_NODE
} ks_finding;

typedef KS_ARRAY(ks_finding) ks_findings;

// For the profile that has these names. The largest share first, and none for a healthy run.
ks_findings ks_findings_of(ks_names *names);
