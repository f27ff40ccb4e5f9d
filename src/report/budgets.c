#include "report/budgets.h"

#include "base/intern.h"
#include "base/printable.h"
#include "base/units.h"

size_t ks_breach_count(const ks_budgets *budgets) {
  size_t count = 0;
  KS_EACH (budget, *budgets) count += !ks_is_kept(budget);
  return count;
}

static const char *subject_of(const ks_budget *budget) {
  return ks_format("%s of %s", budget->measure,
                   *budget->path ? ks_printable(budget->path) : "the run");
}

static ks_figure figure_of(double value, const char *unit) {
  return *unit == '%' ? ks_percent(value, 100) : ks_amount(value, unit);
}

// A breach must not read as "2.00 s, over 2.00 s".
static const char *verdict_on(const ks_budget *budget) {
  const char *relation = ks_is_kept(budget) ? "within" : budget->is_floor ? "under" : "over";
  ks_figure value = figure_of(budget->value, budget->unit),
            limit = figure_of(budget->limit, budget->unit);
  if (strcmp(value.text, limit.text) != 0)
    return ks_format("%s, %s the limit of %s", value.text, relation, limit.text);
  return ks_format("%.15g%s, %s the limit of %.15g%s", budget->value, budget->unit, relation,
                   budget->limit, budget->unit);
}

static void put_text(ks_buffer *out, const ks_budgets *budgets, const ks_profile *profile,
                     const char *flaw) {
  KS_EACH (budget, *budgets)
    if (!ks_is_kept(budget)) ks_printf(out, "%s: %s\n", subject_of(budget), verdict_on(budget));
  ks_printf(out, "%zu of %zu limit%s kept\n", budgets->count - ks_breach_count(budgets),
            budgets->count, ks_plural((double)budgets->count));
}

static void put_attribute(ks_buffer *out, const char *name, const char *value) {
  ks_printf(out, " %s=\"", name);
  ks_put_markup_text(out, value);
  ks_put(out, "\"");
}

static void put_case(ks_buffer *out, const char *suite, const char *name, const char *verdict,
                     bool has_failed) {
  ks_put(out, "    <testcase");
  put_attribute(out, "classname", suite);
  put_attribute(out, "name", name);
  ks_put(out, has_failed ? "><failure" : "><system-out");
  if (has_failed) put_attribute(out, "message", verdict);
  ks_put(out, ">");
  ks_put_markup_text(out, verdict);
  ks_printf(out, "</%s></testcase>\n", has_failed ? "failure" : "system-out");
}

static void put_junit(ks_buffer *out, const ks_budgets *budgets, const ks_profile *profile,
                      const char *flaw) {
  const char *suite = *profile->program ? ks_format("kscope.%s", profile->program) : "kscope";
  ks_put(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite");
  put_attribute(out, "name", suite);
  ks_printf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"0\" time=\"%.3f\">\n",
            budgets->count + 1, ks_breach_count(budgets) + (flaw != NULL), profile->run.elapsed);
  put_case(out, suite, "the profile is whole", flaw ? flaw : "all ranks finished", flaw);
  KS_EACH (budget, *budgets)
    put_case(out, suite,
             ks_format("%s%s", subject_of(budget), budget->is_floor ? ", at least" : ""),
             verdict_on(budget), !ks_is_kept(budget));
  ks_put(out, "  </testsuite>\n</testsuites>\n");
}

const ks_budget_format ks_budget_formats[KS_BUDGET_FORMAT_COUNT] = {
    {"text", "Each breach, and how many limits were kept.", put_text},
    {"junit", "JUnit's XML, with a test case for each limit.", put_junit}};
