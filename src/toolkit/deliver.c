#include "toolkit/deliver.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/machine.h"
#include "base/path.h"
#include "job/part_files.h"
#include "profile/resolve.h"
#include "profile/save.h"
#include "toolkit/tool.h"

#include <sys/stat.h>

static bool will_report(const ks_tool *tool) {
  return tool->report && !(tool->skips_report && tool->skips_report());
}

bool ks_wants_merge(const ks_options *options) {
  ks_tools tools = ks_tools_of(options);
  bool wanted = *options->output;
  KS_EACH (tool, tools) wanted |= will_report(*tool);
  free(tools.at);
  return wanted;
}

static void print_each(const ks_profile *profile, const ks_options *options, bool is_own) {
  ks_tools tools = ks_tools_of(options);
  KS_EACH (tool, tools) {
    if (is_own && (*tool)->report_own) (*tool)->report_own(profile, options);
    if (!is_own && will_report(*tool)) (*tool)->report(profile, options);
  }
  free(tools.at);
}

void ks_print_reports(ks_profile *profile, const ks_options *options) {
  ks_profile_resolve(profile);
  print_each(profile, options, false);
}

void ks_print_own_reports(const ks_profile *profile, const ks_options *options) {
  print_each(profile, options, true);
}

// The output's disk may have filled, or its folder vanished, while the job ran.
static bool save_elsewhere(const ks_profile *profile, const char **path) {
  const char *temporary = getenv("TMPDIR");
  ks_error ignored;
  *path = ks_default_output(profile->program, profile->run_id);
  if (ks_profile_save(profile, path, &ignored)) return true;
  *path = ks_format("%s/%s", temporary && *temporary ? temporary : "/tmp", ks_path_name(*path));
  // Anybody could have put a link there under this name.
  struct stat taken;
  return lstat(*path, &taken) != 0 && ks_profile_save(profile, path, &ignored);
}

ks_delivery ks_deliver(ks_profile *profile, const ks_options *options) {
  ks_profile_resolve(profile);
  // Saving comes first, as a job that is being killed may have time for only one of the two.
  const char *path = options->output;
  ks_error error;
  ks_delivery delivery = !*path || ks_profile_save(profile, &path, &error) ? KS_SAVED
                         : !ks_file_is_stream(path) && save_elsewhere(profile, &path)
                             ? KS_SAVED_ELSEWHERE
                             : KS_NOT_SAVED;
  ks_options shown = *options;
  shown.quiet &= delivery == KS_SAVED;
  ks_print_reports(profile, &shown);
  if (delivery == KS_NOT_SAVED)
    ks_say("%s; the profile was not saved", error.text);
  else if (delivery == KS_SAVED_ELSEWHERE)
    ks_say("%s; saved the profile as %s on %s instead", error.text, path, ks_host_name());
  else if (*path && !options->quiet)
    ks_say("saved the profile as %s", ks_path_shown(path));
  return delivery;
}

const char *ks_parts_folder_for(const ks_options *options, const char *program) {
  return ks_parts_folder(*options->output ? options->output
                                          : ks_default_output(program, options->run_id),
                         options->run_id);
}
