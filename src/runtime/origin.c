#include "runtime/origin.h"

#include "base/intern.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/text.h"
#include "job/environment.h"
#include "record/recorder.h"
#include "symbols/modules.h"

enum { MOST_WORDS = 256 };

// Only what changes how a program performs. The whole environment may hold secrets.
static const char *const variables[] = {"OMP_NUM_THREADS",
                                        "OMP_PROC_BIND",
                                        "OMP_PLACES",
                                        "OMP_SCHEDULE",
                                        "OMP_WAIT_POLICY",
                                        "KOKKOS_NUM_THREADS",
                                        "KOKKOS_DEVICE_ID",
                                        "KOKKOS_MAP_DEVICE_ID_BY",
                                        "KOKKOS_TUNE_INTERNALS",
                                        "CUDA_VISIBLE_DEVICES",
                                        "CUDA_LAUNCH_BLOCKING",
                                        "ROCR_VISIBLE_DEVICES",
                                        "HIP_VISIBLE_DEVICES",
                                        "HSA_XNACK",
                                        "ZE_AFFINITY_MASK",
                                        "ONEAPI_DEVICE_SELECTOR",
                                        "MPICH_GPU_SUPPORT_ENABLED",
                                        "SLURM_CPUS_PER_TASK"};

static void record_in(const char *section, const char *name, const char *value) {
  if (value) ks_recorder_set_origin(ks_format("%s.%s", section, name), value);
}

static void record_if_known(const char *key, const char *value) {
  if (value && *value) ks_recorder_set_origin(key, value);
}

static void record_command(void) {
  ks_strings words = ks_own_command_line();
  for (size_t i = 0; i < words.count && i < MOST_WORDS; i++)
    record_in("command", ks_format("%zu", i), words.at[i]);
  free(words.at);
}

static void record_options(const ks_options *options) {
  for (size_t i = 0; i < KS_OPTION_COUNT; i++)
    if (ks_option_table[i].uses & KS_FOR_RUN && i != KS_OPTION_tag)
      record_in("options", ks_option_flag(&ks_option_table[i]),
                i == KS_OPTION_tools ? ks_without_suffix(options->tools, ",") : options->given[i]);
  ks_strings tags = ks_options_tags(options);
  KS_EACH (tag, tags) {
    size_t length = strcspn(*tag, "=");
    record_in("tags", ks_intern_bytes(*tag, length), *tag + length + 1);
  }
  free(tags.at);
}

void ks_origin_record(const ks_options *options) {
  ks_recorder_set_origin("kscope", KS_VERSION);
  record_command();
  record_options(options);
  record_if_known("build_id", ks_program_build_id());
  record_in("hosts", ks_host_name(), ks_host_name());
  record_if_known("processor", ks_processor_model());
  const char *gpu = ks_gpu_model();
  if (*gpu) record_in("gpus", gpu, gpu);
  record_if_known("job", ks_job_name());
  record_if_known("array_task", ks_job_array_task());
  for (size_t i = 0; i < KS_COUNT(variables); i++)
    record_in("variables", variables[i], getenv(variables[i]));
}
