#include "base/machine.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/text.h"

#include <string.h>

const char *ks_proc_value_in(const char *path, const char *key) {
  enum { ENOUGH = 1 << 13 };
  ks_buffer text = {0};
  ks_error leaves_it_empty;
  ks_file_read(path, ENOUGH, &text, &leaves_it_empty);
  ks_strings lines = ks_split(ks_buffer_text(&text), "\n");
  const char *value = NULL;
  KS_EACH (line, lines) {
    if (value || !ks_starts_with(*line, key)) continue;
    const char *rest = *line + strlen(key);
    rest += strspn(rest, " \t");
    if (*rest == ':') value = ks_printable(rest + 1 + strspn(rest + 1, " \t"));
  }
  free(lines.at);
  ks_buffer_free(&text);
  return value;
}

// A virtual machine may hide the name of the model, but not its number.
const char *ks_processor_model(void) {
  const char *info = "/proc/cpuinfo", *name = ks_proc_value_in(info, "model name"),
             *number = ks_proc_value_in(info, "model");
  if (name) return number ? ks_format("%s, model %s", name, number) : name;
  const char *maker = ks_proc_value_in(info, "CPU implementer"),
             *part = ks_proc_value_in(info, "CPU part");
  if (maker && part) return ks_format("Arm %s part %s", maker, part);
  name = ks_proc_value_in(info, "cpu"); // POWER
  return name ? name : "unknown CPU";
}

const char *ks_gpu_model(void) {
  ks_strings gpus = ks_folder_list("/proc/driver/nvidia/gpus", "0", "");
  const char *model =
      gpus.count ? ks_proc_value_in(ks_format("%s/information", gpus.at[0]), "Model") : NULL;
  free(gpus.at);
  return model ? model : "";
}
