// Which study a set of runs is: its kind, its axis, and what each other factor does to it.
#include "analysis/study/stages.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"

#include <math.h>

#define COMMITS "commit,git-commit,git-sha,git-hash,git,sha,hash,revision,rev,version"
#define DATES "date,day,night,timestamp"

// With more than these for each setup, runs are taken for a history even if the ranks vary.
enum { MOST_VERSIONS_TO_SCALE = 3, MOST_DAYS_TO_SCALE = 4, SECONDS_IN_A_DAY = 86400 };

static bool is_active(const ks_factor *factor) { return factor->role != KS_IS_IGNORED; }

static ks_factor *active_factor(const ks_study *study, ks_setup_topic topic, const char *keys) {
  KS_EACH (factor, study->factors)
    if (is_active(factor) && factor->topic == topic && (!keys || ks_factor_is(factor, topic, keys)))
      return factor;
  return NULL;
}

static bool is_version(const ks_factor *factor) {
  return ks_factor_is(factor, KS_OF_TAG, COMMITS "," DATES) ||
         ks_factor_is(factor, KS_OF_BUILD, "build id");
}

static ks_factor *version_of(const ks_study *study) {
  ks_factor *version = active_factor(study, KS_OF_TAG, COMMITS);
  if (!version) version = active_factor(study, KS_OF_TAG, DATES);
  return version ? version : active_factor(study, KS_OF_BUILD, "build id");
}

static bool programs_agree(const ks_study *study, const ks_factor *axis, ks_error *error) {
  enum { MOST_NAMED = 4 };
  const ks_factor *program = active_factor(study, KS_OF_PROGRAM, NULL);
  if (!program || program == axis) return true;
  ks_strings named = {0};
  ks_map counts = {0};
  for (size_t run = 0; run < study->runs.count; run++)
    ++*ks_map_at(&counts, (ks_key){.first = program->values[run]});
  for (size_t run = 0; run < study->runs.count && named.count < MOST_NAMED; run++) {
    size_t *count = ks_map_at(&counts, (ks_key){.first = program->values[run]});
    if (*count && program->values[run])
      KS_APPEND(named, ks_format("%s in %s%s", ks_shown_value(program, run),
                                 ks_path_shown(study->runs.at[run].path),
                                 *count > 1 ? ks_format(" and %zu more", *count - 1) : ""));
    *count = 0;
  }
  ks_error_set(error,
               "these are profiles of %zu different programs: %s%s. Study one at a time, compare "
               "them with --by program, or take them for one with --ignore program",
               program->count, ks_join(&named, "; "), program->count > MOST_NAMED ? "; ..." : "");
  ks_map_free(&counts);
  free(named.at);
  return false;
}

static bool ignore_listed(ks_study *study, const char *list, ks_error *error) {
  ks_strings names = ks_split(list, ",");
  bool good = true;
  for (size_t i = 0; good && i < names.count; i++) {
    ks_factor *factor = ks_factor_named(study, names.at[i], error);
    good = factor || KS_FAIL(error, "--ignore: %s", error->text);
    if (factor) factor->role = KS_IS_IGNORED;
  }
  free(names.at);
  return good;
}

// How many of these values there are for each setup, on average.
static double values_per_setup(const ks_study *study, const char *const *values,
                               bool by_resources) {
  ks_grouping setups = ks_one_group(study->runs.count);
  KS_EACH (factor, study->factors)
    if (is_active(factor) && !is_version(factor) &&
        (!by_resources || factor->topic == KS_OF_RESOURCES))
      ks_split_groups(&setups, factor->values);
  double mean = (double)ks_count_if_split(&setups, values) / (double)setups.count;
  free(setups.of);
  return mean;
}

static bool spans_many_days(const ks_study *study) {
  const char **days = ks_zeroed(study->runs.count, sizeof *days);
  KS_EACH (run, study->runs)
    days[run - study->runs.at] = ks_format("%.0f", floor(run->date / SECONDS_IN_A_DAY));
  bool are_many = values_per_setup(study, days, false) > MOST_DAYS_TO_SCALE;
  free(days);
  return are_many;
}

// A sweep's axis: the resource, argument or tag with the most values, or else the first factor.
static ks_factor *parameter_of(const ks_study *study) {
  ks_factor *best = NULL;
  KS_EACH (factor, study->factors)
    if (is_active(factor) && !is_version(factor) &&
        (!best || (factor->count > best->count && factor->topic <= KS_OF_TAG)))
      best = factor;
  return best;
}

static void scale_all_resources(ks_study *study) {
  KS_EACH (factor, study->factors)
    if (is_active(factor) && factor->topic == KS_OF_RESOURCES) factor->role = KS_IS_AXIS;
}

// Returns the axis. That of a history over dates is NULL, and so are all resources together.
static ks_factor *guess_kind(ks_study *study) {
  ks_factor *version = version_of(study), *parameter = parameter_of(study);
  // Builds that the setup tells apart, as opt=O2 and opt=O3 do, are variants and not a history.
  if (version && version->topic == KS_OF_BUILD &&
      values_per_setup(study, version->values, false) == 1)
    version = NULL;
  bool has_many_days = spans_many_days(study),
       has_many_versions =
           version && values_per_setup(study, version->values, true) > MOST_VERSIONS_TO_SCALE;
  if (active_factor(study, KS_OF_RESOURCES, NULL) && !has_many_days && !has_many_versions) {
    study->kind = KS_STRONG_SCALING;
    return NULL;
  }
  study->kind = parameter && !version && !has_many_days ? KS_SWEEP : KS_HISTORY;
  return study->kind == KS_SWEEP ? parameter : version;
}

static bool can_scale(const ks_study *study, const ks_factor *axis, ks_error *error) {
  if (axis)
    return axis->topic == KS_OF_RESOURCES || ks_is_numeric(study, axis) ||
           KS_FAIL(error, "--scaling needs a number to scale by, and %s is %s", axis->name,
                   ks_values_text(study, axis));
  const ks_factor *other = version_of(study) ? version_of(study) : parameter_of(study);
  return active_factor(study, KS_OF_RESOURCES, NULL) ||
         KS_FAIL(error,
                 "--scaling needs runs with different numbers of ranks, threads or GPUs; these "
                 "differ in %s",
                 other ? other->name : "their date alone");
}

static bool choose_axis(ks_study *study, const ks_study_request *request, ks_factor *axis,
                        ks_error *error) {
  if (request->is_scaling) {
    if (*request->by && !axis) return KS_FAIL(error, "--by date gives a history, not --scaling");
    if (!can_scale(study, axis, error)) return false;
    study->kind = request->is_weak ? KS_WEAK_SCALING : KS_STRONG_SCALING;
  } else if (!*request->by) {
    axis = guess_kind(study);
  } else if (!axis || is_version(axis)) {
    study->kind = KS_HISTORY;
  } else {
    study->kind = axis->topic == KS_OF_RESOURCES ? KS_STRONG_SCALING : KS_SWEEP;
  }
  if (axis)
    axis->role = KS_IS_AXIS;
  else if (ks_is_scaling(study))
    scale_all_resources(study);
  ks_strings names = {0};
  KS_EACH (factor, study->factors)
    if (factor->role == KS_IS_AXIS) KS_APPEND(names, factor->name);
  study->axis = names.count ? ks_join(&names, " and ") : "date";
  free(names.at);
  return true;
}

// Whether, in each series, a value that has been left never comes back.
static bool comes_in_eras(const ks_grouping *series, const char *const *values) {
  const char **latest = ks_zeroed(series->count, sizeof *latest);
  ks_map seen = {0};
  bool in_eras = true;
  for (size_t run = 0; run < series->runs; run++) {
    const char **last = &latest[series->of[run]];
    if (!values[run] || values[run] == *last) continue;
    in_eras &= !(*ks_map_at(&seen, (ks_key){values[run], NULL, series->of[run]}))++;
    *last = values[run];
  }
  ks_map_free(&seen);
  free(latest);
  return in_eras;
}

// The points of the series that a grouping would make, or the runs if the axis is the date.
static ks_grouping points_of(const ks_study *study, const ks_grouping *series) {
  ks_grouping points = ks_one_group(series->runs);
  memcpy(points.of, series->of, series->runs * sizeof *points.of);
  points.count = series->count;
  bool has_axis = false;
  KS_EACH (factor, study->factors) {
    if (factor->role == KS_IS_AXIS) ks_split_groups(&points, factor->values);
    has_axis |= factor->role == KS_IS_AXIS;
  }
  for (size_t run = 0; !has_axis && run < points.runs; run++) points.of[run] = run;
  if (!has_axis) points.count = points.runs;
  return points;
}

static bool follows_axis(const ks_study *study, const ks_grouping *series,
                         const ks_factor *factor) {
  // Runs on a GPU, which are timed in another way, are on no scale with those on a CPU.
  if (ks_is_scaling(study) && ks_factor_is(factor, KS_OF_SETTING, "timing")) return false;
  ks_grouping points = points_of(study, series);
  bool follows = ks_groups_determine(&points, factor->values);
  if (study->kind == KS_HISTORY)
    follows = follows && factor->topic != KS_OF_RESOURCES &&
              (is_version(factor) || comes_in_eras(series, factor->values));
  else if (study->kind == KS_SWEEP && factor->topic <= KS_OF_TAG && !ks_is_numeric(study, factor))
    follows =
        follows && ks_count_if_split(series, factor->values) == points.count; // as an input file
  free(points.of);
  return follows;
}

// Weak series are told apart by their size for each core, if that makes fewer of them.
static bool split_by_share(ks_study *study, ks_grouping *series, ks_factor *factor) {
  if (study->kind != KS_WEAK_SCALING || !ks_is_numeric(study, factor)) return false;
  const char **shares = ks_zeroed(series->runs, sizeof *shares), *units = "";
  for (size_t run = 0; run < series->runs; run++) {
    double share = ks_number_in(factor->values[run]);
    KS_EACH (axis, study->factors) {
      if (axis->role != KS_IS_AXIS || ks_factor_is(axis, KS_OF_RESOURCES, "GPUs")) continue;
      share /= fmax(ks_number_in(axis->values[run]), 1);
      if (!run) units = ks_format("%s/%s", units, axis->name);
    }
    shares[run] = ks_format("%.4g", share);
  }
  if (ks_count_if_split(series, shares) >= ks_count_if_split(series, factor->values)) {
    free(shares);
    return false;
  }
  ks_split_groups(series, shares);
  factor->role = KS_FOLLOWS_AXIS;
  ks_factor derived = {factor->topic, factor->key,   ks_format("%s%s", factor->name, units),
                       shares,        series->count, KS_SPLITS_SERIES};
  KS_APPEND(study->factors, derived);
  return true;
}

// Of the factors that vary within a point, the one with the fewest values splits the series first.
// One with more values may then follow from it and the axis.
static ks_factor *next_to_split(const ks_study *study, const ks_grouping *series) {
  ks_factor *next = NULL;
  KS_EACH (factor, study->factors)
    if (factor->role == KS_FOLLOWS_AXIS && !follows_axis(study, series, factor) &&
        (!next || factor->count < next->count))
      next = factor;
  return next;
}

static bool leaves_no_lone_point(const ks_study *study, const ks_grouping *series) {
  ks_grouping points = points_of(study, series);
  size_t *counts = ks_zeroed(series->count, sizeof *counts), seen = 0;
  for (size_t run = 0; run < series->runs; run++)
    if (points.of[run] == seen) counts[series->of[run]]++, seen++;
  bool is_fine = true;
  for (size_t i = 0; i < series->count; i++) is_fine &= counts[i] > 1;
  free(counts);
  free(points.of);
  return is_fine;
}

// A small problem on few ranks and a large one on many are two strong series. The sides of a grid
// of ranks also change in steps, but together they change at every point.
static void split_at_steps(ks_study *study, const ks_grouping *series) {
  ks_grouping points = points_of(study, series),
              finer = ks_grouped_by_role(study, KS_SPLITS_SERIES);
  KS_ARRAY(ks_factor *) stepping = {0};
  KS_EACH (factor, study->factors) {
    if (factor->role != KS_FOLLOWS_AXIS || factor->topic == KS_OF_RESOURCES ||
        factor->topic > KS_OF_TAG || ks_count_if_split(series, factor->values) == points.count)
      continue;
    KS_APPEND(stepping, factor);
    ks_split_groups(&finer, factor->values);
  }
  if (leaves_no_lone_point(study, &finer))
    KS_EACH (factor, stepping) (*factor)->role = KS_SPLITS_SERIES;
  free(stepping.at);
  free(finer.of);
  free(points.of);
}

// A factor that was taken early may say nothing that the later ones do not.
static void drop_redundant_splits(ks_study *study) {
  for (size_t i = study->factors.count; i-- > 0;) {
    ks_factor *factor = &study->factors.at[i];
    if (factor->role != KS_SPLITS_SERIES) continue;
    factor->role = KS_FOLLOWS_SERIES;
    ks_grouping others = ks_grouped_by_role(study, KS_SPLITS_SERIES);
    if (ks_count_if_split(&others, factor->values) > others.count) factor->role = KS_SPLITS_SERIES;
    free(others.of);
  }
}

static void assign_roles(ks_study *study) {
  ks_grouping series = ks_one_group(study->runs.count);
  KS_EACH (factor, study->factors)
    if (factor->role == KS_SPLITS_SERIES) factor->role = KS_FOLLOWS_AXIS;
  for (ks_factor *next; (next = next_to_split(study, &series));) {
    if (split_by_share(study, &series, next)) continue;
    next->role = KS_SPLITS_SERIES;
    ks_split_groups(&series, next->values);
  }
  KS_EACH (factor, study->factors)
    if (factor->role == KS_FOLLOWS_AXIS && ks_groups_determine(&series, factor->values))
      factor->role = KS_FOLLOWS_SERIES;
  if (study->kind == KS_STRONG_SCALING) split_at_steps(study, &series);
  drop_redundant_splits(study);
  free(series.of);
}

// Whether the values have numbers in them, and those only count the ranks, threads or GPUs.
static bool repeats_a_resource(const ks_study *study, const ks_factor *factor) {
  bool has_numbers = false;
  KS_EACH (run, study->runs) {
    const char *value = factor->values[run - study->runs.at];
    for (char *end; value && (value = strpbrk(value, "0123456789")); value = end) {
      double number = (double)strtoull(value, &end, 10);
      if (number != run->ranks && number != run->threads && number != run->gpus &&
          number != run->ranks * run->threads)
        return false;
      has_numbers = true;
    }
  }
  return has_numbers;
}

static void note_doubts(ks_study *study, const ks_study_request *request) {
  ks_strings growing = {0};
  KS_EACH (factor, study->factors) {
    if (factor->role != KS_FOLLOWS_AXIS || !ks_is_scaling(study)) continue;
    if (is_version(factor))
      ks_study_note(study, "The %s changes with the %s, so the points are not of one build.",
                    factor->name, study->axis);
    else if ((factor->topic == KS_OF_INPUT || factor->topic == KS_OF_TAG) && !request->is_scaling &&
             !repeats_a_resource(study, factor))
      KS_APPEND(growing, factor->name);
  }
  study->may_be_weak = growing.count;
  if (growing.count)
    ks_study_note(study,
                  "%s change%s with the %s. This is taken as one problem; if it grows, give "
                  "--scaling weak.",
                  ks_join(&growing, ", "), growing.count > 1 ? "" : "s", study->axis);
  free(growing.at);
}

bool ks_plan_study(ks_study *study, const ks_study_request *request, ks_error *error) {
  ks_factor *axis = *request->by ? ks_factor_named(study, request->by, error) : NULL;
  if (*request->by && !axis && !ks_same_name(request->by, "date"))
    return KS_FAIL(error, "--by: %s", error->text);
  if (!ignore_listed(study, request->ignore, error) || !programs_agree(study, axis, error))
    return false;
  ks_ignore_names(study, axis);
  if (!choose_axis(study, request, axis, error)) return false;
  assign_roles(study);
  note_doubts(study, request);
  return true;
}
