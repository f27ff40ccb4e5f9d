// kscope roofline: this machine's ceilings, and a profile's kernels under them.
#include "base/file.h"
#include "base/path.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "roofline/gpu.h"
#include "roofline/show.h"
#include "roofline/store.h"
#include "toolkit/fresh_name.h"

#include <unistd.h>

static bool load(ks_profile *profile, const ks_options *flags, const ks_strings *named,
                 ks_error *error) {
  ks_strings files = {0}, work = {.at = (const char *[]){flags->work}, .count = 1};
  bool good = true;
  KS_EACH (path, *named) good = good && ks_inputs_expand(&files, *path, error);
  good = good && ks_inputs_are_spared(&files, flags->output, error) &&
         ks_inputs_are_spared(&work, flags->output, error) &&
         (!*flags->output || ks_file_check_writable(flags->output, error)) &&
         ks_inputs_merge(profile, &files, error);
  free(files.at);
  return good;
}

static bool find_kernels(ks_roofline *roofline, const ks_options *flags, const ks_style *style,
                         ks_error *error) {
  ks_work work;
  bool found = ks_work_read(&work, flags->work, error) &&
               ks_roofline_find_kernels(roofline, &work, style, error) &&
               (roofline->kernels.count || KS_FAIL(error, KS_ROOFLINE_REMEDY));
  ks_work_free(&work);
  return found;
}

// Mistakes in the input come to light before the seconds that measuring takes.
static int show(ks_roofline *roofline, const ks_options *flags) {
  const ks_profile *profile = roofline->profile;
  ks_style style = ks_roofline_style(flags, STDOUT_FILENO);
  ks_ceilings_origin origin = flags->remeasure ? KS_MEASURED : KS_STORED_OR_MEASURED;
  ks_error error;
  if ((profile && !find_kernels(roofline, flags, &style, &error)) ||
      !(ks_roofline_choose_gpu(roofline) || ks_ceilings_get(&roofline->ceilings, origin, &error)))
    return ks_refuse(&error);
  if (profile) ks_roofline_place_kernels(roofline, flags->nodes);
  ks_buffer text = {0};
  ks_roofline_put_tables(&text, roofline, &style);
  int status = ks_finish_with(&text);
  if (!profile) return status;

  const char *path = *flags->output
                         ? flags->output
                         : ks_fresh_name(profile->program, profile->run_id, -1, "roofline.svg");
  if (!ks_roofline_save_plot(roofline, path, &error)) return ks_refuse(&error);
  if (!*flags->output) ks_say("saved the roofline as %s", ks_path_shown(path));
  return status;
}

static int roofline(ks_options *flags, const ks_strings *named) {
  if (!named->count && (*flags->output || *flags->work))
    return ks_refuse(
        &(ks_error){"name a profile; without one there are only the ceilings to print"});
  if (!named->count) return show(&(ks_roofline){0}, flags);
  ks_profile profile;
  ks_error error;
  if (!load(&profile, flags, named, &error)) return ks_refuse(&error);
  ks_roofline found = {.profile = &profile};
  int status = show(&found, flags);
  free(found.kernels.at);
  ks_profile_free(&profile);
  return status;
}

const ks_verb ks_verb_roofline = {
    .name = "roofline",
    .usage = "[OPTION...] [PROFILE...]",
    .summary = "Prints this machine's ceilings, and plots a profile's kernels under them.",
    .option_uses = KS_FOR_ROOFLINE,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = roofline,
};
