#include "base/library.h"

#include <dlfcn.h>

void *ks_library_symbol(ks_library library, const char *symbol) {
  void *address = dlsym(library.handle, symbol);
  dlerror();
  return address;
}

void *ks_program_symbol(const char *symbol) {
  return ks_library_symbol((ks_library){RTLD_DEFAULT}, symbol);
}

bool ks_library_open(ks_library *library, const char *symbol, const char *const *files,
                     ks_error *error) {
  library->handle = RTLD_DEFAULT;
  if (ks_library_symbol(*library, symbol)) return true;
  for (const char *const *file = files; *file; file++) {
    library->handle = dlopen(*file, RTLD_NOW | RTLD_LOCAL);
    if (library->handle)
      return ks_library_symbol(*library, symbol) || KS_FAIL(error, "%s has no %s", *file, symbol);
    const char *reason = dlerror();
    if (file == files) ks_error_set(error, "%s", reason);
  }
  return false;
}
