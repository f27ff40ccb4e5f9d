// Preloaded before ROCm SMI, it answers as an MI300 does: with no mean power and no sensor at the
// edge. With MADE_UP_MI200 it has those two, and not the others.
#include "base/compiler.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NOT_SUPPORTED = 2, EDGE = 0, JUNCTION };

#define SMI(name, parameters, result)                                                              \
  KS_EXPORT int name parameters;                                                                   \
  int name parameters { return result; }
#define IS_MI200 (getenv("MADE_UP_MI200") != NULL)
#define GIVE(is_supported, given) ((is_supported) ? (*value = (given), 0) : NOT_SUPPORTED)

KS_EXPORT int access(const char *path, int mode) { // NOLINT: glibc's names are reserved
  return strcmp(path, "/sys/module/amdgpu") == 0 ? 0 : faccessat(AT_FDCWD, path, mode, 0);
}

SMI(rsmi_init, (uint64_t flags), 0)
SMI(rsmi_num_monitor_devices, (uint32_t * value), GIVE(true, 1))
SMI(rsmi_dev_busy_percent_get, (uint32_t gpu, uint32_t *value), GIVE(true, 90))
SMI(rsmi_dev_memory_usage_get, (void), NOT_SUPPORTED)
SMI(rsmi_dev_gpu_clk_freq_get, (void), NOT_SUPPORTED)
SMI(rsmi_dev_energy_count_get, (void), NOT_SUPPORTED)
SMI(rsmi_dev_power_ave_get, (uint32_t gpu, uint32_t sensor, uint64_t *value),
    GIVE(IS_MI200, 300000000))
SMI(rsmi_dev_current_socket_power_get, (uint32_t gpu, uint64_t *value), GIVE(!IS_MI200, 550000000))
SMI(rsmi_dev_temp_metric_get, (uint32_t gpu, uint32_t sensor, int metric, int64_t *value),
    GIVE(IS_MI200 || sensor == JUNCTION, sensor == EDGE ? 45000 : 62000))
