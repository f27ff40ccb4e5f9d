// kscope study: scaling, sweeps and histories over many runs.
#include "report/study/study.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"
#include "cli/study/read.h"
#include "cli/verbs.h"
#include "job/inputs.h"
#include "toolkit/output.h"

#include <unistd.h>

enum { LABELS_IN_BRIEF = 15 };

static const ks_study_format *format_for(const ks_options *flags, ks_error *error) {
  if (!flags->given[KS_OPTION_format])
    for (size_t i = 0; i < KS_STUDY_FORMAT_COUNT; i++)
      if (ks_ends_with(flags->output, ks_format(".%s", ks_study_formats[i].name)))
        return &ks_study_formats[i];
  return KS_CHOOSE_ROW("format", flags->format, ks_study_formats, KS_STUDY_FORMAT_COUNT, error);
}

// A folder is one run if it holds parts, and else stands for the profiles in it.
static bool find_runs(ks_strings *runs, const ks_strings *named, ks_error *error) {
  KS_EACH (path, *named) {
    ks_strings one = {0};
    bool is_one = ks_inputs_expand(&one, *path, error);
    free(one.at);
    ks_strings inside =
        is_one ? (ks_strings){0} : ks_folder_list(ks_without_suffix(*path, "/"), "", ".json");
    if (is_one) KS_APPEND(*runs, *path);
    KS_EACH (file, inside) KS_APPEND(*runs, *file);
    free(inside.at);
    if (!is_one && !inside.count)
      return KS_FAIL(error, "%s is a folder with no *.json profiles in it", *path);
  }
  return runs->count || KS_FAIL(error, "usage: kscope study %s", ks_verb_study.usage);
}

static int write_study(const ks_study *study, ks_study_layout *layout, const ks_options *flags) {
  bool is_for_people = layout == ks_study_text || layout == ks_study_html,
       has_threshold = flags->given[KS_OPTION_threshold];
  ks_style style = ks_style_for(flags, NULL, *flags->output ? -1 : STDOUT_FILENO);
  style.is_brief = !has_threshold && !flags->given[KS_OPTION_rows];
  if (style.is_brief) style.rows = LABELS_IN_BRIEF;
  if (!is_for_people && !has_threshold) style.threshold = 0;
  if (layout == ks_study_csv) { // which has no place for them
    KS_EACH (one, study->left_out)
      ks_say("%s is left out, since %s", ks_printable(ks_path_shown(one->path)),
             ks_printable(one->reason));
    KS_EACH (note, study->notes) ks_say("%s", *note);
  }
  ks_buffer text = {0};
  layout(&text, study, &style);
  return ks_finish_into(&text, flags->output);
}

static int study(ks_options *flags, const ks_strings *named) {
  ks_study_request request = {.is_scaling = flags->given[KS_OPTION_scaling],
                              .is_weak = flags->scaling == KS_SCALING_WEAK,
                              .by = flags->by,
                              .ignore = flags->ignore,
                              .load = ks_inputs_load};
  ks_error error;
  ks_strings paths = {0};
  ks_digests digests = {0};
  ks_study made = {0};
  const ks_study_format *format = format_for(flags, &error);
  bool good = format && find_runs(&paths, named, &error) &&
              ks_inputs_are_spared(&paths, flags->output, &error) &&
              ks_read_digests(&digests, &paths, flags->full_names, &error) &&
              ks_study_of(&made, &digests, &request, &error);
  int status = good ? write_study(&made, format->write, flags) : ks_refuse(&error);
  KS_EACH (digest, digests) ks_digest_free(digest);
  free(digests.at);
  free(paths.at);
  ks_study_free(&made);
  return status;
}

const ks_verb ks_verb_study = {
    .name = "study",
    .usage = "[OPTION...] PROFILE...",
    .summary = "Finds what varies between many runs, and gives their scaling or their history.",
    .option_uses = KS_FOR_STUDY,
    .failure_status = KS_EXIT_BAD_INPUT,
    .run = study,
};
