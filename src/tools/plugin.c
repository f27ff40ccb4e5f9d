#include "tools/plugin.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <dlfcn.h>
#include <unistd.h>

// This code is in lib/libkscope.so or in bin/kscope, perhaps by way of a link.
static const char *plugin_folder(void) {
  Dl_info own;
  const char *file = dladdr((void *)plugin_folder, &own) ? ks_path_resolved(own.dli_fname) : NULL;
  if (file && ks_ends_with(file, ".so")) return ks_format("%s/kscope", ks_path_folder(file));
  file = ks_path_resolved("/proc/self/exe");
  return ks_format("%s/lib/kscope", ks_path_folder(ks_path_folder(file ? file : "")));
}

const void *ks_plugin_open(const char *name, size_t size, ks_error *error) {
  if (ks_linked_plugin(name)) return ks_linked_plugin(name);
  const char *path = ks_format("%s/%s.so", plugin_folder(), name);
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
