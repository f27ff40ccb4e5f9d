// Built against ROCm SMI, but never run on AMD hardware.
#include "gpu/monitor/sensors.h"

#include <dlfcn.h>
#include <rocm_smi/rocm_smi.h>
#include <stdio.h>
#include <unistd.h>

// It came with ROCm 6, and older headers and libraries lack it.
static rsmi_status_t (*get_socket_power)(uint32_t gpu, uint64_t *microwatts);

static bool open_gpus(unsigned *gpu_count, ks_error *error) {
  get_socket_power = dlsym(RTLD_DEFAULT, "rsmi_dev_current_socket_power_get");
  dlerror();
  // Without the driver the library prints its own complaints.
  const char *problem = "the amdgpu driver is not loaded";
  if (access("/sys/module/amdgpu", F_OK) == 0) {
    rsmi_status_t status = rsmi_init(0);
    if (status == RSMI_STATUS_SUCCESS) status = rsmi_num_monitor_devices(gpu_count);
    if (status == RSMI_STATUS_SUCCESS) return true;
    rsmi_status_string(status, &problem);
  }
  snprintf(error->text, sizeof error->text, "%s", problem);
  return false;
}

static void read_clock(unsigned gpu, rsmi_clk_type_t type, double *hertz) {
  rsmi_frequencies_t levels;
  if (!rsmi_dev_gpu_clk_freq_get(gpu, type, &levels) && levels.current < RSMI_MAX_NUM_FREQUENCIES)
    *hertz = (double)levels.frequency[levels.current];
}

static void read_gpu(unsigned gpu, double values[KS_GPU_SENSOR_COUNT]) {
  uint32_t percent;
  uint64_t number, timestamp;
  int64_t millidegrees;
  float microjoules_per_count;
  if (!rsmi_dev_busy_percent_get(gpu, &percent)) values[KS_GPU_UTILISATION] = percent;
  if (!rsmi_dev_memory_usage_get(gpu, RSMI_MEM_TYPE_VRAM, &number))
    values[KS_GPU_MEMORY] = (double)number;
  read_clock(gpu, RSMI_CLK_TYPE_SYS, &values[KS_GPU_CLOCK]);
  read_clock(gpu, RSMI_CLK_TYPE_MEM, &values[KS_GPU_MEMORY_CLOCK]);
  // MI300 has neither a mean power nor a sensor at its edge.
  if (!rsmi_dev_power_ave_get(gpu, 0, &number) ||
      (get_socket_power && !get_socket_power(gpu, &number)))
    values[KS_GPU_POWER] = (double)number * 1e-6;
  if (!rsmi_dev_temp_metric_get(gpu, RSMI_TEMP_TYPE_EDGE, RSMI_TEMP_CURRENT, &millidegrees) ||
      !rsmi_dev_temp_metric_get(gpu, RSMI_TEMP_TYPE_JUNCTION, RSMI_TEMP_CURRENT, &millidegrees))
    values[KS_GPU_TEMPERATURE] = (double)millidegrees * 1e-3;
  if (!rsmi_dev_energy_count_get(gpu, &number, &microjoules_per_count, &timestamp))
    values[KS_GPU_ENERGY] = (double)number * microjoules_per_count * 1e-6;
}

KS_EXPORT const ks_sensor_plugin kscope_plugin_rocm_smi = {KS_PLUGIN_HEAD(ks_sensor_plugin),
                                                           open_gpus, read_gpu};
