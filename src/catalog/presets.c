#include "catalog/presets.h"

#include "base/intern.h"
#include "base/path.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

enum { MOST_LINKS = 16 };

const ks_preset ks_presets[] = {{"kscope", "profile", NULL},
#define KS_PRESET(name, tools) {#name, tools, NULL},
#define KS_METERED_PRESET(name, tools, meters) {#name, tools, meters},
#include "catalog/presets.def"

                                {0}};

static const ks_preset *preset_named(const char *file) {
  if (ks_starts_with(file, "lib")) file += strlen("lib");
  for (const ks_preset *preset = ks_presets; preset->name; preset++)
    if (ks_starts_with(file, preset->name) && ks_starts_with(file + strlen(preset->name), ".so"))
      return preset;
  return NULL;
}

const ks_preset *ks_preset_of(const char *library) {
  for (int links = 0; links < MOST_LINKS; links++) {
    const ks_preset *preset = preset_named(ks_path_name(library));
    char target[PATH_MAX];
    ssize_t length = preset ? -1 : readlink(library, target, sizeof target);
    if (length <= 0) return preset;
    library =
        ks_format("%s/%.*s", *target == '/' ? "" : ks_path_folder(library), (int)length, target);
  }
  return NULL;
}

const char *ks_tool_list_in(const char *word) {
  bool names_tools = ks_starts_with(word, "--kokkos-tools-libs=") ||
                     ks_starts_with(word, "--kokkos-tools-library=");
  return names_tools ? ks_intern(strchr(word, '=') + 1) : NULL;
}
