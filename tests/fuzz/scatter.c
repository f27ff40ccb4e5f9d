// APEX's two kinds of sample files, and the plots that are made from them.
#include "fuzz.h"

#include "base/file.h"
#include "compat/apex/commands/commands.h"

void fuzz_one(const ks_buffer *input) {
  const char *script = "scatterplot.py";
  const ks_strings words = {.at = &script, .count = 1};
  ks_error error;
  fuzz_enter_folder();
  REQUIRE(ks_file_write("apex_task_samples.0.csv", input, &error));
  REQUIRE(ks_file_write("apex_counter_samples.0.csv", input, &error));
  ks_run_task_scatterplot(&words);
  ks_run_counter_scatterplot(&words);
  fuzz_check_plots();
}
