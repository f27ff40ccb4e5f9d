// What is worth fixing in a run.
#pragma once
#include "analysis/code.h"
#include "analysis/names.h"

enum { KS_MOST_FINDINGS = 5 };

// Texts are printable.
typedef struct {
  const char *code; // for scripts, so it never changes
  const char *title, *evidence, *cure;
  double seconds; // at stake on the mean rank; or else
  double bytes;
  double share; // of the run's time, or of the memory's peak
  // The seconds that the cure would save. Left at zero, `seconds` is taken as an upper bound.
  double gain;
  bool is_upper_bound;
  bool is_fact; // of the build or the placement, and so reported even if no loss could be measured
  bool stands_out;      // of the time with a core, and so reported whatever its share of the run
  bool is_urgent;       // memory that grows or is near a limit, which goes before any loss of time
  const char *explains; // the codes of its symptoms, which it absorbs, with commas between; or NULL
  const char *explains_at_site; // the same, for symptoms in the function of `site` alone
  const char *ranks;            // at fault, as in "1,4-7"; or NULL
  ks_source_line site;          // to change; that of `node` if it is left out
  uint32_t node;                // where most of it is, or KS_NO_NODE
} ks_finding;

typedef KS_ARRAY(ks_finding) ks_findings;

// For the profile that has these names. A cause comes before its symptoms, then the largest gain,
// and none for a healthy run.
ks_findings ks_findings_of(ks_names *names);
// As in "a fix gains up to 1.2 s", or "" if that is unknown.
const char *ks_gain_text(const ks_finding *found);
