// apex.conf, up to the options with which apex_exec would start the program.
#include "fuzz.h"

#include "base/file.h"
#include "compat/apex/commands/commands.h"
#include "toolkit/command.h"

#include <math.h>

static int check_options(ks_options *flags, const ks_strings *command) {
  REQUIRE(flags->period > 0 && isfinite(flags->period));
  REQUIRE(flags->apex_scatter >= 0 && flags->apex_scatter <= 100);
  return KS_EXIT_OK;
}

void fuzz_one(const ks_buffer *input) {
  const char *words[] = {"apex_exec", "program"};
  ks_error error;
  fuzz_enter_folder();
  REQUIRE(ks_file_write("apex.conf", input, &error));
  clearenv(); // the file sets variables
  ks_run_apex_exec(&(ks_strings){.at = words, .count = KS_COUNT(words)}, check_options);
}
