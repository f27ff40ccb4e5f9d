#include "roofline/gpu.h"

#include "base/printable.h"

bool ks_roofline_take_gpu_counters(ks_roofline_kernel *kernel, const ks_node *node,
                                   const ks_gpu_labels *labels, const ks_profile *profile) {
  KS_EACH (label, *labels) {
    if (label->node->name != node->name || label->node->kind != node->kind || !ks_is_counted(label))
      continue;
    if (kernel->bytes == 0) kernel->bytes = label->bandwidth * label->seconds;
    if (!kernel->is_declared)
      kernel->flops = label->fp64_share * (double)ks_main_gpu(profile).fp64 * label->seconds;
    return true;
  }
  return false;
}

bool ks_roofline_choose_gpu(ks_roofline *roofline) {
  double lead = 0;
  KS_EACH (kernel, roofline->kernels)
    lead += kernel->is_on_gpu ? kernel->seconds : -kernel->seconds;
  if (lead <= 0) return false;
  ks_gpu_devices_row gpu = ks_main_gpu(roofline->profile);
  if (gpu.bandwidth <= 0 || gpu.fp64 <= 0 || gpu.fp32 <= 0) return false;
  roofline->gpus = gpu.count;
  roofline->ceilings = (ks_ceilings){.model = ks_printable(gpu.name),
                                     .peaks = {(double)gpu.fp64, (double)gpu.fp32},
                                     .levels = {{.rate = (double)gpu.bandwidth}},
                                     .level_count = 1};
  return true;
}
