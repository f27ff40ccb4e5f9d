// kscope report: lays out saved profiles.
#include "analysis/one_rank.h"
#include "analysis/tally.h"
#include "base/path.h"
#include "cli/run/orphans.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "report/html/source_files.h"
#include "toolkit/output.h"

#include <unistd.h>

static bool find_inputs(ks_strings *files, const ks_strings *named, ks_error *error) {
  KS_EACH (path, *named)
    if (!ks_inputs_expand(files, *path, error)) return false;
  if (named->count) return true;

  ks_strings recovered = ks_recover_orphans();
  KS_EACH (path, recovered)
    ks_say("recovered a run whose launcher was killed: %s", ks_path_shown(*path));
  bool found =
      recovered.count
          ? ks_inputs_expand(files, recovered.at[recovered.count - 1], error)
          : KS_FAIL(error, "name a profile; no killed run was found on this node to recover");
  free(recovered.at);
  return found;
}

static int write_report(const ks_profile *profile, ks_layout *layout, const ks_options *flags) {
  ks_style style = ks_style_for(flags, layout, *flags->output ? -1 : STDOUT_FILENO);
  ks_buffer text = {0};
  layout(&text, profile, &style);
  return ks_finish_into(&text, flags->output);
}

static bool knows_step(const ks_profile *profile, const ks_options *flags) {
  if (!*flags->per) return true;
  ks_names names = ks_names_of(profile, flags->full_names);
  ks_error error;
  bool *is_step = ks_nodes_at(&names, flags->per, &error), is_known = is_step;
  if (!is_known) ks_say("--per: %s", error.text);
  free(is_step);
  ks_names_free(&names);
  return is_known;
}

static bool narrow_to_rank(ks_profile *profile, const ks_options *flags, ks_error *error) {
  int rank = (int)KS_MIN(flags->rank, KS_MAX_RANK);
  if (!flags->given[KS_OPTION_rank] ||
      (profile->ranks.count == 1 && ks_ranks_first(&profile->ranks) == rank))
    return true;
  ks_profile whole = *profile;
  bool has_rank =
      ks_format_for(flags, error)->write == ks_report_json
          ? KS_FAIL(
                error,
                "one rank's figures are no whole profile; with --rank, use --format answers or csv")
          : ks_one_rank(profile, &whole, rank, error);
  ks_profile_free(&whole);
  return has_rank;
}

static bool check_source(const ks_options *flags, ks_layout *layout, ks_error *error) {
  if (!flags->given[KS_OPTION_source]) return true;
  return layout == ks_report_html ? ks_source_folders_check(flags->source, error)
                                  : KS_FAIL(error, "--source needs --format html");
}

static int report(ks_options *flags, const ks_strings *named) {
  ks_error error;
  ks_strings files = {0};
  ks_profile profile;
  const ks_format_entry *format = ks_format_for(flags, &error);
  bool loaded =
      format && check_source(flags, format->write, &error) && find_inputs(&files, named, &error) &&
      ks_inputs_are_spared(&files, flags->output, &error) &&
      ks_inputs_merge(&profile, &files, &error) && narrow_to_rank(&profile, flags, &error);
  free(files.at);
  if (!loaded) return ks_refuse(&error);
  int status = knows_step(&profile, flags) ? write_report(&profile, format->write, flags)
                                           : KS_EXIT_BAD_INPUT;
  ks_profile_free(&profile);
  return status;
}

const ks_verb ks_verb_report = {
    .name = "report",
    .usage = "[OPTION...] [PROFILE...]",
    .summary = "Prints saved profiles or folders of parts, merged as ranks. With none, recovers "
               "killed runs.",
    .option_uses = KS_FOR_REPORT,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = report,
};
