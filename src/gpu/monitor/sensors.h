// Between gpu-monitor and the plug-in for one vendor's management library.
#pragma once

#include "base/plugin.h"

typedef enum {
  KS_GPU_UTILISATION,  // percent
  KS_GPU_MEMORY,       // bytes in use
  KS_GPU_CLOCK,        // hertz
  KS_GPU_MEMORY_CLOCK, // hertz
  KS_GPU_POWER,        // watts
  KS_GPU_TEMPERATURE,  // degrees Celsius
  KS_GPU_ENERGY,       // joules since some fixed time
  KS_GPU_SENSOR_COUNT
} ks_gpu_sensor;

typedef struct {
  ks_plugin head;
  bool (*open)(unsigned *gpu_count, ks_error *error);
  // Leaves the value of a sensor that the GPU lacks as it is.
  void (*read)(unsigned gpu, double values[KS_GPU_SENSOR_COUNT]);
} ks_sensor_plugin;
