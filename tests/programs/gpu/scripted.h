// What a test may do to the scripted GPU.
#pragma once

#include "gpu/backend.h"

typedef struct {
  const ks_gpu_client *client; // NULL until kscope has started the back end
  void (*deliver_at_next_flush)(ks_device_work work);
  _Atomic unsigned flushes; // by the thread that started it
  bool refuses_to_start, is_known_idle;
} scripted_gpu;

// The variable through which the made-up runtime finds its tool.
#define SCRIPTED_GPU_TOOL "SCRIPTED_GPU_TOOL"
