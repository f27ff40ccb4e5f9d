#include "analysis/budgets.h"

#include "analysis/account.h"
#include "analysis/durations.h"
#include "base/intern.h"
#include "base/lines.h"
#include "base/spelling.h"
#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <string.h>

#define BLANKS " \t"

enum { MOST_BUDGETS = 10000 };

typedef struct measure measure;
// Fills in the budget's value.
typedef bool measurer(ks_budget *budget, const measure *wanted, ks_names *names, ks_error *error);

struct measure {
  const char *name, *unit;
  measurer *take;
  size_t offset; // in a tally
};

static bool tally(ks_budget *budget, const measure *wanted, ks_names *names, ks_error *error) {
  if (!*budget->path && wanted->offset == offsetof(ks_tally, calls))
    return KS_FAIL(error, "a limit on calls needs a path");
  bool *is_chosen = *budget->path ? ks_nodes_at(names, budget->path, error) : NULL;
  if (*budget->path && !is_chosen) return false;
  ks_tally all = ks_tally_of(names->profile, is_chosen, 0);
  all.cost /= names->profile->ranks.count;
  memcpy(&budget->value, (const char *)&all + wanted->offset, sizeof budget->value);
  free(is_chosen);
  return true;
}

static bool typical_call(ks_budget *budget, const measure *wanted, ks_names *names,
                         ks_error *error) {
  const ks_profile *profile = names->profile;
  if (!*budget->path) return KS_FAIL(error, "a limit on the typical call needs a path");
  bool *is_chosen = ks_nodes_at(names, budget->path, error);
  if (!is_chosen) return false;
  size_t *groups = ks_zeroed(profile->nodes.count, sizeof *groups);
  for (size_t i = 0; i < profile->nodes.count; i++) groups[i] = is_chosen[i] ? 0 : KS_NO_GROUP;
  ks_durations *durations = ks_durations_by_group(profile, groups, 1);
  budget->value = ks_typical_duration(durations);
  ks_durations_free(durations, 1);
  free(groups);
  free(is_chosen);
  return true;
}

// The tool without which a part of the account reads as zero, if the run lacked it; or NULL.
static const char *missing_tool(const ks_profile *profile, const ks_field *part) {
  if (ks_starts_with(part->key, "mpi_"))
    return profile->run.world_size > 1 && !KS_ROW_COUNT(profile, mpi_calls) ? "mpi" : NULL;
  return ks_list_has("host,blocked,descheduled,kscope", part->key) && !ks_was_sampled(profile)
             ? "stacks"
             : NULL;
}

static bool share(ks_budget *budget, const measure *wanted, ks_names *names, ks_error *error) {
  ks_account account = ks_account_of(names->profile);
  ks_strings named = ks_split(budget->path, "+"), known = {0};
  for (const ks_account_part *part = ks_account_parts; part->title; part++)
    KS_APPEND(known, part->field.key);
  bool good = named.count || KS_FAIL(error, "a limit on a share needs a part of the account: %s",
                                     ks_join(&known, ", "));
  for (size_t i = 0; good && i < named.count; i++) {
    int index = ks_choose_name("part", named.at[i], &known, error);
    if (!(good = index >= 0)) break;
    const ks_field *part = &ks_account_parts[index].field;
    const char *tool = missing_tool(names->profile, part);
    good = !tool || KS_FAIL(error, "the share of %s is unknown, since the tool %s recorded nothing",
                            part->key, tool);
    budget->value += 100 * ks_ratio(ks_field_of(&account, part), account.elapsed);
  }
  free(named.at);
  free(known.at);
  return good;
}

static const measure measures[] = {
    {"calls", "", tally, offsetof(ks_tally, calls)},
    {"kernels", "", tally, offsetof(ks_tally, kernels)},
    {"copies", "", tally, offsetof(ks_tally, copies)},
    {"fences", "", tally, offsetof(ks_tally, fences)},
    {"allocations", "", tally, offsetof(ks_tally, allocations)},
    {"bytes", "B", tally, offsetof(ks_tally, bytes)},
    {"peak", "B", tally, offsetof(ks_tally, peak)},
    {"time", "s", tally, offsetof(ks_tally, cost)},
    {"typical", "s", typical_call, 0},
    {"share", "%", share, 0},
};

static const struct {
  const char *unit, *suffix;
  double factor;
} suffixes[] = {{"s", "ns", 1e-9},    {"s", "us", 1e-6},    {"s", "\xc2\xb5s", 1e-6},
                {"s", "ms", 1e-3},    {"s", "s", 1},        {"s", "min", 60},
                {"B", "B", 1},        {"B", "kB", 1e3},     {"B", "MB", 1e6},
                {"B", "GB", 1e9},     {"B", "TB", 1e12},    {"B", "KiB", 0x1p10},
                {"B", "MiB", 0x1p20}, {"B", "GiB", 0x1p30}, {"B", "TiB", 0x1p40},
                {"%", "%", 1}};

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
  *line += strspn(*line, BLANKS);
  budget->is_floor = ks_starts_with(*line, ">=");
  if (budget->is_floor || ks_starts_with(*line, "<=")) *line += strlen("<=");
  const char *word = take_word(line), *rest = *line;
  char *suffix;
  budget->limit = strtod(word, &suffix);
  double factor = factor_of(*suffix ? suffix : take_word(&rest), budget->unit);
  if (!isnan(factor)) *line = rest;
  // A bare 0.1 could mean a tenth or a thousandth.
  if (*suffix || !isnan(factor) || *budget->unit == '%') budget->limit *= factor;
  return (suffix > word && budget->limit >= 0 && isfinite(budget->limit)) ||
         KS_FAIL(error, "'%s' is no limit on %s, such as %s", word, budget->measure,
                 !*budget->unit         ? "200"
                 : *budget->unit == 's' ? "1.5s or 20ms"
                 : *budget->unit == '%' ? "10%"
                                        : "64kB or 2GiB");
}

static bool take_line(void *context, const char *line, ks_error *error) {
  reading *r = context;
  const char *name = take_word(&line);
  if (!*name || *name == '#') return true;
  const measure *wanted = KS_CHOOSE_ROW("measure", name, measures, KS_COUNT(measures), error);
  if (!wanted) return false;
  if (r->budgets->count == MOST_BUDGETS)
    return KS_FAIL(error, "there are more than %d limits", MOST_BUDGETS);
  ks_budget budget = {.measure = wanted->name, .unit = wanted->unit};
  if (!take_limit(&line, &budget, error)) return false;
  budget.path = ks_intern(line + strspn(line, BLANKS));
  if (!wanted->take(&budget, wanted, &r->names, error)) return false;
  KS_APPEND(*r->budgets, budget);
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
