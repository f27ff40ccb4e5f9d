#include "analysis/budgets.h"

#include "base/intern.h"
#include "base/lines.h"
#include "base/spelling.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"

enum { MOST_BUDGETS = 10000 };

typedef struct {
  const char *name, *unit;
  size_t offset;
} measure;

static const measure measures[] = {
    {"calls", "", offsetof(ks_tally, calls)},
    {"kernels", "", offsetof(ks_tally, kernels)},
    {"copies", "", offsetof(ks_tally, copies)},
    {"fences", "", offsetof(ks_tally, fences)},
    {"allocations", "", offsetof(ks_tally, allocations)},
    {"bytes", "B", offsetof(ks_tally, bytes)},
    {"peak", "B", offsetof(ks_tally, peak)},
    {"time", "s", offsetof(ks_tally, cost)},
};

static const struct {
  const char *unit, *suffix;
  double factor;
} suffixes[] = {{"s", "ns", 1e-9},    {"s", "us", 1e-6},    {"s", "\xc2\xb5s", 1e-6},
                {"s", "ms", 1e-3},    {"s", "s", 1},        {"s", "min", 60},
                {"B", "B", 1},        {"B", "kB", 1e3},     {"B", "MB", 1e6},
                {"B", "GB", 1e9},     {"B", "TB", 1e12},    {"B", "KiB", 0x1p10},
                {"B", "MiB", 0x1p20}, {"B", "GiB", 0x1p30}, {"B", "TiB", 0x1p40}};

typedef struct {
  ks_budgets *budgets;
  ks_names names;
} reading;

static const char *take_word(const char **line) {
  const char *start = *line + strspn(*line, BLANKS);
  *line = start + strcspn(start, BLANKS);
  return ks_intern_bytes(start, (size_t)(*line - start));
}

static double factor_of(const char *suffix, const char *unit) {
  for (size_t i = 0; i < KS_COUNT(suffixes); i++)
    if (strcmp(unit, suffixes[i].unit) == 0 && ks_same_name(suffix, suffixes[i].suffix))
      return suffixes[i].factor;
  return NAN;
}

// The unit may be a word of its own, as reports print it.
static bool take_limit(const char **line, ks_budget *budget, ks_error *error) {
  const char *word = take_word(line), *rest;
  if (strcmp(word, "<=") == 0) word = take_word(line);
  char *suffix;
  budget->limit = strtod(word, &suffix);
  rest = *line;
  double factor = factor_of(*suffix ? suffix : take_word(&rest), budget->unit);
  if (!isnan(factor)) *line = rest;
  if (*suffix || !isnan(factor)) budget->limit *= factor;
  return (suffix > word && budget->limit >= 0 && isfinite(budget->limit)) ||
         KS_FAIL(error, "'%s' is no limit on %s, such as %s", word, budget->measure,
                 !*budget->unit         ? "200"
                 : *budget->unit == 's' ? "1.5s or 20ms"
                                        : "64kB or 2GiB");
}

static bool take_line(void *context, const char *line, ks_error *error) {
  reading *r = context;
  const ks_profile *profile = r->names.profile;
  const char *name = take_word(&line);
  if (!*name || *name == '#') return true;
  const measure *wanted = KS_CHOOSE_ROW("measure", name, measures, KS_COUNT(measures), error);
  if (!wanted) return false;
  if (r->budgets->count == MOST_BUDGETS)
    return KS_FAIL(error, "there are more than %d limits", MOST_BUDGETS);
  ks_budget budget = {.measure = wanted->name, .unit = wanted->unit};
  if (!take_limit(&line, &budget, error)) return false;
  budget.path = ks_intern(line + strspn(line, BLANKS));
  if (!*budget.path && wanted->offset == offsetof(ks_tally, calls))
    return KS_FAIL(error, "a limit on calls needs a path");
  bool *is_chosen = *budget.path ? ks_nodes_at(&r->names, budget.path, error) : NULL;
  if (*budget.path && !is_chosen) return false;
  ks_tally tally = ks_tally_of(profile, is_chosen, 0);
  tally.cost /= profile->ranks.count;
  memcpy(&budget.value, (const char *)&tally + wanted->offset, sizeof budget.value);
  KS_APPEND(*r->budgets, budget);
  free(is_chosen);
  return true;
}

bool ks_budgets_measure(ks_budgets *budgets, const char *path, const ks_profile *profile,
                        ks_error *error) {
  reading r = {budgets, ks_names_of(profile, false)};
  bool good = ks_file_each_line(path, take_line, &r, error) &&
              (budgets->count || KS_FAIL(error, "%s has no limits", path));
  ks_names_free(&r.names);
  return good;
}
