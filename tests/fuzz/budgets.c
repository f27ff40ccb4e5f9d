// The limits that kscope assert reads.
#include "fuzz.h"

#include "report/budgets.h"

#include <math.h>

void fuzz_one(const ks_buffer *input) {
  ks_budgets budgets = {0};
  ks_error error;
  ks_budgets_measure(&budgets, fuzz_file_with(input), fuzz_sample_profile(), &error);
  KS_EACH (budget, budgets)
    REQUIRE(budget->limit >= 0 && isfinite(budget->limit) && isfinite(budget->value));
  ks_buffer out = {0};
  for (size_t i = 0; i < KS_BUDGET_FORMAT_COUNT; i++)
    ks_budget_formats[i].write(&out, &budgets, fuzz_sample_profile(), NULL);
  ks_buffer_free(&out);
  free(budgets.at);
}
