// Telling a fact that only names a run, such as an output file, from one that changes what it does.
#include "analysis/study/stages.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>

#define SAME_WORK 0.05

#define COUNTERS "rep,repeat,repetition,replica,trial,attempt,run,run-id,job,job-id,jobid,seed"
#define OUTPUTS                                                                                    \
  "o,out,output,outfile,output-file,outdir,out-dir,output-dir,log,logfile,log-file,screen"

// A scheduler sets these as it places a job.
static bool is_incidental(const ks_factor *factor) {
  return ks_factor_is(factor, KS_OF_MACHINE, "hosts,launcher") ||
         ks_factor_is(factor, KS_OF_BUILD, "unoptimized kernels") ||
         ks_factor_is(factor, KS_OF_SETTING, "kscope,ZE_AFFINITY_MASK") ||
         (factor->topic == KS_OF_SETTING && ks_ends_with(factor->key, "_VISIBLE_DEVICES"));
}

static const char *without_digits(const char *text) {
  ks_buffer kept = {0};
  for (; *text; text++)
    if (!isdigit((unsigned char)*text)) ks_put_bytes(&kept, text, 1);
  return ks_buffer_intern(&kept);
}

static bool looks_like_files(const ks_study *study, const ks_factor *factor) {
  const char *pattern = NULL;
  bool are_numbered = true;
  for (size_t run = 0; run < study->runs.count; run++) {
    if (!factor->values[run]) continue;
    const char *letters = without_digits(factor->values[run]);
    if (!strpbrk(letters, "./") || !letters[strspn(letters, "./-+eE ,")]) return false;
    are_numbered &= !pattern || pattern == letters;
    pattern = letters;
  }
  return are_numbered || factor->count == study->runs.count;
}

static bool may_be_a_name(const ks_study *study, const ks_factor *factor, bool do_resources_vary) {
  bool is_unique = factor->count == study->runs.count;
  if (factor->role == KS_IS_IGNORED || factor->topic <= KS_OF_RESOURCES) return false;
  if (factor->topic != KS_OF_INPUT && factor->topic != KS_OF_TAG)
    return is_unique && factor->count > 3 && !ks_factor_is(factor, KS_OF_BUILD, "build id");
  return looks_like_files(study, factor) ||
         (is_unique && do_resources_vary && !ks_is_numeric(study, factor));
}

static bool are_close(double a, double b) { return fabs(a - b) <= SAME_WORK * fmax(a, b); }

// False too for runs that neither launch nor allocate, whose work is unknown.
static bool groups_do_the_same_work(const ks_study *study, const ks_grouping *groups) {
  const ks_digest **firsts = ks_zeroed(groups->count, sizeof *firsts);
  bool is_same = true;
  KS_EACH (run, study->runs) {
    const ks_digest **first = &firsts[groups->of[run - study->runs.at]];
    if (!*first) *first = run;
    is_same &= run->launches + run->allocated > 0 && are_close(run->launches, (*first)->launches) &&
               are_close(run->allocated, (*first)->allocated);
  }
  free(firsts);
  return is_same;
}

// A factor only names a file if runs that differ in it, and are otherwise set up alike, did the
// same work. Those with a value for each run are tried last, since they would leave no two runs
// alike.
static void ignore_by_work(ks_study *study, const ks_factor *spared) {
  bool do_resources_vary = false;
  KS_EACH (factor, study->factors) do_resources_vary |= factor->topic == KS_OF_RESOURCES;
  ks_grouping groups = ks_one_group(study->runs.count);
  KS_ARRAY(ks_factor *) doubtful = {0};
  KS_EACH (factor, study->factors)
    if (factor != spared && may_be_a_name(study, factor, do_resources_vary))
      KS_APPEND(doubtful, factor);
    else if (factor->role != KS_IS_IGNORED)
      ks_split_groups(&groups, factor->values);
  for (int is_unique = 0; is_unique <= 1; is_unique++)
    KS_EACH (factor, doubtful) {
      if (((*factor)->count == study->runs.count) != is_unique) continue;
      if (!ks_groups_determine(&groups, (*factor)->values) &&
          groups_do_the_same_work(study, &groups))
        (*factor)->role = KS_IS_IGNORED;
      else
        ks_split_groups(&groups, (*factor)->values);
    }
  free(doubtful.at);
  free(groups.of);
}

void ks_ignore_names(ks_study *study, const ks_factor *spared) {
  KS_EACH (factor, study->factors) {
    bool is_output =
        (ks_factor_is(factor, KS_OF_INPUT, OUTPUTS) || ks_factor_is(factor, KS_OF_TAG, OUTPUTS)) &&
        !ks_is_numeric(study, factor);
    // As an argument, "repeat" more likely says how much work to do.
    bool is_counter = ks_factor_is(factor, KS_OF_TAG, COUNTERS) ||
                      ks_factor_is(factor, KS_OF_INPUT, "seed,var seed,run-id,job-id");
    if (factor != spared && (is_incidental(factor) || is_output || is_counter))
      factor->role = KS_IS_IGNORED;
  }
  ignore_by_work(study, spared);
}
