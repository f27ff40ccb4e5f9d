#include "runtime/settings.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/job.h"
#include "catalog/help.h"
#include "catalog/presets.h"
#include "tools/deliver.h"
#include "tools/tool.h"

#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static ks_strings arguments;

// Kokkos sends the arguments twice, and frees them on return.
static void keep(void *given) {
  const ks_strings *words = given;
  arguments.count = 0;
  KS_EACH (word, *words)
    if (*word) KS_APPEND(arguments, ks_intern(*word));
}

void ks_settings_keep_arguments(int count, char **words) {
  ks_guarded(keep,
             &(ks_strings){.at = (const char **)words, .count = count > 0 ? (size_t)count : 0});
}

static const char *preset_tools(void) {
  Dl_info library;
  const ks_preset *preset = dladdr(&arguments, &library) ? ks_preset_of(library.dli_fname) : NULL;
  return preset ? preset->tools : ks_presets[0].tools;
}

static void print_help(void *program) {
  ks_buffer help = {0};
  ks_printf(&help, "usage: %s [--kokkos-tools-args=\"<threshold> OPTION...\"]\n\n",
            (const char *)program);
  ks_printf(&help,
            "This is kscope, running: %s. A number alone is the threshold, in percent of the\n"
            "run. Each option is also a variable, such as KSCOPE_FULL_NAMES.\n\n",
            preset_tools());
  ks_put_option_help(&help, KS_FOR_RUN);
  ks_print(STDOUT_FILENO, &help);
  ks_buffer_free(&help);
}

void ks_settings_print_help(const char *program) { ks_guarded(print_help, (void *)program); }

// A job should not run for nothing because the only tool that it names has a typo.
static void check_tools(ks_options *options) {
  ks_tools tools = {0};
  ks_error error;
  if (!ks_tools_named(&tools, options->tools, &error)) ks_say("%s", error.text);
  if (!tools.count) ks_options_set(options, "tools", preset_tools(), KS_FOR_RUN, &error);
  free(tools.at);
}

static void settle_output(ks_options *options) {
  const char *path = ks_path_absolute(options->output); // the program may change its directory
  const char *launchers_own = *options->live_prefix ? getenv("KSCOPE_OUTPUT") : NULL;
  ks_error error;
  if (!ks_file_check_writable(path, &error)) {
    if (launchers_own) path = launchers_own;
    if (ks_job_leads_node()) ks_say("%s; the report will still be printed", error.text);
  }
  ks_options_set(options, "output", path, KS_FOR_RUN, &error);
}

ks_options ks_settings_settle(void) {
  ks_options options = ks_options_defaults();
  ks_error error;
  ks_options_set(&options, "tools", preset_tools(), KS_FOR_RUN, &error);
  ks_options_read_variables(&options, KS_VARIABLE_PREFIX);
  ks_options_read_words(&options, &arguments);
  ks_options_read_variables(&options, KS_FLAG_PREFIX);
  check_tools(&options);
  if (!*options.run_id) ks_options_set(&options, "run-id", ks_job_run_id(), KS_FOR_RUN, &error);
  if (*options.output) settle_output(&options);
  return options;
}
