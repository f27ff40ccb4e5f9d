#include "gpu/monitor/sensors.h"

#include <nvml.h>
#include <stdio.h>

static bool open_gpus(unsigned *gpu_count, ks_error *error) {
  nvmlReturn_t result = nvmlInit();
  if (result == NVML_SUCCESS) result = nvmlDeviceGetCount(gpu_count);
  if (result != NVML_SUCCESS)
    snprintf(error->text, sizeof error->text, "%s", nvmlErrorString(result));
  return result == NVML_SUCCESS;
}

static void read_gpu(unsigned gpu, double values[KS_GPU_SENSOR_COUNT]) {
  nvmlDevice_t device;
  if (nvmlDeviceGetHandleByIndex(gpu, &device) != NVML_SUCCESS) return;
  nvmlUtilization_t use;
  nvmlMemory_t memory;
  unsigned number;
  unsigned long long millijoules;
  if (!nvmlDeviceGetUtilizationRates(device, &use)) values[KS_GPU_UTILISATION] = use.gpu;
  if (!nvmlDeviceGetMemoryInfo(device, &memory)) values[KS_GPU_MEMORY] = (double)memory.used;
  if (!nvmlDeviceGetClockInfo(device, NVML_CLOCK_SM, &number)) values[KS_GPU_CLOCK] = number * 1e6;
  if (!nvmlDeviceGetClockInfo(device, NVML_CLOCK_MEM, &number))
    values[KS_GPU_MEMORY_CLOCK] = number * 1e6;
  if (!nvmlDeviceGetPowerUsage(device, &number)) values[KS_GPU_POWER] = number * 1e-3;
    // Its successor is missing from drivers before 565, where the plug-in would then not load.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  if (!nvmlDeviceGetTemperature(device, NVML_TEMPERATURE_GPU, &number))
    values[KS_GPU_TEMPERATURE] = number;
  if (!nvmlDeviceGetTotalEnergyConsumption(device, &millijoules))
    values[KS_GPU_ENERGY] = (double)millijoules * 1e-3;
}

KS_EXPORT const ks_sensor_plugin kscope_plugin_nvml = {KS_PLUGIN_HEAD(ks_sensor_plugin), open_gpus,
                                                       read_gpu};
