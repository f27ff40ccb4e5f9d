// apex_exec: turns APEX's flags and variables into the options of kscope run.
#include "base/intern.h"
#include "base/lines.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "base/text.h"
#include "compat/apex/commands/commands.h"
#include "job/environment.h"
#include "toolkit/command.h"

#include <string.h>
#include <unistd.h>

#define PREFIX "--apex:"
#define APEX_IGNORED "has no effect: "
#define APEX_HEAP                                                                                  \
  "tools+=heap heap-report=memory_report.%r.txt source-lines=on apex-outputs+=details"

typedef struct {
  const char *flag, *operand, *variable, *fallback, *options, *help;
} row;

static const row rows[] = {
#define APEX_FLAG(...) {__VA_ARGS__},
#include "compat/apex/commands/flags.def"
#undef APEX_FLAG
    {0}};

static int show_usage(void) {
  ks_buffer text = {0};
  ks_put(&text, "Usage:\napex_exec <APEX options> executable <executable options>\n\n"
                "This is kscope. Each option takes '-' or '_' alike:\n");
  for (const row *r = rows; r->flag; r++)
    if (*r->flag)
      ks_printf(&text, "    %-32s %s\n", ks_format(PREFIX "%s %s", r->flag, r->operand), r->help);
  ks_finish_with(&text);
  return KS_APEX_FAILURE;
}

static const row *row_of_flag(const char *flag, ks_error *error) {
  if (*flag) return KS_CHOOSE_ROW("flag " PREFIX, flag, rows, KS_COUNT(rows) - 1, error);
  ks_error_set(error, PREFIX " lacks the name of a flag");
  return NULL;
}

static bool is_first_rank(void) { return ks_job_place_from_environment().rank == 0; }

// The program's own arguments are never read.
static bool take_flags(const ks_strings *words, size_t *at, bool *wants_help, ks_error *error) {
  for (; *at < words->count && *words->at[*at] == '-'; ++*at) {
    const char *word = words->at[*at];
    if (strcmp(word, "--") == 0) return ++*at;
    if (strcmp(word, "-h") == 0 || strcmp(word, "--help") == 0) word = PREFIX "help";
    if (!ks_starts_with(word, PREFIX)) return KS_FAIL(error, "%s is not an " PREFIX " flag", word);
    const row *r = row_of_flag(word + strlen(PREFIX), error);
    if (!r) return false;
    if (*r->operand && ++*at == words->count) return KS_FAIL(error, "%s needs a value", word);
    if (*r->variable) setenv(r->variable, *r->operand ? words->at[*at] : "1", true);
    if (ks_starts_with(r->help, APEX_IGNORED) && is_first_rank()) ks_say("%s %s", word, r->help);
    if (strcmp(r->flag, "quiet") == 0) setenv("APEX_SCREEN_OUTPUT", "0", true);
    *wants_help |= r == rows;
  }
  return true;
}

static bool take_settings(void *unused, const char *line, ks_error *error) {
  ks_strings words = ks_split(ks_intern_bytes(line, strcspn(line, "#")), " \t");
  bool good = true;
  KS_EACH (word, words) {
    const char *equals = strchr(*word, '=');
    if (equals && ks_starts_with(*word, "APEX_"))
      setenv(ks_intern_bytes(*word, equals - *word), equals + 1, false);
    else
      good = KS_FAIL(error, "'%s' is not APEX_NAME=VALUE", *word);
  }
  free(words.at);
  return good;
}

static bool read_configuration(ks_error *error) {
  return access("apex.conf", F_OK) != 0 ||
         ks_file_each_line("apex.conf", take_settings, NULL, error);
}

static const char *value_of(const char *variable) {
  const char *value = getenv(variable);
  for (const row *r = rows; r->flag && !(value && *value); r++)
    if (strcmp(r->variable, variable) == 0) return r->fallback;
  return value ? value : "";
}

static bool is_on(const row *r) {
  return *r->operand ? *value_of(r->variable) : ks_means_yes(value_of(r->variable));
}

static bool apply(ks_options *flags, const char *setting, const char *value, ks_error *error) {
  size_t name_length = strcspn(setting, "+=");
  const char *name = ks_intern_bytes(setting, name_length), *given = strchr(setting, '=') + 1;
  if (strcmp(given, "$") == 0) given = value;
  for (size_t i = 0; i < KS_OPTION_COUNT && setting[name_length] == '+'; i++) {
    const char *list = ks_same_name(name, ks_option_table[i].field) ? flags->given[i] : NULL;
    if (list && strcmp(list, ",") != 0)
      given = ks_list_has(list, given) ? list : ks_format("%s,%s", list, given);
  }
  return ks_options_set(flags, name, given, KS_FOR_RUN, error);
}

static bool apply_all(ks_options *flags, const char *settings, const char *value, ks_error *error) {
  ks_strings each = ks_split(settings, " ");
  bool good = true;
  KS_EACH (setting, each) good = good && apply(flags, *setting, value, error);
  free(each.at);
  return good;
}

static bool apply_scaled(ks_options *flags, const char *option, const char *variable, double factor,
                         ks_error *error) {
  char *end;
  double number = strtod(value_of(variable), &end);
  return (!*end && number > 0 &&
          ks_options_set(flags, option, ks_format("%.9g", number * factor), KS_FOR_RUN, error)) ||
         KS_FAIL(error, "%s: '%s' is not a usable number", variable, value_of(variable));
}

// APEX takes any text, and chooses by itself for one that it does not know.
static bool apply_policy(ks_options *flags, ks_error *error) {
  static const char *const shared[] = {"simulated_annealing", "exhaustive", "random"};
  const char *policy = value_of("APEX_KOKKOS_TUNING_POLICY");
  if (!*policy || apply(flags, "tune-strategy=$", policy, error)) return true;
  for (size_t i = 0; i < KS_COUNT(shared); i++)
    if (strncasecmp(policy, shared[i], KS_MIN(strlen(policy), strlen(shared[i]))) == 0)
      return apply(flags, "tune-strategy=$", shared[i], error);
  if (is_first_rank())
    ks_say("APEX_KOKKOS_TUNING_POLICY: kscope has no '%s', and searches adaptively", policy);
  return true;
}

static bool translate(ks_options *flags, ks_error *error) {
  const char *folder = value_of("APEX_OTF2_ARCHIVE_PATH");
  bool good =
      apply_all(flags, "tools=apex-report source-lines=off apex-outputs=, apex-archive=$",
                ks_format("%s/%s.otf2", folder, value_of("APEX_OTF2_ARCHIVE_NAME")), error) &&
      apply_policy(flags, error) &&
      apply_scaled(flags, "period", "APEX_PROC_PERIOD", 1e-6, error) &&
      apply_scaled(flags, "apex-scatter", "APEX_SCATTERPLOT_FRACTION", 100, error);
  for (const row *r = rows; good && r->flag; r++) {
    if (!*r->variable || !is_on(r)) continue;
    good = apply_all(flags, r->options, value_of(r->variable), error) ||
           KS_FAIL(error, "%s: %s", r->variable, error->text);
  }
  const char *metrics = value_of("APEX_ROCPROF_METRICS");
  if (good && *flags->hip_metrics && *metrics) good = apply(flags, "hip-metrics=$", metrics, error);
  return good &&
         (ks_list_has(flags->apex_outputs, "screen") || apply(flags, "quiet=on", "", error));
}

static void announce(const ks_options *flags, const ks_strings *command) {
  if (!is_first_rank()) return;
  ks_buffer text = {0};
  if (ks_means_yes(value_of("APEX_VERBOSE"))) {
    ks_put(&text, "kscope run");
    for (size_t i = 0; i < KS_OPTION_COUNT; i++)
      if (flags->given[i])
        ks_printf(&text, " --%s=%s", ks_option_flag(&ks_option_table[i]),
                  ks_printable(flags->given[i]));
    ks_put(&text, "\n");
  }
  if (!flags->quiet) ks_printf(&text, "Program to run : %s\n", ks_printable(ks_join(command, " ")));
  ks_finish_with(&text);
}

int ks_run_apex_exec(const ks_strings *words, int (*run)(ks_options *, const ks_strings *)) {
  size_t at = 1;
  bool wants_help = false;
  ks_error error;
  ks_options flags = ks_options_defaults();
  if (!take_flags(words, &at, &wants_help, &error)) {
    ks_say("%s; apex_exec --apex:help lists the flags", error.text);
    return KS_APEX_FAILURE;
  }
  if (wants_help || at == words->count) return show_usage();
  if (!read_configuration(&error) || !translate(&flags, &error)) {
    ks_say("%s", error.text);
    return KS_APEX_FAILURE;
  }
  ks_strings command = {.at = words->at + at, .count = words->count - at};
  announce(&flags, &command);
  return run(&flags, &command);
}
