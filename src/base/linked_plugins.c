// The plug-ins that are part of the static library, for programs that cannot use dlopen. The build
// defines KS_LINKED_PLUGINS as X(name) for each.
#include "base/plugin.h"

#include <string.h>

#ifndef KS_LINKED_PLUGINS
#define KS_LINKED_PLUGINS
#endif

#define X(name) extern const ks_plugin kscope_plugin_##name;
KS_LINKED_PLUGINS
#undef X

const ks_plugin *ks_linked_plugin(const char *wanted) {
#define X(name)                                                                                    \
  if (strcmp(wanted, #name) == 0) return &kscope_plugin_##name;
  KS_LINKED_PLUGINS
  return NULL;
}
