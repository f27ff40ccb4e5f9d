#include "runtime/settings.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"
#include "catalog/help.h"
#include "connectors/foreign/foreign.h"
#include "job/environment.h"
#include "toolkit/host.h"
#include "toolkit/output.h"

#include <errno.h>
#include <unistd.h>

static const char *chosen_tools, *chosen_words = "";
static _Atomic bool is_settled;

// Kokkos sends the arguments twice, and frees them on return.
static void keep(void *words) { ks_host_set_arguments(words); }

void ks_settings_keep_arguments(int count, char **words) {
  static bool has_told;
  if (is_settled && count > 1 && !has_told && ks_job_leads_node()) {
    ks_say("the tools-args came after another runtime had started kscope, and are ignored; "
           "give them as flags or variables");
    has_told = true;
  }
  ks_guarded(keep,
             &(ks_strings){.at = (const char **)words, .count = count > 0 ? (size_t)count : 0});
}

void ks_settings_choose(const char *tools, const char *words) {
  chosen_tools = tools;
  chosen_words = words;
}

static bool chose_foreign(void) { return chosen_tools && ks_foreign_is_named(chosen_tools); }

static ks_chain_start chain_start(void) {
  if (!chosen_tools) return ks_chain_as_listed();
  return chose_foreign() ? (ks_chain_start){KS_NO_TOOLS, chosen_tools}
                         : (ks_chain_start){chosen_tools, ""};
}

static void print_help(void *program) {
  ks_chain_start start = chain_start();
  ks_buffer help = {0};
  ks_printf(&help, "usage: %s [--kokkos-tools-args=\"<threshold> OPTION...\"]\n\n",
            (const char *)program);
  ks_printf(&help,
            "This is kscope, running: %s. A number alone is the threshold, in percent of the\n"
            "run. Each option is also a variable, such as KSCOPE_FULL_NAMES.\n\n",
            start.tools);
  ks_put_option_help(&help, KS_FOR_RUN, ks_put_help_entry);
  ks_print(STDOUT_FILENO, &help);
  ks_buffer_free(&help);

  ks_chain chain = {0};
  ks_chain_add_libraries(&chain, start.followers);
  KS_EACH (link, chain)
    if (link->library) ks_foreign_print_help(link->library, program);
  free(chain.at);
}

void ks_settings_print_help(const char *program) { ks_guarded(print_help, (void *)program); }

static void read_options(ks_options *options, bool shares_arguments) {
  ks_strings words = ks_split(chosen_words, " \t");
  if (chose_foreign() && *chosen_words) {
    ks_host_set_arguments(
        &(ks_strings){.at = (const char *[]){program_invocation_name, chosen_words}, .count = 2});
  } else {
    ks_options_read_words(options, &words, false);
  }
  free(words.at);
  ks_options_read_variables(options, KS_VARIABLE_PREFIX);
  ks_options_read_words(options, ks_host_arguments(), shares_arguments);
  ks_options_read_variables(options, KS_FLAG_PREFIX);
}

// What the launcher loads by default is no sign that the user wants it.
static void add_loaded_sources(ks_chain *chain, const ks_options *options, int sequence) {
  const char *unasked = *options->live_prefix ? KS_LAUNCHER_TOOLS : "";
  ks_error is_not_loaded;
  for (const ks_tool *const *tool = ks_all_tools; *tool; tool++)
    if ((*tool)->source && !ks_list_has(unasked, (*tool)->name) &&
        ks_source_check_loaded((*tool)->source, &is_not_loaded))
      ks_chain_add(chain, (ks_chain_link){.tool = *tool, .sequence = sequence});
}

static void build_chain(ks_chain *chain, const ks_options *options, const char *default_tools,
                        const ks_chain *following) {
  int first = ks_host_own_sequence();
  ks_chain_add_tools(chain, ks_options_implied_tools(options, KS_GOES_FIRST), first);
  size_t selectors = chain->count;
  ks_chain_add_tools(chain, options->tools, first);
  // A job should not run for nothing because the only tool that it names has a typo.
  if (chain->count == selectors) ks_chain_add_tools(chain, default_tools, first);
  add_loaded_sources(chain, options, first);
  KS_EACH (link, *following) ks_chain_add(chain, *link);
  ks_chain_add_libraries(chain, options->with);
  ks_chain_add_tools(chain, ks_options_implied_tools(options, KS_GOES_LAST), first);
}

static void settle_output(ks_options *options) {
  const char *path = ks_path_absolute(options->output); // the program may change its directory
  const char *launchers_own = *options->live_prefix ? getenv("KSCOPE_OUTPUT") : NULL;
  ks_error error;
  if (!ks_file_check_writable(path, &error)) {
    if (launchers_own) path = launchers_own;
    if (ks_job_leads_node()) ks_say("%s; the report will still be printed", error.text);
  }
  if (!ks_file_is_stream(path) && ks_job_is_helper_of_rank()) // the name is the job's
    path = ks_path_tagged(
        path, ks_format("helper-%d-%ld", ks_job_place_from_environment().rank, (long)getpid()));
  ks_options_put(options, "output", path);
}

ks_options ks_settings_settle(ks_chain *chain) {
  ks_options options = ks_options_defaults();
  ks_chain following = {0};
  ks_chain_start start = chain_start();
  ks_chain_add_libraries(&following, start.followers);
  read_options(&options, ks_chain_has_foreign(&following) || getenv(KS_FLAG_PREFIX "WITH") ||
                             getenv(KS_VARIABLE_PREFIX "WITH"));
  if (*options.live_prefix && !chosen_tools && strcmp(start.tools, ks_presets[0].tools) == 0)
    start.tools = ks_launcher_tools(&options);
  ks_options_put(&options, "tools", ks_tools_adjusted(options.tools, start.tools));
  build_chain(chain, &options, start.tools, &following);
  free(following.at);
  ks_options_put(&options, "tools", ks_chain_tool_names(chain));
  if (!*options.run_id) ks_options_put(&options, "run-id", ks_job_run_id());
  if (*options.output) settle_output(&options);
  is_settled = true;
  return options;
}
