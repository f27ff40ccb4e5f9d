// The arithmetic of hardware counters, which few test machines have.
#include "unit.h"

#include "tools/meters/events.h"

#include <math.h>

static const ks_meter_column two_counts = {.term_count = 2, .terms = {{3, 1, 1}, {6, 4, 4}}};

TEST(counts_are_weighted) {
  bool is_estimate = false;
  assert_true(ks_column_value(&two_counts, (double[]){0, 50, 50, 7, 50, 50, 10}, &is_estimate) ==
              47);
  assert_false(is_estimate);
}

TEST(a_shared_counter_is_scaled_and_flagged) {
  bool is_estimate = false;
  assert_true(ks_column_value(&two_counts, (double[]){0, 50, 50, 7, 50, 10, 10}, &is_estimate) ==
              207);
  assert_true(is_estimate);
}

TEST(a_counter_that_never_ran_has_no_value) {
  bool is_estimate = false;
  assert_true(
      isnan(ks_column_value(&two_counts, (double[]){0, 50, 50, 7, 50, 0, 0}, &is_estimate)));
}

TEST(only_sums_have_weights) {
  double weights[KS_MOST_TERMS] = {0};
  assert_true(ks_event_weights(&(ks_event_recipe){.count = 2, .formula = "N0|N1|3|*|-|"}, weights));
  assert_true(weights[0] == 1 && weights[1] == -3);
  assert_false(ks_event_weights(&(ks_event_recipe){.count = 2, .formula = "N0|N1|/|"}, weights));
  assert_false(ks_event_weights(&(ks_event_recipe){.count = 2, .formula = "N0|N1|*|"}, weights));
  assert_false(ks_event_weights(&(ks_event_recipe){.count = 1, .formula = "N0|N5|+|"}, weights));
}

// Told that this is a Skylake, the real PAPI must give Intel's FP_ARITH_INST_RETIRED events.
TEST(papi_translates_flops) {
  setenv("LIBPFM_FORCE_PMU", "skx", true);
  ks_event_recipe recipe;
  double weights[KS_MOST_TERMS] = {0};
  ks_warning_id lack = ks_event_look_up("PAPI_DP_OPS", &recipe);
  ks_event_look_ups_end();
  if (lack) {
    print_message("SKIPPED: PAPI has no PAPI_DP_OPS to translate here (%s)\n",
                  ks_warnings[lack].code);
    return;
  }
  assert_true(recipe.count == 4 && ks_event_weights(&recipe, weights));
  for (int i = 0; i < 4; i++) {
    assert_int_equal(recipe.codes[i].config, 0xc7 | 0x100 << 2 * i);
    assert_true(weights[i] == 1 << i);
  }
}

RUN_TESTS(T(counts_are_weighted), T(a_shared_counter_is_scaled_and_flagged),
          T(a_counter_that_never_ran_has_no_value), T(only_sums_have_weights),
          T(papi_translates_flops))
