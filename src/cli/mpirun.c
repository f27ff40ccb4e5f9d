#include "cli/mpirun.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"
#include "cli/program.h"

#include <string.h>

bool ks_is_job_launcher(const char *command) {
  static const char *const launchers[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun"};
  const char *name = ks_path_name(command);
  name = ks_intern_bytes(name, strcspn(name, ".")); // mpirun.openmpi, mpiexec.hydra
  for (size_t i = 0; i < KS_COUNT(launchers); i++)
    if (strcmp(name, launchers[i]) == 0) return true;
  return false;
}

// Only values that could pass for a program matter here: "-p test", "--mca btl self", "-x env".
static size_t values_after(const char *option) {
  static const char two[] = " mca gmca pmixmca prtemca env genv ";
  static const char one[] =
      " np n c x H host hosts hostfile machinefile f wd wdir path map-by rank-by bind-to prefix"
      " launcher launcher-exec bootstrap bootstrap-exec rmk iface genvlist envlist configfile app"
      " output-filename rankfile ppn launch-agent A account p partition J job-name q qos C "
      "constraint"
      " w nodelist o output e error i input D chdir m distribution mpi cpu-bind gpu-bind export"
      " prolog epilog task-prolog task-epilog reservation comment ";
  const char *name = ks_format(" %s ", option + strspn(option, "-"));
  return strstr(two, name) ? 2 : strstr(one, name) ? 1 : 0;
}

static size_t find_program(const ks_strings *command, size_t at) {
  for (; at < command->count && strcmp(command->at[at], ":") != 0; at++) {
    const char *word = command->at[at];
    if (*word == '-')
      at += values_after(word);
    else if (ks_program_find(word) || ks_program_find(ks_format("./%s", word)))
      return at;
  }
  return command->count;
}

ks_strings ks_job_with_prefix(const ks_strings *command, const ks_strings *prefix,
                              const char **program) {
  ks_strings words = {0};
  *program = NULL;
  bool found_all = true;
  size_t next_program = 0;
  for (size_t at = 0; at < command->count; at++) {
    const char *word = command->at[at];
    if (at > 0 && at == next_program) {
      if (!*program) *program = word;
      if (strcmp(ks_path_name(word), "kscope") != 0)
        KS_EACH (added, *prefix) KS_APPEND(words, *added);
      // mpirun looks in the working directory too, and kscope run does not.
      if (!ks_program_find(word)) word = ks_format("./%s", word);
    }
    KS_APPEND(words, word);
    if (at == 0 || strcmp(word, ":") == 0) {
      next_program = find_program(command, at + 1);
      found_all &= next_program < command->count;
    }
  }
  if (!found_all) *program = NULL;
  return words;
}
