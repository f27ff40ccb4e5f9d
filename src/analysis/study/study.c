#include "analysis/study/stages.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/units.h"

#include <math.h>
#include <time.h>

// Runs with less of their kernel time in common than this hardly ran the same code.
#define LEAST_IN_COMMON 0.1

const char *ks_study_kind_name(ks_study_kind kind) {
  static const char *const names[] = {"strong", "weak", "history", "sweep"};
  return names[kind];
}

void ks_study_note(ks_study *study, const char *format, ...) {
  ks_buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  ks_vprintf(&text, format, arguments);
  va_end(arguments);
  KS_APPEND(study->notes, ks_buffer_intern(&text));
}

const char *ks_date_text(double date) {
  const double year_9999 = 2.5e11;
  time_t seconds = (time_t)fmin(date, year_9999);
  struct tm parts;
  char text[32];
  if (date <= 0 || !gmtime_r(&seconds, &parts)) return "no date";
  strftime(text, sizeof text, "%F %R", &parts);
  return ks_intern(text);
}

const char *ks_label_text(const ks_study_label *label) {
  return label->kind == KS_REGION ? label->name
                                  : ks_format("%s [%s]", label->name, label->kind_name);
}

double ks_scaling_efficiency(const ks_study_point *point, double first, double seconds) {
  return ks_ratio(first * point->ideal, seconds);
}

double ks_speedup(const ks_study *study, const ks_study_series *series, const ks_study_point *point,
                  double first, double seconds) {
  double work = study->kind == KS_WEAK_SCALING ? point->units / series->points.at->units : 1;
  return work * ks_ratio(first, seconds);
}

// A tag for the date says when the code was as it was, which may be long before it was run.
static int by_date(const void *a, const void *b) {
  const ks_digest *left = a, *right = b;
  const char *left_tag = ks_setup_value(&left->setup, KS_OF_TAG, "date"),
             *right_tag = ks_setup_value(&right->setup, KS_OF_TAG, "date");
  int order = strverscmp(left_tag ? left_tag : "", right_tag ? right_tag : "");
  if (!order) order = ks_descending(right->date, left->date);
  if (!order) order = ks_descending(right->saved, left->saved);
  return order ? order : strverscmp(left->path, right->path);
}

static ks_key identity_of(const ks_digest *run) {
  ks_buffer facts = {0};
  ks_printf(&facts, "%a %a", run->date, run->elapsed);
  KS_EACH (fact, run->setup) ks_printf(&facts, "\n%s=%s", fact->key, fact->value);
  KS_EACH (label, run->labels) ks_put_bytes(&facts, &label->seconds, sizeof label->seconds);
  ks_key key = {run->run_id, NULL, ks_hash_bytes(facts.bytes, facts.size, 0)};
  ks_buffer_free(&facts);
  return key;
}

static bool take_fit_runs(ks_study *study, ks_digests runs, ks_error *error) {
  ks_map firsts = {0};
  KS_EACH (run, runs) {
    size_t *first = ks_map_at(&firsts, identity_of(run));
    if (*first && !run->unfit)
      run->unfit = ks_format("it is the same run as %s", ks_path_shown(runs.at[*first - 1].path));
    if (!*first) *first = (size_t)(run - runs.at) + 1;
    if (run->unfit) {
      KS_APPEND(study->left_out, (ks_left_out){run->path, run->unfit});
      ks_digest_free(run);
    } else {
      KS_APPEND(study->runs, *run);
    }
  }
  ks_map_free(&firsts);
  free(runs.at);
  KS_SORT(study->runs, by_date);
  if (study->runs.count > 1) return true;
  if (!study->left_out.count)
    return KS_FAIL(error, "a study needs two profiles or more; kscope report explains one");
  return KS_FAIL(error, "a study needs two whole runs, and has %zu: %s is left out, since %s",
                 study->runs.count, ks_path_shown(study->left_out.at->path),
                 study->left_out.at->reason);
}

static void note_what_is_unknown(ks_study *study) {
  size_t without_origin = 0, undated = 0, without_mpi = 0;
  KS_EACH (run, study->runs) {
    without_origin += !run->has_origin;
    undated += run->date <= 0;
    without_mpi += run->ranks > 1 && run->is_sampled && !run->has_mpi_calls;
  }
  if (without_origin)
    ks_study_note(study,
                  "%zu of the profiles do not record their arguments, tags or build, so runs of "
                  "different problems among them cannot be told apart.",
                  without_origin);
  if (without_mpi)
    ks_study_note(
        study, "In %zu of the runs no MPI call was timed, so any time in MPI counts as host code.",
        without_mpi);
  if (undated && study->kind == KS_HISTORY)
    ks_study_note(study, "%zu of the profiles have no date, and go first, by their names.",
                  undated);
}

// Programs that are all called a.out or python differ only in their labels.
static void note_other_code(ks_study *study) {
  KS_EACH (series, study->series)
    for (size_t i = 1; i < series->points.count; i++) {
      const ks_study_point *a = &series->points.at[i - 1], *b = a + 1;
      double of_a = 0, of_b = 0, common_of_a = 0, common_of_b = 0;
      for (size_t row = 0; row < study->labels.count; row++) {
        double in_a = a->labels[row].mean, in_b = b->labels[row].mean;
        if (!ks_is_any_kernel(study->labels.at[row].kind)) continue;
        of_a += in_a, of_b += in_b;
        if (in_a > 0 && in_b > 0) common_of_a += in_a, common_of_b += in_b;
      }
      if (common_of_a >= LEAST_IN_COMMON * of_a || common_of_b >= LEAST_IN_COMMON * of_b) continue;
      ks_study_note(study,
                    "%s and %s have hardly a kernel in common, and may be of different programs.",
                    ks_printable(ks_path_shown(a->typical->path)),
                    ks_printable(ks_path_shown(b->typical->path)));
      return;
    }
}

static const char *program_of(const ks_study *study) {
  KS_EACH (factor, study->factors)
    if (factor->topic == KS_OF_PROGRAM) return ks_values_text(study, factor);
  KS_EACH (run, study->runs) {
    const char *program = ks_setup_value(&run->setup, KS_OF_PROGRAM, "program");
    if (program) return ks_printable(program);
  }
  return "the program";
}

bool ks_study_of(ks_study *study, ks_digests *runs, const ks_study_request *request,
                 ks_error *error) {
  ks_digests taken = *runs;
  *runs = (ks_digests){0};
  *study = (ks_study){0};
  if (!take_fit_runs(study, taken, error)) return false;
  KS_EACH (run, study->runs)
    study->sample_period = KS_MAX(study->sample_period, run->sample_period);
  ks_find_factors(study);
  if (!ks_plan_study(study, request, error)) return false;
  study->program = program_of(study);
  ks_find_study_labels(study);
  ks_make_series(study);
  note_other_code(study);
  note_what_is_unknown(study);
  KS_EACH (series, study->series)
    if (ks_is_scaling(study))
      ks_find_limits(study, series, request);
    else if (study->kind == KS_HISTORY)
      ks_find_changes(study, series);
  return true;
}

void ks_study_free(ks_study *study) {
  KS_EACH (run, study->runs) ks_digest_free(run);
  KS_EACH (factor, study->factors) free(factor->values);
  KS_EACH (series, study->series) {
    KS_EACH (point, series->points) {
      free(point->runs.at);
      free(point->labels);
      free(point->limits.at);
    }
    free(series->points.at);
    free(series->changes.at);
  }
  free(study->runs.at);
  free(study->factors.at);
  free(study->labels.at);
  free(study->series.at);
  free(study->left_out.at);
  free(study->notes.at);
}
