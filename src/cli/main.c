#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/apex/apex.h"
#include "cli/timer_readers.h"
#include "cli/verbs.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const ks_verb *const ks_verbs[] = {
    &ks_verb_run, &ks_verb_report,   &ks_verb_diff,   &ks_verb_assert, &ks_verb_timeline,
    &ks_verb_top, &ks_verb_roofline, &ks_verb_doctor, &ks_verb_help,   NULL};

// The other names that this program is installed under.
static const struct {
  const char *name;
  int (*run)(const ks_strings *words);
} other_commands[] = {{"kp_reader", ks_run_timer_reader},
                      {"kp_json_writer", ks_run_timer_reader},
                      {"apex_exec", ks_run_apex_exec},
                      {"apex-treesummary.py", ks_run_tree_summary},
                      {"counter_scatterplot.py", ks_run_counter_scatterplot},
                      {"task_scatterplot.py", ks_run_task_scatterplot}};

const ks_verb *ks_verb_named(const char *name) {
  ks_strings names = {0};
  for (const ks_verb *const *verb = ks_verbs; *verb; verb++) KS_APPEND(names, (*verb)->name);
  int index = ks_name_index(name, &names);
  if (index < 0) ks_say("%s", ks_unknown_name("command", name, &names));
  free(names.at);
  return index < 0 ? NULL : ks_verbs[index];
}

int ks_finish_with(ks_buffer *text) {
  bool written = ks_write_all(STDOUT_FILENO, text->bytes, text->size) || errno == EPIPE;
  if (!written) ks_say("cannot write to standard output: %s", strerror(errno));
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : KS_EXIT_BAD_INPUT;
}

int ks_finish_into(ks_buffer *text, const char *path) {
  if (!*path) return ks_finish_with(text);
  ks_error error;
  bool written = ks_file_write(path, text, &error);
  if (!written) ks_say("%s", error.text);
  ks_buffer_free(text);
  return written ? KS_EXIT_OK : KS_EXIT_BAD_INPUT;
}

static bool asks_for_help(const char *word) {
  return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

typedef struct {
  const char *const *words;
  size_t count;
  ks_strings operands;
  int status;
} command;

static int run_verb(const ks_verb *verb, command *line) {
  ks_options flags = ks_options_defaults();
  bool options_ended = false;
  for (size_t at = 2; at < line->count;) {
    const char *word = line->words[at];
    ks_error error;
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
  return verb->run(&flags, &line->operands);
}

static void dispatch(void *argument) {
  command *line = argument;
  for (size_t i = 0; line->count && i < KS_COUNT(other_commands); i++) {
    if (strcmp(ks_path_name(line->words[0]), other_commands[i].name) != 0) continue;
    line->status = other_commands[i].run(
        &(ks_strings){.at = (const char **)line->words, .count = line->count});
    return;
  }
  const char *name = line->count > 1 ? line->words[1] : NULL;
  if (name && strcmp(name, "--version") == 0) {
    ks_buffer version = {0};
    ks_put(&version, "kscope " KS_VERSION "\n");
    line->status = ks_finish_with(&version);
    return;
  }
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
