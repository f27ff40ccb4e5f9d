#include "base/clock.h"
#include "base/path.h"
#include "cli/aliases.h"
#include "cli/run/mpirun.h"
#include "cli/run/stand_ins.h"
#include "cli/verbs.h"
#include "cli/wrong_file.h"

#include <string.h>

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

typedef struct {
  const char *const *words;
  size_t count;
  ks_strings operands;
  int status;
} command;

static bool has_right_files(const char *verb, const ks_strings *operands) {
  for (unsigned i = 0; i < operands->count; i++) {
    const char *complaint = ks_wrong_file(operands->at[i], verb, i);
    if (!complaint) continue;
    ks_say("%s", complaint);
    return false;
  }
  return true;
}

static int run_verb(const ks_verb *verb, command *line) {
  ks_options flags = ks_options_defaults();
  bool options_ended = false;
  for (size_t at = 2; at < line->count;) {
    const char *word = line->words[at];
    ks_error error;
    if (!flags.vs) flags.operands_before_vs = line->operands.count;
    if (options_ended || word[0] != '-' || !word[1]) {
      KS_APPEND(line->operands, line->words[at++]);
      options_ended |= verb->options_come_first;
    } else if (strcmp(word, "--") == 0) {
      options_ended = true;
      at++;
    } else if (asks_for_help(word)) {
      ks_buffer help = {0};
      ks_put_verb_help(&help, verb);
      return ks_finish_with(&help);
    } else if (!verb->option_uses) {
      ks_say("kscope %s takes no option %s", verb->name, word);
      return verb->failure_status;
    } else if (!ks_options_take(&flags, line->words, line->count, &at, verb->option_uses, &error)) {
      ks_say("%s", error.text);
      return verb->failure_status;
    }
  }
  bool reads_files = !verb->options_come_first && verb != &ks_verb_help;
  if (reads_files && !has_right_files(verb->name, &line->operands)) return verb->failure_status;
  return verb->run(&flags, &line->operands);
}

static void dispatch(void *argument) {
  command *line = argument;
  for (const ks_alias *alias = ks_aliases; line->count && alias->name; alias++) {
    if (strcmp(ks_path_name(line->words[0]), alias->name) != 0) continue;
    line->status =
        alias->run(&(ks_strings){.at = (const char **)line->words, .count = line->count});
    return;
  }
  for (size_t i = 0; line->count && ks_job_launcher_name(i); i++) {
    if (strcmp(ks_path_name(line->words[0]), ks_job_launcher_name(i)) != 0) continue;
    line->status =
        ks_run_as_stand_in(&(ks_strings){.at = (const char **)line->words, .count = line->count});
    return;
  }
  const char *name = line->count > 1 ? line->words[1] : NULL;
  if (name && strcmp(name, "--version") == 0) {
    ks_buffer version = {0};
    ks_put(&version, "kscope " KS_VERSION "\n");
    line->status = ks_finish_with(&version);
    return;
  }
  if (name && strpbrk(name, "./") && !has_right_files(NULL, &(ks_strings){&name, 1, 0})) return;
  const ks_verb *verb = !name || asks_for_help(name) ? &ks_verb_help : ks_verb_named(name);
  if (!verb) return;
  line->status = verb->failure_status; // stays if memory runs out
  int status = run_verb(verb, line);
  line->status = name ? status : KS_EXIT_BAD_INPUT;
}

int main(int count, char **words) {
  command line = {
      .words = (const char *const *)words, .count = (size_t)count, .status = KS_EXIT_BAD_INPUT};
  ks_clock_choose();
  ks_guarded(dispatch, &line);
  free(line.operands.at);
  return line.status;
}
