#include "base/machine.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/printable.h"
#include "base/text.h"

#include <limits.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

const char *ks_proc_value_in(const char *path, const char *key) {
  enum { ENOUGH = 1 << 13 };
  ks_strings lines = ks_split(ks_file_start(path, ENOUGH), "\n");
  const char *value = NULL;
  KS_EACH (line, lines) {
    if (value || !ks_starts_with(*line, key)) continue;
    const char *rest = *line + strlen(key);
    rest += strspn(rest, " \t");
    if (*rest == ':') value = ks_printable(rest + 1 + strspn(rest + 1, " \t"));
  }
  free(lines.at);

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

const char *ks_host_name(void) {
  char name[HOST_NAME_MAX + 1] = "";
  gethostname(name, HOST_NAME_MAX);
  return ks_intern(name);
}

uint64_t ks_peak_resident_bytes(void) {
  struct rusage usage = {0};
  getrusage(RUSAGE_SELF, &usage);
  return (uint64_t)usage.ru_maxrss * 1024;
}
