// libkscope_variables.so, which is preloaded when the launcher cannot see the program's Kokkos, as
// behind a script. Kokkos before 3.7 reads only the old variable. Later ones warn about it, and
// abort if the two differ. So the launcher sets the new one alone, and this answers for both.
#include "cli/run/variables.h"
#include "toolkit/kokkos_sign.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

// Kokkos 3.4 to 3.6 stop if their option and the old variable differ.
static bool has_library_option;

__attribute__((constructor)) static void read_arguments(int count, char **words) {
  static const char option[] = "--kokkos-tools-library";
  for (int i = 1; i < count; i++)
    has_library_option |= strncmp(words[i], option, sizeof option - 1) == 0;
}

static bool is_in_old_kokkos(const void *code) {
  Dl_info symbol;
  struct link_map *module;
  if (!dladdr1(code, &symbol, (void **)&module, RTLD_DL_LINKMAP)) return false;
  int program_errno = errno;
  bool is_program = !*module->l_name;
  ks_view file = ks_elf_map(is_program ? "/proc/self/exe" : module->l_name);
  bool is_old = ks_kokkos_sign_in(file, true) == KS_READS_OLD_VARIABLE;
  ks_elf_unmap(file);
  errno = program_errno;
  return is_old;
}

// A script that names a tool in the old variable has overruled the launcher.
static char *list_in_force(void) {
  char *list = secure_getenv(KS_NEW_VARIABLE), *old = secure_getenv(KS_OLD_VARIABLE);
  const char *launchers = secure_getenv(KS_LAUNCHERS_LIST);
  return old && list && launchers && strcmp(list, launchers) == 0 ? old : list;
}

// Outside a setuid program, secure_getenv is the C library's getenv under another name.
__attribute__((visibility("default"))) char *getenv(const char *name) {
  if (strcmp(name, KS_NEW_VARIABLE) == 0) return list_in_force();
  char *value = secure_getenv(name);
  bool stands_in = !value && strcmp(name, KS_OLD_VARIABLE) == 0 && !has_library_option &&
                   is_in_old_kokkos(__builtin_return_address(0));
  return stands_in ? list_in_force() : value;
}
