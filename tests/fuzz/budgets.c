// The limits that kscope assert reads.
#include "fuzz.h"

#include "analysis/budgets.h"
#include "base/buffer.h"

#include <math.h>

void fuzz_one(const ks_buffer *input) {
  ks_budgets budgets = {0};
  ks_error error;
  ks_budgets_measure(&budgets, fuzz_file_with(input), fuzz_sample_profile(), &error);
  KS_EACH (budget, budgets)
    REQUIRE(budget->limit >= 0 && isfinite(budget->limit) && isfinite(budget->value));
  free(budgets.at);
}
