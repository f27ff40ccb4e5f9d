// The run at which each label of a history changed.
#include "analysis/study/stages.h"

#include "analysis/study/steps.h"
#include "base/intern.h"
#include "base/printable.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>

#define LEAST_CHANGE 0.05  // of a label's own time
#define LEAST_SHARE 0.005  // of the run's
#define LEAST_NOISE 0.005  // of any time
#define STRAY 0.15         // from both neighbours, as a logarithm
#define ANOTHER_DAY 21600. // seconds after which a repeat of one version may show a change

// What a machine does to a run, it does to all labels alike, and often for several runs. So a label
// is tested against the others, where there are enough, and its own time must step further.
#define SEPARATION_FROM_OTHERS 3.0
#define SEPARATION_ALONE 4.0
#define SEPARATION_OF_ALL 6.0

// With fewer points than this, their repeats are tested one by one. Else their medians are, since
// repeats share the state that the machine was in.
enum { ENOUGH_POINTS = 10, ENOUGH_LABELS = 5, MOST_DIFFERENCES = 4, LONGEST_VALUE = 40 };

// One step in time: a point, or one of its runs.
typedef struct {
  size_t point;
  const ks_digest *first, *last;
  double elapsed;
  double on_core; // the share of its time in which it had a core
  bool is_sampled;
  ks_label_figures *labels;
} observation;

typedef struct {
  const ks_study *study;
  ks_study_series *series;
  KS_ARRAY(observation) observations;
  bool *may_start;
  bool is_by_run;
  double elapsed; // the median
  // Of the main labels: how often one is far from both its neighbours, and how far at most.
  double strays, wildest;
  double *common; // the logarithm of how slow the typical label is in each observation; or NULL
} history;

static void observe_run(history *h, size_t point, const ks_digest *run) {
  ks_label_figures *labels = ks_zeroed(h->study->labels.count, sizeof *labels);
  KS_EACH (label, run->labels) {
    labels[label->row].seconds.median += label->seconds;
    labels[label->row].on_core += label->on_core;
    labels[label->row].calls += label->calls;
  }
  KS_APPEND(h->observations, (observation){point, run, run, run->elapsed, 1 - run->descheduled,
                                           run->is_sampled, labels});
}

static void observe(history *h) {
  const ks_digest *runs = h->study->runs.at;
  KS_EACH (point, h->series->points) {
    size_t index = (size_t)(point - h->series->points.at);
    if (h->is_by_run)
      KS_EACH (run, point->runs) observe_run(h, index, &runs[*run]);
    else
      KS_APPEND(h->observations,
                (observation){index, &runs[point->runs.at[0]],
                              &runs[point->runs.at[point->runs.count - 1]], point->seconds.median,
                              1 - point->typical->descheduled, point->typical->is_sampled,
                              point->labels});
  }
  ks_values times = {0};
  h->may_start = ks_zeroed(h->observations.count, sizeof *h->may_start);
  KS_EACH (one, h->observations) {
    KS_APPEND(times, one->elapsed);
    h->may_start[times.count - 1] =
        times.count > 1 &&
        (one->point != one[-1].point || one->first->date - one[-1].last->date > ANOTHER_DAY);
  }
  h->elapsed = ks_median(&times);
  free(times.at);
}

static double seconds_in(const history *h, const observation *one, const ks_study_label *label) {
  return label ? one->labels[label - h->study->labels.at].seconds.median : one->elapsed;
}

static double on_core_in(const history *h, const observation *one, const ks_study_label *label) {
  return label ? one->labels[label - h->study->labels.at].on_core
               : one->elapsed * fmax(one->on_core, 0);
}

static ks_label_figures level_of(const history *h, const ks_study_label *label, size_t from,
                                 size_t to) {
  ks_values seconds = {0}, on_core = {0}, calls = {0};
  for (const observation *one = h->observations.at + from; one < h->observations.at + to; one++) {
    KS_APPEND(seconds, seconds_in(h, one, label));
    KS_APPEND(on_core, on_core_in(h, one, label));
    if (label) KS_APPEND(calls, one->labels[label - h->study->labels.at].calls);
  }
  ks_label_figures level = {ks_typical_of(&seconds), ks_median(&on_core),
                            .calls = ks_median(&calls)};
  free(seconds.at);
  free(on_core.at);
  free(calls.at);
  return level;
}

static const char *other_differences(const ks_study *study, const ks_digest *a,
                                     const ks_digest *b) {
  size_t before = (size_t)(a - study->runs.at), after = (size_t)(b - study->runs.at);
  ks_strings differences = {0};
  KS_EACH (factor, study->factors) {
    // What is new with nearly every commit, as its message and build id are, tells nothing.
    bool is_telling =
        factor->role == KS_FOLLOWS_AXIS
            ? factor->topic == KS_OF_INPUT || (factor->count * 2 <= study->runs.count &&
                                               !ks_factor_is(factor, KS_OF_BUILD, "build id"))
            : factor->role == KS_IS_IGNORED && factor->topic > KS_OF_TAG;
    if (is_telling && factor->values[before] != factor->values[after] &&
        differences.count < MOST_DIFFERENCES)
      KS_APPEND(differences,
                ks_format("%s went from %s to %s", factor->name,
                          ks_text_elided(ks_shown_value(factor, before), LONGEST_VALUE),
                          ks_text_elided(ks_shown_value(factor, after), LONGEST_VALUE)));
  }
  const char *build = ks_setup_value(&a->setup, KS_OF_BUILD, "build id");
  const char *advice =
      differences.count ? "" : ", so look at its libraries, its input or the machine";
  if (build && build == ks_setup_value(&b->setup, KS_OF_BUILD, "build id"))
    KS_APPEND(differences, ks_format("the executable is the same%s", advice));
  const char *text = differences.count ? ks_join(&differences, "; ") : NULL;
  free(differences.at);
  return text;
}

static double lost_share(const history *h, size_t from, size_t to) {
  ks_values shares = {0};
  for (size_t i = from; i < to; i++) KS_APPEND(shares, 1 - h->observations.at[i].on_core);
  double share = ks_median(&shares);
  free(shares.at);
  return share;
}

// Whether other work on the machine could explain a step. Time on a core is an estimate, so if the
// load changed too, the measured time must show half the step. And in a few runs, one label may get
// all the time without a core by chance.
static bool may_be_load(const history *h, const ks_study_label *label, size_t from, size_t at,
                        size_t to, bool is_slower) {
  enum { MANY = 10 };
  const double by_chance = 0.05; // of that time
  const size_t slow[] = {is_slower ? at : from, is_slower ? to : at},
               fast[] = {is_slower ? from : at, is_slower ? at : to};
  ks_label_figures slower = level_of(h, label, slow[0], slow[1]),
                   faster = level_of(h, label, fast[0], fast[1]);
  double lost = lost_share(h, slow[0], slow[1]), more = lost - lost_share(h, fast[0], fast[1]),
         step = slower.seconds.median - faster.seconds.median;
  if (fabs(more) > by_chance && step < (slower.on_core - faster.on_core) / 2) return true;
  return KS_MIN(at - from, to - at) < MANY &&
         step < fmax(more, by_chance * lost) * level_of(h, NULL, slow[0], slow[1]).seconds.median;
}

// What was tested may be relative to other labels, so the label's own time must show half the step.
static void add_change(history *h, const ks_study_label *label, const double *tested, size_t from,
                       size_t at, size_t to, bool is_confirmed) {
  ks_label_figures before = level_of(h, label, from, at), after = level_of(h, label, at, to);
  double old = before.on_core, new = after.on_core, offset = LEAST_SHARE * h->elapsed,
         step = ks_level_of(tested, at, to) - ks_level_of(tested, from, at);
  bool is_large = fabs(new - old) >= fmax(LEAST_CHANGE * fmin(old, new), offset) &&
                  log((new + offset) / (old + offset)) / step >= 0.5 &&
                  (is_confirmed || fabs(step) >= h->wildest);
  if (!is_large || may_be_load(h, label, from, at, to, new > old)) return;
  const observation *one = &h->observations.at[at];
  KS_APPEND(h->series->changes,
            (ks_study_change){label, one->point, one->first, one[-1].last, old, new, before.calls,
                              after.calls, other_differences(h->study, one[-1].last, one->first),
                              is_confirmed});
}

static bool is_measured(const history *h, const ks_study_label *label) {
  double most = 0;
  KS_EACH (one, h->observations) {
    bool needs_samples = label && (label->kind == KS_FUNCTION || label->kind == KS_MPI);
    if (needs_samples && one->is_sampled != h->observations.at->is_sampled) return false;
    most = fmax(most, seconds_in(h, one, label));
  }
  return most >= LEAST_SHARE * h->elapsed;
}

// The offset gives a logarithm to a label that some runs lack, and calms the smallest ones.
static double *logarithms_of(const history *h, const ks_study_label *label) {
  double *values = ks_zeroed(h->observations.count, sizeof *values), *value = values;
  KS_EACH (one, h->observations)
    *value++ = log(on_core_in(h, one, label) + LEAST_SHARE * h->elapsed);
  return values;
}

static void find_common_pace(history *h) {
  size_t count = h->observations.count;
  KS_ARRAY(double *) all = {0};
  KS_EACH (label, h->study->labels) {
    if (!ks_kind_is(label->kind, KS_IS_WORK) ||
        level_of(h, label, 0, count).seconds.min < 2 * LEAST_SHARE * h->elapsed)
      continue;
    double *values = logarithms_of(h, label), level = ks_level_of(values, 0, count);
    for (size_t i = 0; i < count; i++) values[i] -= level;
    for (size_t i = 1; i + 1 < count; i++) {
      double away = fabs(values[i] - ks_level_of(values, i - 1, i + 2));
      h->wildest = fmax(h->wildest, away);
      h->strays += away > STRAY;
    }
    KS_APPEND(all, values);
  }
  h->strays = ks_ratio(h->strays, (double)(all.count * (count - 2)));
  if (all.count >= ENOUGH_LABELS) h->common = ks_zeroed(count, sizeof *h->common);
  ks_values paces = {0};
  for (size_t i = 0; h->common && i < count; i++) {
    paces.count = 0;
    KS_EACH (values, all) KS_APPEND(paces, (*values)[i]);
    h->common[i] = ks_median(&paces);
  }
  KS_EACH (values, all) free(*values);
  free(all.at);
  free(paces.at);
}

static bool is_near(const ks_steps *steps, size_t at) {
  KS_EACH (step, *steps)
    if (*step + 2 >= at && *step <= at + 2) return true;
  return false;
}

// Each level ends at the next step of either test. A step that both have found is added once.
static void add_steps(history *h, const ks_study_label *label, const double *tested,
                      const ks_steps *steps, const ks_steps *others, bool are_others_known,
                      size_t end) {
  for (size_t i = 0; i < steps->count; i++) {
    size_t at = steps->at[i], from = i ? steps->at[i - 1] : 0,
           to = i + 1 < steps->count ? steps->at[i + 1] : end;
    if (are_others_known && is_near(others, at)) continue;
    KS_EACH (other, *others) {
      if (*other + 2 < at) from = KS_MAX(from, *other);
      if (*other > at + 2) to = KS_MIN(to, *other);
    }
    add_change(h, label, tested, from, at, to, true);
  }
}

static size_t last_of(const ks_steps *steps) {
  return steps->count ? steps->at[steps->count - 1] : 0;
}

static void test(history *h, const ks_study_label *label) {
  if (!is_measured(h, label)) return;
  size_t count = h->observations.count;
  double *own = logarithms_of(h, label), *relative = logarithms_of(h, label),
         typical = level_of(h, label, 0, count).seconds.median,
         sampling = label && label->kind == KS_FUNCTION
                        ? ks_sampling_error(typical, h->study->sample_period) /
                              (typical + LEAST_SHARE * h->elapsed)
                        : 0;
  for (size_t i = 0; h->common && i < count; i++) relative[i] -= h->common[i];
  ks_noisy_series series = {own,
                            h->may_start,
                            count,
                            fmax(LEAST_NOISE, fmin(sampling, 0.5)),
                            h->strays,
                            log1p(LEAST_CHANGE),
                            h->common ? SEPARATION_OF_ALL : SEPARATION_ALONE};
  ks_steps own_steps = ks_steps_in(&series), relative_steps = {0};
  series.values = relative;
  series.least_separation = SEPARATION_FROM_OTHERS;
  if (h->common) relative_steps = ks_steps_in(&series);
  size_t last = KS_MAX(last_of(&own_steps), last_of(&relative_steps)),
         end = ks_odd_end_of(&series, last);
  add_steps(h, label, relative, &relative_steps, &own_steps, false, end);
  add_steps(h, label, own, &own_steps, &relative_steps, true, end);
  if (end == count && h->common) {
    series.values = own;
    end = ks_odd_end_of(&series, last);
  }
  if (end < count) add_change(h, label, series.values, last, end, count, false);
  free(own_steps.at);
  free(relative_steps.at);
  free(own);
  free(relative);
}

static int by_run_and_size(const void *a, const void *b) {
  const ks_study_change *left = a, *right = b;
  int order = right->is_confirmed - left->is_confirmed;
  if (!order) order = (left->point > right->point) - (left->point < right->point);
  if (!order) order = (left->run > right->run) - (left->run < right->run);
  if (!order) order = !right->label - !left->label;
  if (!order)
    order = ks_descending(fabs(left->after - left->before), fabs(right->after - right->before));
  return order ? order : (left->label > right->label) - (left->label < right->label);
}

void ks_find_changes(ks_study *study, ks_study_series *series) {
  history h = {study, series, .is_by_run = series->points.count < ENOUGH_POINTS};
  observe(&h);
  series->can_show_changes = h.observations.count >= KS_FEWEST_FOR_A_STEP;
  series->is_loaded = lost_share(&h, 0, h.observations.count) > LEAST_CHANGE;
  if (series->can_show_changes) {
    find_common_pace(&h);
    test(&h, NULL);
    KS_EACH (label, study->labels) test(&h, label);
  }
  KS_SORT(series->changes, by_run_and_size);
  if (h.is_by_run)
    KS_EACH (one, h.observations) free(one->labels);
  free(h.observations.at);
  free(h.may_start);
  free(h.common);
}
