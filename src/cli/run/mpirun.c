#include "cli/run/mpirun.h"

#include "base/installation.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"
#include "cli/program.h"

#include <string.h>

typedef struct {
  const char *name, *verb;
  // Options by their number of values. This matters for values that could pass for a program:
  // "-p test", "--mca btl self", "-x env".
  const char *with_one, *with_two;
} syntax;

#define MPIRUN_OPTIONS                                                                             \
  " np n c x H host hosts hostfile machinefile f wd wdir path map-by rank-by bind-to prefix"       \
  " launcher launcher-exec bootstrap bootstrap-exec rmk iface genvlist envlist configfile app"     \
  " output-filename rankfile ppn launch-agent depth cpu-bind mem-bind pmi ",                       \
      " mca gmca pmixmca prtemca env genv "

static const syntax syntaxes[] = {
    {"mpirun", NULL, MPIRUN_OPTIONS},
    {"mpiexec", NULL, MPIRUN_OPTIONS},
    {"orterun", NULL, MPIRUN_OPTIONS},
    {"prterun", NULL, MPIRUN_OPTIONS},
    {"srun", NULL,
     " n c N A account p partition J job-name q qos C constraint w nodelist x exclude o output e"
     " error i input D chdir m distribution mpi cpu-bind gpu-bind export prolog epilog task-prolog"
     " task-epilog reservation comment ",
     ""},
    {"aprun", NULL, " n N d j S L l e E cc F m p wdir ", ""},
    {"jsrun", NULL,
     " n nrs a tasks_per_rs c cpu_per_rs g gpu_per_rs r rs_per_host p np b bind d "
     "launch_distribution"
     " l latency_priority E env D env_no_propagate h chdir e stdio_mode o stdio_stdout k "
     "stdio_stderr M smpiargs ",
     ""},
    {"ibrun", NULL, " n np o ", ""},
    {"flux", "run",
     " n ntasks N nodes c cores-per-task g gpus-per-task t time-limit q queue B bank o setopt"
     " S setattr job-name env env-remove env-file cwd input output error requires ",
     ""}};

static const syntax *syntax_of(const ks_strings *command) {
  const char *name = ks_path_name(command->at[0]);
  name = ks_intern_bytes(name, strcspn(name, ".")); // mpirun.openmpi, mpiexec.hydra
  for (const syntax *known = syntaxes; known < syntaxes + KS_COUNT(syntaxes); known++)
    if (strcmp(name, known->name) == 0 &&
        (!known->verb || (command->count > 1 && strcmp(command->at[1], known->verb) == 0)))
      return known;
  return NULL;
}

const char *ks_job_launcher_name(size_t index) {
  return index < KS_COUNT(syntaxes) ? syntaxes[index].name : NULL;
}

bool ks_is_job_launcher(const ks_strings *command) { return syntax_of(command); }

static size_t values_after(const ks_strings *command, size_t at) {
  const char *option = command->at[at], *name = ks_format(" %s ", option + strspn(option, "-"));
  if (!strstr(syntax_of(command)->with_two, name))
    return strstr(syntax_of(command)->with_one, name) != NULL;
  // "--env NAME VALUE" may also be "--env NAME=VALUE".
  return at + 1 < command->count && strchr(command->at[at + 1], '=') ? 1 : 2;
}

static const char *folder_named_by(const ks_strings *command, size_t at) {
  const char *option = command->at[at];
  if (ks_starts_with(option, "--chdir=") || ks_starts_with(option, "--cwd="))
    return strchr(option, '=') + 1;
  bool names_folder =
      strstr(" wd wdir D chdir cwd ", ks_format(" %s ", option + strspn(option, "-")));
  return names_folder && at + 1 < command->count ? command->at[at + 1] : NULL;
}

typedef struct {
  size_t at;        // 0 if there is none
  const char *word; // as kscope run can find it
} found_program;

// A wrong guess would put kscope among the program's own arguments, so any doubt ends the search.
static found_program find_program(const ks_strings *command, size_t at) {
  const char *folder = ".";
  for (bool may_be_value = false; at < command->count; at++) {
    const char *word = command->at[at];
    if (*word == '-') {
      if (folder_named_by(command, at)) folder = folder_named_by(command, at);
      size_t values = values_after(command, at);
      may_be_value = !values && !strchr(word, '=');
      at += values;
      continue;
    }
    bool is_path = strchr(word, '/');
    if ((*word == '/' || !is_path) && ks_program_find(word)) return (found_program){at, word};
    // mpirun looks in the working directory too, and kscope run does not.
    if (ks_program_find(ks_format("%s/%s", folder, word)))
      return (found_program){at, is_path ? word : ks_format("./%s", word)};
    if (!may_be_value || is_path) break;
    may_be_value = false;
  }
  return (found_program){0};
}

ks_strings ks_job_with_launchers(const ks_strings *command, const ks_strings *flags,
                                 const char **program) {
  ks_strings words = {0};
  *program = NULL;
  bool found_all = true;
  found_program next = {0};
  for (size_t at = 0; at < command->count; at++) {
    const char *word = command->at[at];
    // srun would send kscope to the nodes in place of the program.
    found_all &= at >= next.at || !ks_starts_with(word, "--bcast");
    if (at == 0 || at != next.at) {
      KS_APPEND(words, word);
    } else {
      if (!*program) *program = word;
      bool has_own = strcmp(ks_path_name(word), "kscope") == 0 && at + 1 < command->count;
      KS_APPEND(words, has_own ? word : ks_own_executable());
      KS_APPEND(words, has_own ? command->at[++at] : "run");
      KS_EACH (flag, *flags) KS_APPEND(words, *flag);
      if (!has_own) KS_APPEND(words, next.word);
    }
    if (at == 0 || strcmp(word, ":") == 0) {
      next = find_program(command, at + 1 + (at == 0 && syntax_of(command)->verb));
      found_all &= next.at > 0;
    }
  }
  if (!found_all) *program = NULL;
  return words;
}
