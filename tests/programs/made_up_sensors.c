// Stands in for the NVML plug-in, to check gpu-monitor's arithmetic against known values: two GPUs
// that draw 100 W each, of which only the first counts its energy and neither knows its
// temperature.
#include "base/clock.h"
#include "gpu/monitor/sensors.h"

static bool open_gpus(unsigned *gpu_count, ks_error *error) {
  *gpu_count = 2;
  return true;
}

static void read_gpu(unsigned gpu, double values[KS_GPU_SENSOR_COUNT]) {
  values[KS_GPU_POWER] = 100;
  values[KS_GPU_CLOCK] = 1.98e9;
  if (gpu == 0) values[KS_GPU_ENERGY] = 100 * ks_clock_seconds();
}

KS_EXPORT const ks_sensor_plugin kscope_plugin_nvml = {KS_PLUGIN_HEAD(ks_sensor_plugin), open_gpus,
                                                       read_gpu};
