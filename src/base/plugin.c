#include "base/plugin.h"

#include "base/installation.h"
#include "base/intern.h"

#include <dlfcn.h>
#include <unistd.h>

const char *ks_plugin_path(const char *name) {
  return ks_installed_library(ks_format("kscope/%s.so", name));
}

const void *ks_plugin_open(const char *name, size_t size, ks_error *error) {
  if (ks_linked_plugin(name)) return ks_linked_plugin(name);
  const char *path = ks_plugin_path(name);
  if (access(path, F_OK) != 0) {
    ks_error_set(error, "kscope was built without its %s plug-in", name);
    return NULL;
  }
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  const ks_plugin *plugin = library ? dlsym(library, ks_format("kscope_plugin_%s", name)) : NULL;
  if (!plugin) {
    ks_error_set(error, "%s", dlerror());
  } else if (plugin->abi != KS_PLUGIN_ABI || (size && plugin->size != size)) {
    ks_error_set(error, "%s belongs to another release of kscope", path);
    plugin = NULL;
  }
  return plugin;
}
