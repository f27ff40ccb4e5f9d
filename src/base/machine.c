#include "base/machine.h"

#include "base/file.h"
#include "base/intern.h"

#include <string.h>

// What follows the colon on the first line that starts with the key.
static const char *value_in(const char *path, const char *key) {
  enum { ENOUGH = 1 << 13 };
  ks_buffer text = {0};
  ks_error leaves_it_empty;
  ks_put(&text, "\n");
  ks_file_read(path, ENOUGH, &text, &leaves_it_empty);
  const char *line = strstr(ks_buffer_text(&text), ks_format("\n%s", key)),
             *value = line ? strchr(line, ':') : NULL;
  value = value ? value + 1 + strspn(value + 1, " \t") : "";
  value = ks_intern_bytes(value, strcspn(value, "\n"));
  ks_buffer_free(&text);
  return value;
}

// A virtual machine hides much of the name, and ARM has none.
const char *ks_processor_model(void) {
  const char *name = value_in("/proc/cpuinfo", "model name"),
             *part = value_in("/proc/cpuinfo", "CPU part");
  if (*name) return ks_format("%s, model %s", name, value_in("/proc/cpuinfo", "model\t"));
  return *part ? ks_format("%s %s", value_in("/proc/cpuinfo", "CPU implementer"), part)
               : value_in("/proc/cpuinfo", "cpu\t");
}

const char *ks_gpu_model(void) {
  ks_strings gpus = ks_folder_list("/proc/driver/nvidia/gpus", "0", "");
  const char *model = gpus.count ? value_in(ks_format("%s/information", gpus.at[0]), "Model") : "";
  free(gpus.at);
  return model;
}
