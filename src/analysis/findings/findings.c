#include "analysis/findings/finders.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/units.h"

enum { LONGEST_NAME = 70, LONGEST_LABEL = 60 };
// Below any of these, fixing a fault would not be noticed.
#define LEAST_SHARE 0.05
#define LEAST_SECONDS 0.01
#define LEAST_BYTES 1e6

static const struct {
  ks_finder *find;
  const char *code;
} finders[] = {
#define KS_FINDER(identifier, code) {ks_find_##identifier, code},
#include "analysis/findings/finders.def"
};

void ks_loss_add(ks_loss *loss, const ks_node *node, double seconds) {
  loss->seconds += seconds;
  loss->calls += node->is.calls;
  if (loss->worst && seconds <= loss->most) return;
  loss->worst = node;
  loss->most = seconds;
}

ks_finding ks_finding_about(const ks_profile *profile, const ks_loss *loss) {
  return (ks_finding){.seconds = ks_per_rank(profile, loss->seconds),
                      .share = KS_MIN(ks_ratio(loss->seconds, profile->run.elapsed_sum), 1),
                      .node = loss->worst ? ks_index_of(profile, loss->worst) : KS_NO_NODE};
}

ks_finding ks_finding_of_seconds(const ks_profile *profile, double seconds) {
  return ks_finding_about(profile, &(ks_loss){.seconds = seconds * profile->ranks.count});
}

static bool stands_out_of(double seconds, double whole) {
  const double least_share = 0.1, least_seconds = 0.04;
  return seconds >= least_seconds && seconds >= least_share * whole;
}

bool ks_stands_out(const ks_profile *profile, double seconds) {
  return stands_out_of(seconds, ks_per_rank(profile, profile->run.elapsed_sum));
}

bool ks_stands_out_with_a_core(const ks_profile *profile, double seconds) {
  double whole = profile->run.elapsed_sum;
  KS_EACH_ROW (rank, profile, ranks) whole -= rank->descheduled;
  return stands_out_of(seconds, ks_per_rank(profile, whole));
}

const char *ks_package_call(const ks_profile *profile, int64_t stack) {
  return ks_innermost_line(profile, stack).function == ks_line_of_stack(profile, stack).function
             ? NULL
             : ks_called_at_line(profile, stack);
}

double ks_most_launches(const ks_profile *profile) {
  double launches = 0;
  KS_EACH (node, profile->nodes)
    if (ks_is_kernel(node->kind)) launches = KS_MAX(launches, node->is.calls);
  return launches;
}

const char *ks_where(ks_names *names, uint32_t node) {
  return node == KS_NO_NODE
             ? ""
             : ks_format(" in %s", ks_text_elided(ks_path_of(names, node, " > "), LONGEST_NAME));
}

const char *ks_shown_label(const char *label) {
  return ks_text_elided(ks_printable(label), LONGEST_LABEL);
}

const char *ks_quoted(ks_names *names, const ks_node *node) {
  return ks_format("'%s'%s", ks_text_elided(ks_name_of(names, node), LONGEST_NAME),
                   ks_where(names, node->parent));
}

static bool matters(const ks_finding *found) {
  return found->title && (found->is_fact || found->stands_out ||
                          (found->share >= LEAST_SHARE &&
                           (found->seconds >= LEAST_SECONDS || found->bytes >= LEAST_BYTES)));
}

static bool explains(const ks_finding *cause, const ks_finding *symptom) {
  bool is_at_site = cause->explains_at_site && cause->site.function == symptom->site.function &&
                    ks_list_has(cause->explains_at_site, symptom->code);
  return cause != symptom &&
         (is_at_site || (cause->explains && ks_list_has(cause->explains, symptom->code)));
}

// A cause that loses far less than a symptom cannot be what is behind it.
static void absorb_symptoms(ks_findings *all) {
  KS_EACH (cause, *all)
    KS_EACH (symptom, *all)
      if (cause->title && explains(cause, symptom) && cause->seconds >= symptom->seconds / 3)
        symptom->title = NULL;
  size_t kept = 0;
  KS_EACH (found, *all)
    if (found->title) all->at[kept++] = *found;
  all->count = kept;
}

static int by_priority(const void *a, const void *b) {
  const ks_finding *left = a, *right = b;
  int order = ks_descending(left->is_urgent, right->is_urgent);
  if (!order) order = ks_descending(left->gain, right->gain);
  return order ? order : ks_descending(left->share, right->share);
}

ks_findings ks_findings_of(ks_names *names) {
  ks_findings found = {0};
  for (size_t i = 0; i < KS_COUNT(finders) && !names->profile->excerpt.of_ranks; i++) {
    ks_finding one = finders[i].find(names);
    if (!one.code) one.code = finders[i].code;
    one.is_upper_bound |= one.gain == 0;
    if (one.gain == 0) one.gain = one.seconds;
    if (!matters(&one)) continue;
    if (!one.site.function && one.bytes == 0) one.site = ks_call_site_of(names->profile, one.node);
    KS_APPEND(found, one);
  }
  absorb_symptoms(&found);
  KS_SORT(found, by_priority);
  found.count = KS_MIN(found.count, KS_MOST_FINDINGS);
  return found;
}

const char *ks_gain_text(const ks_finding *found) {
  const char *how_much = found->is_upper_bound ? "up to" : "about";
  if (found->bytes > 0)
    return ks_format("a fix saves %s %s", how_much, ks_bytes(found->bytes).text);
  if (found->gain == 0) return "";
  return ks_format("a fix gains %s %s", how_much, ks_seconds(found->gain).text);
}
