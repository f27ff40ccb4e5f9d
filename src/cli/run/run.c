// kscope run: checks the options, starts the program with the library, and rescues what it leaves.
#include "base/file.h"
#include "base/installation.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "catalog/presets.h"
#include "cli/program.h"
#include "cli/run/environment.h"
#include "cli/run/mpirun.h"
#include "cli/run/parts.h"
#include "cli/run/rescue.h"
#include "cli/run/stand_ins.h"
#include "cli/verbs.h"
#include "job/environment.h"
#include "job/part_files.h"
#include "profile/save.h"
#include "toolkit/output.h"
#include "toolkit/tool.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

typedef struct {
  ks_options flags;   // what outranks the tools-args
  ks_options options; // with the variables and defaults
  ks_rescuer rescuer;
} launch;

static bool check_tools(const ks_options *options, ks_error *error) {
  ks_tools tools = {0};
  bool good = ks_tools_named(&tools, options->tools, error) && ks_format_for(options, error) &&
              ks_tools_named(&tools, ks_options_implied_tools(options, KS_GOES_FIRST), error) &&
              ks_tools_named(&tools, ks_options_implied_tools(options, KS_GOES_LAST), error);
  KS_EACH (tool, tools)
    good = good && ks_tool_check_source(*tool, error) &&
           (!(*tool)->check || (*tool)->check(options, error));
  free(tools.at);
  return good;
}

// Other tools are not loaded here, since loading one may start it.
static bool check_libraries(const ks_options *options, ks_error *error) {
  ks_strings entries = ks_split(options->with, ";");
  bool good = true;
  KS_EACH (entry, entries)
    if (good && strchr(*entry, '/') && access(*entry, R_OK) != 0)
      good = KS_FAIL(error, "--with: cannot read %s: %s", ks_path_shown(*entry), strerror(errno));
  free(entries.at);
  return good &&
         (!strchr(options->preload, '/') || strpbrk(options->preload, ": ") ||
          access(options->preload, R_OK) == 0 ||
          KS_FAIL(error, "--preload: cannot read %s: %s", options->preload, strerror(errno)));
}

// The program may start in another directory.
static void add_libraries(ks_options *flags, const char *list) {
  ks_strings entries = ks_split(list ? list : "", ";");
  const char *tools = getenv("KSCOPE_TOOLS");
  KS_EACH (entry, entries)
    if (strcmp(ks_path_name(*entry), "libkscope_tune.so") == 0) // it works only as the first
      ks_options_put(flags, "tools",
                     ks_format("%s,+tune", flags->given[KS_OPTION_tools] || !tools || !*tools
                                               ? flags->tools
                                               : tools));
    else if (ks_preset_of(*entry) != &ks_presets[0])
      ks_options_put(flags, "with", strchr(*entry, '/') ? ks_path_absolute(*entry) : *entry);
  free(entries.at);
}

// A tool that the user gives Kokkos keeps running, after kscope. Returns the command without it.
static ks_strings adopt_users_tools(ks_options *flags, const ks_strings *command) {
  const char *list = getenv("KOKKOS_TOOLS_LIBS"), *asked_for = flags->with;
  if (!list) list = getenv("KOKKOS_PROFILE_LIBRARY");
  ks_strings rest = {0};
  KS_EACH (word, *command) {
    if (word > command->at && ks_tool_list_in(*word))
      list = ks_tool_list_in(*word);
    else
      KS_APPEND(rest, *word);
  }
  flags->given[KS_OPTION_with] = NULL;
  add_libraries(flags, asked_for);
  add_libraries(flags, list);
  return rest;
}

static bool settle(launch *job, const char *program, ks_error *error) {
  ks_options *options = &job->options;
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (job->flags.given[i]) ks_options_put(options, ks_option_table[i].field, job->flags.given[i]);
  ks_options_put(options, "tools", ks_tools_adjusted(options->tools, ks_launcher_tools(options)));
  if (!check_tools(options, error) || !check_libraries(options, error)) return false;

  if (!*options->run_id) ks_options_put(options, "run-id", ks_job_run_id());
  ks_options_put(&job->flags, "run-id", options->run_id);
  const char *output = *options->output
                           ? ks_path_absolute(options->output)
                           : ks_format("%s/%s", options->folder,
                                       ks_path_name(ks_default_output(program, options->run_id)));
  ks_options_put(options, "output", output);
  if (*job->flags.output) ks_options_put(&job->flags, "output", output);
  // Every rank refuses, or the others would wait for the missing one for ever.
  if (!ks_folder_make(options->folder, error) || !ks_file_check_writable(output, error))
    return false;
  if (output == options->trace_output)
    return KS_FAIL(error, "the profile and the trace cannot both be %s", ks_path_shown(output));

  const char *library = ks_installed_library("libkscope.so");
  if (access(library, R_OK) != 0 || strchr(library, ';'))
    return KS_FAIL(error, "%s is missing, or has a ';' in its path", library);
  if (!ks_live_join(&job->rescuer.live, options->run_id, error)) return false;
  ks_options_put(&job->flags, "live-prefix", job->rescuer.live.prefix);
  // A script's interpreter or mpirun is not the program.
  ks_options_put(&job->flags, "launcher", "-1");
  return true;
}

static void beat(void *context) {
  launch *job = context;
  ks_live_beat(&job->rescuer.live);
  ks_rescue_if_aborting(&job->rescuer);
  ks_interim_tick(&job->rescuer.interim, &job->rescuer.live);
}

static void save_now(void *context) {
  launch *job = context;
  ks_rescue_now(&job->rescuer);
}

static ks_child_end run_watched(launch *job, const ks_strings *command) {
  return ks_child_run(command, &(ks_child_watcher){job, beat, save_now});
}

static int run_program(launch *job, const ks_strings *command) {
  const char *path = ks_program_find(command->at[0]);
  ks_program program = path ? ks_program_inspect(path) : (ks_program){0};
  if (program.is_binary) ks_options_put(&job->flags, "launcher", ks_format("%ld", (long)getpid()));

  ks_export_environment(&job->flags, &job->options, &program);
  if (!program.is_binary) ks_stand_ins_add(&job->rescuer.live);
  ks_strings debugged = job->options.debug ? ks_in_debugger(command) : (ks_strings){0};
  ks_child_end end = run_watched(job, debugged.count ? &debugged : command);
  free(debugged.at);
  bool has_run_jobs = ks_stand_ins_remove(&job->rescuer.live);
  if (end.started && !ks_rescue_after_program(&job->rescuer, &end) && !has_run_jobs &&
      ks_job_place_from_environment().rank == 0)
    ks_say("no Kokkos event arrived from %s: %s", command->at[0], ks_program_why_silent(&program));
  free(program.libraries.at);
  return end.status;
}

// mpirun does not pass the environment to other nodes, so each rank gets a launcher and flags.
static ks_strings flags_for_ranks(const launch *job) {
  ks_options options = job->options;
  ks_style style =
      ks_style_for(&options, ks_report_text, STDERR_FILENO); // the ranks see only a pipe
  ks_options_put(&options, "width", ks_format("%zu", style.width));
  ks_options_put(&options, "color", style.color ? "always" : "never");
  ks_strings words = {0};

  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (options.given[i] && ks_option_table[i].uses & KS_FOR_RUN)
      KS_APPEND(words, ks_format("--%s=%s", ks_option_flag(&ks_option_table[i]), options.given[i]));

  return words;
}

static int run_job(launch *job, const ks_strings *command) {
  ks_strings flags = flags_for_ranks(job);
  const char *program;
  ks_strings wrapped = ks_job_with_launchers(command, &flags, &program);
  if (!program) {
    ks_say(
        "cannot find the program among the arguments of %s, so ranks on other nodes may be missed; "
        "to be sure, use: %s ... kscope run PROGRAM",
        command->at[0], command->at[0]);
    ks_export_environment(&job->flags, &job->options, &(ks_program){0});
  }
  ks_child_end end = run_watched(job, program ? &wrapped : command);
  if (!program) ks_rescue_after_program(&job->rescuer, &end);
  ks_rescue_after_job(&job->rescuer, &job->options);
  free(wrapped.at);
  free(flags.at);
  return end.status;
}

static const char *program_in(const ks_strings *command) {
  const char *program = NULL;
  if (ks_is_job_launcher(command))
    free(ks_job_with_launchers(command, &(ks_strings){0}, &program).at);
  return program ? program : command->at[0];
}

static int launch_command(const ks_options *flags, const ks_strings *command) {
  launch job = {.flags = *flags, .options = ks_options_defaults()};
  if (!ks_options_read_variables(&job.options, KS_VARIABLE_PREFIX)) return KS_EXIT_LAUNCHER_FAILED;
  ks_error error;
  if (!settle(&job, program_in(command), &error)) {
    if (ks_job_leads_node()) ks_say("%s", error.text);
    return KS_EXIT_LAUNCHER_FAILED;
  }
  job.rescuer.date = ks_clock_moment().date;
  ks_parts_begin(ks_parts_folder(job.options.output, job.options.run_id),
                 ks_is_job_launcher(command) ? -1 : ks_job_place_from_environment().rank,
                 job.rescuer.date);
  int status = ks_is_job_launcher(command) ? run_job(&job, command) : run_program(&job, command);
  ks_live_leave(&job.rescuer.live);
  return status;
}

static int run(ks_options *flags, const ks_strings *words) {
  ks_strings command = adopt_users_tools(flags, words);
  if (!command.count) ks_say("no program to run; usage: kscope run %s", ks_verb_run.usage);
  int status = command.count ? launch_command(flags, &command) : KS_EXIT_LAUNCHER_FAILED;
  free(command.at);
  return status;
}

int ks_run_as_stand_in(const ks_strings *called) {
  ks_strings words = {0};
  KS_EACH (word, *called) KS_APPEND(words, word == called->at ? ks_path_name(*word) : *word);
  ks_options flags = ks_options_defaults();
  int status = KS_EXIT_LAUNCHER_FAILED;
  if (!ks_stand_ins_leave()) {
    ks_say("this %s is a link to kscope, which works only under the kscope run that made it",
           words.at[0]);
  } else if (program_in(&words) == words.at[0]) { // as in "srun --version"
    KS_APPEND(words, NULL);
    execvp(words.at[0], (char *const *)words.at);
    ks_say("cannot run %s: %s", words.at[0], strerror(errno));
  } else if (ks_options_read_variables(&flags, KS_FLAG_PREFIX)) {
    status = run(&flags, &words);
  }
  free(words.at);
  return status;
}

const ks_verb ks_verb_run = {
    .name = "run",
    .usage = "[OPTION...] [--] PROGRAM [ARGUMENT...]",
    .summary = "Profiles a program, prints the report and saves the profile.",
    .option_uses = KS_FOR_RUN,
    .options_come_first = true,
    .failure_status = KS_EXIT_LAUNCHER_FAILED,
    .run = run,
};
