#include "tools/check/summary.h"

#include "base/intern.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"
#include "toolkit/output.h"
#include "tools/check/faults.h"

#include <string.h>
#include <unistd.h>

static bool is_fault(const ks_warning *warning) {
  return ks_warning_named(warning->code)->topic == KS_ABOUT_FAULT;
}

// How far the profile reaches, since nothing is known of the rest.
static const char *extent_of(const ks_profile *profile) {
  if (!profile->run.complete) return " before the run ended early";
  if (ks_profile_has_warning(profile, KS_WARN_MPI_FINALIZED_FIRST)) return " up to MPI_Finalize";
  return "";
}

static double faults_with_code(const ks_profile *profile, const char *code) {
  double count = 0;
  KS_EACH (warning, profile->warnings) count += warning->code == code ? warning->count : 0;
  return count;
}

void ks_check_sum_up(const ks_profile *profile, const ks_options *options) {
  ks_strings kinds = {0};
  ks_map seen = {0};
  double total = 0;
  KS_EACH (warning, profile->warnings) {
    if (!is_fault(warning)) continue;
    total += warning->count;
    if ((*ks_map_at(&seen, (ks_key){.first = warning->code}))++) continue;
    KS_APPEND(kinds, ks_format("%s %s", ks_count(faults_with_code(profile, warning->code)).text,
                               warning->code + strlen(KS_FAULT_PREFIX)));
  }
  bool is_listed_in_report = ks_list_has(options->tools, "profile") && !options->quiet &&
                             ks_same_name(options->format, "text");
  if (kinds.count && !is_listed_in_report)
    ks_print_layout(STDERR_FILENO, ks_report_notices, profile, options);
  if (kinds.count)
    ks_say("check found %s fault%s%s: %s", ks_count(total).text, ks_plural(total),
           extent_of(profile), ks_join(&kinds, ", "));
  else
    ks_say("check found no faults%s", extent_of(profile));
  ks_map_free(&seen);
  free(kinds.at);
}
