#include "sources/placement/node.h"

#include "base/file.h"
#include "base/intern.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/text.h"

#include <string.h>
#include <unistd.h>

static const char *text_in(const char *folder, const char *name) {
  enum { ENOUGH = 1 << 12 };
  return ks_file_start(ks_format("%s/%s", folder, name), ENOUGH);
}

// This process's folder for a controller and those above it. In a container the inner ones may not
// exist, and the top one is then its own.
static ks_strings cgroup_folders(const char *root, const char *controller) {
  const char *top = NULL, *path = "";
  ks_strings lines = ks_split(text_in(root, "proc/self/cgroup"), "\n"), folders = {0};
  KS_EACH (line, lines) {
    const char *names = strchr(*line, ':'), *end = names ? strchr(++names, ':') : NULL;
    if (!end) continue;
    const char *controllers = ks_intern_bytes(names, (size_t)(end - names));
    if (*controllers ? !ks_list_has(controllers, controller) : top != NULL) continue;
    top = ks_format("%s/sys/fs/cgroup/%s", root, *controllers ? controller : "");
    path = end + 1;
  }
  free(lines.at);
  if (!top) return folders;
  for (; path[0] == '/' && path[1]; path = ks_path_folder(path))
    KS_APPEND(folders, ks_format("%s%s", top, path));
  KS_APPEND(folders, top);
  return folders;
}

static double figure_after(const char *text, const char *name) {
  const char *at = strstr(text, name);
  return at ? strtod(at + strlen(name), NULL) : 0;
}

// No quota is "max" in version 2, and -1 in version 1.
static double quota_in(const char *folder) {
  const char *both = text_in(folder, "cpu.max");
  double quota = strtod(*both ? both : text_in(folder, "cpu.cfs_quota_us"), NULL);
  if (quota <= 0) return 0;
  double period =
      *both ? figure_after(both, " ") : strtod(text_in(folder, "cpu.cfs_period_us"), NULL);
  return period > 0 ? quota / period : 0;
}

ks_cpu_quota ks_cpu_quota_read(const char *root) {
  ks_cpu_quota tightest = {0};
  ks_strings folders = cgroup_folders(root, "cpu");
  KS_EACH (folder, folders) {
    double cpus = quota_in(*folder);
    if (cpus == 0 || (tightest.cpus > 0 && tightest.cpus <= cpus)) continue;
    const char *counts = text_in(*folder, "cpu.stat");
    tightest = (ks_cpu_quota){cpus, figure_after(counts, "\nthrottled_usec ") * 1e-6 +
                                        figure_after(counts, "\nthrottled_time ") * 1e-9};
  }
  free(folders.at);
  return tightest;
}

static cpu_set_t allowed_cpus(const char *root, const cpu_set_t *online) {
  cpu_set_t allowed;
  CPU_ZERO(&allowed);
  ks_strings folders = cgroup_folders(root, "cpuset");
  KS_EACH (folder, folders) {
    if (!CPU_COUNT(&allowed)) allowed = ks_cpus_parse(text_in(*folder, "cpuset.cpus.effective"));
    if (!CPU_COUNT(&allowed)) allowed = ks_cpus_parse(text_in(*folder, "cpuset.effective_cpus"));
  }
  free(folders.at);
  CPU_AND(&allowed, &allowed, online);
  return CPU_COUNT(&allowed) ? allowed : *online;
}

static cpu_set_t siblings_of(const char *folder, int cpu) {
  return ks_cpus_parse(text_in(folder, ks_format("cpu%d/topology/thread_siblings_list", cpu)));
}

static bool are_in_step(const cpu_set_t *siblings, int first, int stride, int count) {
  for (int i = 0; i < count; i++)
    if (!CPU_ISSET(first + i * stride, siblings)) return false;
  return CPU_COUNT(siblings) == count;
}

// Reading every CPU's file takes milliseconds, so the first and the last must show one of the two
// usual numberings.
ks_node_cpus ks_node_cpus_read(const char *root) {
  const char *folder = ks_format("%s/sys/devices/system/cpu", root);
  cpu_set_t online = ks_cpus_parse(text_in(folder, "online"));
  int cpus = CPU_COUNT(&online);
  ks_node_cpus node = {cpus, cpus, 0, allowed_cpus(root, &online)};
  cpu_set_t first = siblings_of(folder, 0);
  int each = CPU_COUNT(&first);
  if (each < 2 || cpus % each != 0) return node;
  cpu_set_t last = siblings_of(folder, cpus - 1);
  int stride = CPU_ISSET(1, &first) ? 1 : cpus / each;
  if (are_in_step(&first, 0, stride, each) && are_in_step(&last, cpus - 1, -stride, each)) {
    node.cores = cpus / each;
    node.sibling_stride = stride;
  }
  return node;
}

// The folders of a maker's GPUs on the PCI bus.
static ks_strings gpu_folders(const char *root, ks_gpu_maker maker) {
  bool is_nvidia = maker == KS_NVIDIA;
  ks_strings folders = {0},
             listed = ks_folder_list(
                 ks_format("%s/%s", root, is_nvidia ? "proc/driver/nvidia/gpus" : "sys/class/drm"),
                 is_nvidia ? "0" : "renderD", "");
  KS_EACH (entry, listed) {
    const char *folder = is_nvidia
                             ? ks_format("%s/sys/bus/pci/devices/%s", root, ks_path_name(*entry))
                             : ks_format("%s/device", *entry);
    if (is_nvidia ||
        ks_starts_with(text_in(folder, "vendor"), maker == KS_AMD ? "0x1002" : "0x8086"))
      KS_APPEND(folders, folder);
  }
  free(listed.at);
  return folders;
}

// access asks the cgroup as open does, and does not wake the GPU.
static void add_if_reachable(cpu_set_t *gpus, const char *device, const char *stem) {
  cpu_set_t number = ks_cpus_parse(ks_path_name(device) + strlen(stem));
  if (access(device, R_OK | W_OK) == 0) CPU_OR(gpus, gpus, &number);
}

cpu_set_t ks_reachable_gpus(const char *root, ks_gpu_maker maker) {
  cpu_set_t gpus;
  CPU_ZERO(&gpus);
  ks_strings folders = gpu_folders(root, maker), devices = {0};
  if (maker == KS_NVIDIA) devices = ks_folder_list(ks_format("%s/dev", root), "nvidia", "");
  KS_EACH (device, devices) add_if_reachable(&gpus, *device, "nvidia");
  const char *model = folders.count ? text_in(folders.at[0], "device") : "";
  bool are_alike = true;
  KS_EACH (folder, folders) {
    are_alike &= text_in(*folder, "device") == model;
    if (maker != KS_NVIDIA)
      add_if_reachable(&gpus,
                       ks_format("%s/dev/dri/%s", root, ks_path_name(ks_path_folder(*folder))),
                       "renderD");
  }
  if (!are_alike) CPU_ZERO(&gpus);
  free(folders.at);
  free(devices.at);
  return gpus;
}

static const char *through(const char *list, const char *device) {
  if (!list || !device) return device;
  char *end;
  size_t place = strtoul(device, &end, 10);
  ks_strings entries = ks_split(list, ",");
  const char *entry = !*end && place < entries.count ? entries.at[place] : NULL;
  free(entries.at);
  return entry;
}

const char *ks_gpu_behind(ks_gpu_maker maker, int device) {
  const char *number = ks_format("%d", device), *cuda = getenv("CUDA_VISIBLE_DEVICES"),
             *hip = getenv("HIP_VISIBLE_DEVICES");
  if (maker == KS_NVIDIA) return through(cuda, number);
  if (maker == KS_INTEL) return through(getenv("ZE_AFFINITY_MASK"), number);
  // HIP chooses among those that ROCr shows it, and heeds CUDA's variable in place of its own.
  if (getenv("GPU_DEVICE_ORDINAL")) return NULL;
  return through(getenv("ROCR_VISIBLE_DEVICES"), through(hip ? hip : cuda, number));
}
