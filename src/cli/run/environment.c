#include "cli/run/environment.h"

#include "base/installation.h"
#include "base/intern.h"
#include "cli/run/variables.h"
#include "gpu/gpu.h"
#include "toolkit/tool.h"

#include <string.h>

static void put_first(const char *variable, char separator, const char *path) {
  const char *others = getenv(variable);
  if (others && *others && strcmp(others, path) != 0)
    path = ks_format("%s%c%s", path, separator, others);
  setenv(variable, path, true);
}

static void export_sources(const ks_options *options, const ks_program *program) {
  ks_tools tools = ks_tools_of(options);
  KS_EACH (tool, tools) {
    const ks_source *source = (*tool)->source;
    if ((*tool)->prepare) (*tool)->prepare(options, &program->libraries);
    // Kokkos loads only the first of its list, and a source's library brings libkscope.so along.
    if (source && strcmp(source->variable, "KOKKOS_TOOLS_LIBS") == 0) unsetenv(source->variable);
    if (source)
      put_first(source->variable, source->separator ? source->separator : ':',
                ks_installed_library(source->library));
  }
  free(tools.at);
}

// AddressSanitizer ends a program in which another library comes before its own.
static void allow_preloading(void) {
  static const char setting[] = "verify_asan_link_order=0";
  const char *given = getenv("ASAN_OPTIONS");
  if (!given || !strstr(given, setting)) put_first("ASAN_OPTIONS", ':', setting);
}

// Kokkos before 3.7 reads only the old variable; later ones warn about it, and abort if the two
// differ.
static void export_library(const ks_program *program) {
  const char *list = getenv(KS_NEW_VARIABLE);
  const char *translator = ks_installed_library("libkscope_variables.so");
  unsetenv(KS_OLD_VARIABLE);
  if (!list || program->kokkos == KS_READS_NEW_VARIABLE) return;
  if (program->kokkos == KS_READS_OLD_VARIABLE || strpbrk(translator, ": ")) {
    setenv(KS_OLD_VARIABLE, list, true);
    return;
  }
  setenv(KS_LAUNCHERS_LIST, list, true);
  put_first("LD_PRELOAD", ':', translator);
  allow_preloading();
}

void ks_export_environment(const ks_options *flags, const ks_options *options,
                           const ks_program *program) {
  for (size_t i = 0; i < KS_OPTION_COUNT; i++) {
    const char *variable = ks_option_variable(&ks_option_table[i], KS_FLAG_PREFIX);
    if (flags->given[i])
      setenv(variable, flags->given[i], true);
    else
      unsetenv(variable);
  }
  setenv("KSCOPE_OUTPUT", options->output, true);
  setenv("KOKKOS_TOOLS_LIBS", ks_installed_library("libkscope.so"), true);
  export_sources(options, program);
  export_library(program);
  ks_gpu_prepare(options, &program->libraries);
  if (*options->preload) put_first("LD_PRELOAD", ':', options->preload);
}

ks_strings ks_in_debugger(const ks_strings *command) {
  static const char *const gdb[] = {
      "gdb", "-q", "-iex", "set exec-wrapper env LD_PRELOAD=\"$_KSCOPE_PRELOAD\"", "--args"};
  const char *preloaded = getenv("LD_PRELOAD");
  setenv("_KSCOPE_PRELOAD", preloaded ? preloaded : "", true);
  unsetenv("LD_PRELOAD");
  ks_strings words = {0};
  for (size_t i = 0; i < KS_COUNT(gdb); i++) KS_APPEND(words, gdb[i]);
  KS_EACH (word, *command) KS_APPEND(words, *word);
  return words;
}
