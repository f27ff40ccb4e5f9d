#include "compat/kokkos_tools/timer_readers.h"

#include "base/path.h"
#include "base/text.h"
#include "compat/kokkos_tools/kernel_timer_layout.h"
#include "job/inputs.h"
#include "report/report.h"
#include "toolkit/command.h"

#include <stdio.h>
#include <string.h>

enum { UPSTREAM_FAILURE = 255 };

static bool writes_json(const char *command) {
  return strcmp(ks_path_name(command), "kp_json_writer") == 0;
}

static bool read_words(const ks_strings *words, ks_timer_table *table, ks_strings *files,
                       ks_error *error) {
  for (size_t at = 1; at < words->count; at++) {
    const char *word = words->at[at];
    bool is_delimiter = strcmp(word, "--delimiter") == 0,
         is_width = strcmp(word, "--fixed-width") == 0;
    if ((is_delimiter || is_width) && (++at == words->count || !*words->at[at]))
      return KS_FAIL(error, "%s needs a value", word);
    if (is_delimiter)
      table->delimiter = *words->at[at];
    else if (is_width)
      table->has_fixed_width = strtol(words->at[at], NULL, 10) != 0;
    else if (ks_starts_with(word, "--"))
      ks_say("ignoring the unknown option %s", word);
    else if (!ks_inputs_expand(files, word, error))
      return false;
  }
  return true;
}

int ks_run_timer_reader(const ks_strings *words) {
  ks_timer_table table = {.delimiter = ' '};
  ks_strings files = {0};
  ks_profile profile;
  ks_error error;
  bool is_good = read_words(words, &table, &files, &error), has_files = files.count > 0;
  is_good = is_good && (!has_files || ks_inputs_merge(&profile, &files, &error));
  free(files.at);
  if (!is_good)
    ks_say("%s", error.text);
  else if (!has_files)
    fprintf(stderr, "Did you specify any data files on the command line!\nUsage: %s%s FILE...\n",
            ks_path_name(words->at[0]),
            writes_json(words->at[0]) ? "" : " [--delimiter C] [--fixed-width 1]");
  if (!is_good || !has_files) return UPSTREAM_FAILURE;

  ks_buffer text = {0};
  if (writes_json(words->at[0]))
    ks_report_kernel_timer_json(&text, &profile, NULL);
  else
    ks_put_timer_table(&text, &profile, table);
  ks_profile_free(&profile);
  return ks_finish_with(&text);
}
