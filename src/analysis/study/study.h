// Many runs of one program: what varies between them, and what that does to their times.
#pragma once

#include "analysis/study/digest.h"
#include "base/diagnostics.h"
#include "base/statistics.h"

typedef enum { KS_STRONG_SCALING, KS_WEAK_SCALING, KS_HISTORY, KS_SWEEP } ks_study_kind;

const char *ks_study_kind_name(ks_study_kind kind);

typedef enum {
  KS_IS_AXIS,
  KS_SPLITS_SERIES,
  KS_FOLLOWS_SERIES, // it says again what tells the series apart
  KS_FOLLOWS_AXIS,
  KS_IS_IGNORED, // runs that differ only in this are repeats
} ks_factor_role;

// A fact of the setup that is not the same in all runs.
typedef struct {
  ks_setup_topic topic;
  const char *key, *name; // the second is printable, and no other factor has it
  const char **values;    // for each run; empty if it has none, and NULL if that is unknown
  size_t count;           // of different known values
  ks_factor_role role;
} ks_factor;

typedef KS_ARRAY(ks_factor) ks_factors;

// Labels of different runs that mean the same. Texts are printable.
typedef struct {
  ks_kind kind;
  const char *kind_name, *name;
  ks_source_line site;
  bool is_loose; // matched by their likeness
} ks_study_label;

// The median of some repeats. The spread is a robust standard deviation.
typedef struct {
  double median, spread, min, max;
} ks_typical;

ks_typical ks_typical_of(ks_values *values); // sorts them

typedef struct {
  ks_typical seconds;
  double on_core, mean, calls, spent; // as in a ks_digest_label
  ks_spending spending;
} ks_label_figures;

// One thing that keeps a point from ideal scaling. Texts are printable.
typedef struct {
  const char *code; // for scripts, so it never changes
  const char *title, *evidence;
  const ks_study_label *label; // or NULL
  ks_source_line site;
  double seconds; // more than if it scaled ideally
} ks_limit;

// The repeats of one setup.
typedef struct {
  const char *name; // printable
  KS_ARRAY(size_t) runs;
  const ks_digest *typical; // the run with the median time
  double date;              // of the first
  double units;             // of the resource that is scaled, or the number of a sweep; else 0
  double ideal;             // its time over the first point's, if scaling were ideal
  ks_typical seconds;
  double spent[KS_SPENDING_COUNT];
  ks_label_figures *labels;  // one for each of the study's
  KS_ARRAY(ks_limit) limits; // the largest first
  bool is_featured;          // a report for people explains its limits
} ks_study_point;

// A lasting change of one label in a history, or of the run if `label` is NULL.
typedef struct {
  const ks_study_label *label;
  size_t point;
  const ks_digest *run, *previous; // the first with the new time, and the last with the old
  double before, after;            // median seconds on a core
  double calls_before, calls_after;
  const char *also;  // what else differs between those two runs, printable; or NULL
  bool is_confirmed; // if not, the latest runs differ, but are too few to tell
} ks_study_change;

// The runs that differ only along the axis.
typedef struct {
  const char *name; // printable, and empty if it is the only one
  const char *unit; // what `units` counts, in the plural
  KS_ARRAY(ks_study_point) points;
  KS_ARRAY(ks_study_change) changes; // in their order, and the largest first
  bool is_loaded;        // its runs often lacked a core, so their times are well above those on one
  bool can_show_changes; // it has enough runs
} ks_study_series;

typedef struct {
  const char *path, *reason;
} ks_left_out;

typedef struct {
  ks_study_kind kind;
  bool may_be_weak; // it was taken for strong scaling, though an argument or tag changes with it
  const char *program, *axis; // printable
  ks_digests runs;            // by date
  double sample_period;       // the longest of the runs
  ks_factors factors;
  KS_ARRAY(ks_study_label) labels; // the costliest first
  KS_ARRAY(ks_study_series) series;
  KS_ARRAY(ks_left_out) left_out;
  ks_strings notes; // what was assumed, printable
} ks_study;

typedef struct {
  bool is_scaling, is_weak;
  const char *by, *ignore; // the axis, and names with commas between; either may be empty
  // Reads all of a run's profile again, to tell why it does not scale.
  bool (*load)(ks_profile *profile, const char *path, ks_error *error);
} ks_study_request;

// Takes the digests, and leaves none. The study is to be freed even if this fails.
bool ks_study_of(ks_study *study, ks_digests *runs, const ks_study_request *request,
                 ks_error *error);
void ks_study_free(ks_study *study);

static inline bool ks_is_scaling(const ks_study *study) { return study->kind <= KS_WEAK_SCALING; }
// Both are of something that took `first` seconds at the first point, and 0 if either time is. In
// weak scaling the speed-up is the scaled one, which counts the work that was added.
double ks_scaling_efficiency(const ks_study_point *point, double first, double seconds);
double ks_speedup(const ks_study *study, const ks_study_series *series, const ks_study_point *point,
                  double first, double seconds);

bool ks_is_numeric(const ks_study *study, const ks_factor *factor); // positive in every run
// How a factor's value in a run is shown, and some of all its values.
const char *ks_shown_value(const ks_factor *factor, size_t run);
const char *ks_values_text(const ks_study *study, const ks_factor *factor);
const char *ks_date_text(double date);                  // in UTC, to the minute
const char *ks_label_text(const ks_study_label *label); // with its kind
