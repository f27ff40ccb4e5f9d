#include "base/library.h"
#include "symbols/dw_plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool find_folder(const char *soname, const char *symbol, char folder[PATH_MAX]) {
  ks_library library = {dlopen(soname, RTLD_LAZY | RTLD_NOLOAD)};
  dlerror();
  Dl_info place;
  if (!library.handle || !dladdr(ks_library_symbol(library, symbol), &place) ||
      !realpath(place.dli_fname, folder))
    return false;
  *strrchr(folder, '/') = 0;
  return true;
}

// libdw reads libelf's private structs, and crashes on another release's. A program may have loaded
// a libelf of its own, as HIP does.
const ks_dw_plugin *ks_dw_plugin_open(void) {
  ks_error told_by_doctor;
  const ks_dw_plugin *plugin = ks_plugin_open("dw", sizeof *plugin, &told_by_doctor);
  char of_dw[PATH_MAX], of_elf[PATH_MAX];
  bool is_mixed = plugin && find_folder("libdw.so.1", "dwfl_begin", of_dw) &&
                  find_folder("libelf.so.1", "elf_begin", of_elf) && strcmp(of_dw, of_elf) != 0;
  return is_mixed ? NULL : plugin;
}
