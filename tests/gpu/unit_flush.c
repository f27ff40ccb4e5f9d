#include "unit.h"

#include "gpu/gpu.h"
#include "programs/gpu/scripted.h"
#include "record/frames.h"

#include <dlfcn.h>

TEST(a_lost_record_is_waited_for_once) {
  ks_error error;
  assert_true(ks_recorder_open((ks_recorder_setup){.program = "unit", .origin = ks_clock_moment()},
                               &error));
  ks_recorder_activate(true);
  ks_gpu_configure(&(ks_options){.gpu_plugin = "scripted"});
  assert_true(ks_gpu_start(KS_CUDA, true));
  scripted_gpu *gpu = dlsym(dlopen(ks_plugin_path("scripted"), RTLD_NOW), "scripted");

  gpu->client->launch(1, true);
  ks_gpu_flush();
  assert_true(gpu->flushes > 2);

  gpu->client->launch(2, true);
  gpu->deliver_at_next_flush((ks_device_work){2, 0, KS_GPU_KERNEL, "symbol", 10, 20, 0, 0});
  gpu->flushes = 0;
  ks_gpu_flush();
  assert_int_equal(gpu->flushes, 2); // one for finished work, and one by force
  assert_int_equal(ks_recorded()->devices.launches - ks_recorded()->devices.resolved, 1);

  gpu->client->launch(3, true);
  gpu->is_known_idle = true;
  gpu->flushes = 0;
  ks_gpu_flush();
  assert_in_range(gpu->flushes, 2, 4); // and not a thousand
  ks_gpu_stop();
}

RUN_TESTS(T(a_lost_record_is_waited_for_once))
