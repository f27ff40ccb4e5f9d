#include "base/installation.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <dlfcn.h>

const char *ks_own_executable(void) {
  const char *path = ks_path_resolved("/proc/self/exe");
  return path ? path : "kscope";
}

// This code is in lib/libkscope.so or in bin/kscope, perhaps by way of a link.
const char *ks_installed_library(const char *name) {
  Dl_info own;
  const char *file =
      dladdr((void *)ks_installed_library, &own) ? ks_path_resolved(own.dli_fname) : NULL;
  if (file && ks_ends_with(file, ".so")) return ks_format("%s/%s", ks_path_folder(file), name);
  return ks_format("%s/lib/%s", ks_path_folder(ks_path_folder(ks_own_executable())), name);
}
