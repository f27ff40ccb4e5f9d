// CUPTI's PM sampling: the whole device's counters at fixed intervals, with no replay and no fence.
#include "gpu/cuda/cuda_plugin.h"

#if __has_include(<cupti_pmsampling.h>)

#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

// clang-format off
#define SAMPLING_FUNCTIONS(X)                                                                      \
  X(cuptiProfilerInitialize) X(cuptiDeviceGetChipName) X(cuptiProfilerHostInitialize)              \
  X(cuptiProfilerHostDeinitialize) X(cuptiProfilerHostConfigAddMetrics)                            \
  X(cuptiProfilerHostGetConfigImageSize) X(cuptiProfilerHostGetConfigImage)                        \
  X(cuptiProfilerHostGetNumOfPasses) X(cuptiProfilerHostEvaluateToGpuValues)                       \
  X(cuptiPmSamplingGetCounterAvailability) X(cuptiPmSamplingEnable) X(cuptiPmSamplingDisable)      \
  X(cuptiPmSamplingSetConfig) X(cuptiPmSamplingStart) X(cuptiPmSamplingStop)                       \
  X(cuptiPmSamplingGetCounterDataSize) X(cuptiPmSamplingCounterDataImageInitialize)                \
  X(cuptiPmSamplingDecodeData) X(cuptiPmSamplingGetCounterDataInfo)                                \
  X(cuptiPmSamplingCounterDataGetSampleInfo)
// clang-format on

#define PARAMETERS(type, name, ...)                                                                \
  CUpti_##type##_Params name = {.structSize = CUpti_##type##_Params_STRUCT_SIZE, __VA_ARGS__}
#define CALL(function, parameters) ks_cupti_succeeded(cupti.function(&(parameters)), error)
#define SHARE ".avg.pct_of_peak_sustained_elapsed"

// The interval is in nanoseconds, or in cycles on chips that can only count those.
enum { INTERVAL = 4000, CYCLES = 6000, BURST_MICROSECONDS = 3500, HARDWARE_BUFFER = 64 << 20 };

// The first few are needed. The others are taken if the chip has them and they fit the same pass.
enum { NEEDED = 3 };
static const struct {
  const char *name;
  ks_gpu_counter counter;
} wanted[] = {{"dram__bytes_read.sum", KS_BYTES_READ},
              {"dram__bytes_write.sum", KS_BYTES_WRITTEN},
              {"tpc__warps_active_shader_cs_realtime" SHARE, KS_OCCUPIED},
              {"sm__inst_executed_realtime" SHARE, KS_ISSUING},
              {"l1tex__t_sectors.sum", KS_SECTORS},
              {"sm__inst_executed_pipe_l1tex_realtime.sum", KS_REQUESTS},
              {"TPC.TriageCompute.sm__pipe_fp64_cycles_active_realtime" SHARE, KS_IN_FP64}};

static struct { SAMPLING_FUNCTIONS(KS_POINTER_TO) } cupti;

typedef struct {
  uint8_t *bytes;
  size_t size;
} image;

static const char *chip, *metrics[KS_COUNT(wanted)];
static ks_gpu_counter counters[KS_COUNT(wanted)];
static size_t metric_count;
static image available, configuration, data;
static CUpti_Profiler_Host_Object *host;
static CUpti_PmSampling_Object *sampler;

static bool resize(image *one, size_t size, ks_error *error) {
  free(one->bytes);
  *one = (image){size ? calloc(1, size) : NULL, size};
  return one->bytes || !size || KS_CUDA_FAIL(error, "out of memory");
}

static bool bind_functions(ks_error *error) {
  bool has_all = true;
#define FIND(function) has_all &= (cupti.function = dlsym(ks_cuda.cupti, #function)) != NULL;
  SAMPLING_FUNCTIONS(FIND)
  return has_all || KS_CUDA_FAIL(error, "it needs the CUPTI of CUDA 12.6 or later");
}

static bool learn_chip(uint32_t device, ks_error *error) {
  PARAMETERS(Profiler_Initialize, start, .pPriv = NULL);
  PARAMETERS(Device_GetChipName, named, .deviceIndex = device);
  PARAMETERS(PmSampling_GetCounterAvailability, has, .deviceIndex = device);
  if (!CALL(cuptiProfilerInitialize, start) || !CALL(cuptiDeviceGetChipName, named) ||
      !CALL(cuptiPmSamplingGetCounterAvailability, has) ||
      !resize(&available, has.counterAvailabilityImageSize, error))
    return false;
  chip = named.pChipName;
  has.pCounterAvailabilityImage = available.bytes;
  return CALL(cuptiPmSamplingGetCounterAvailability, has);
}

static void drop_host(void) {
  PARAMETERS(Profiler_Host_Deinitialize, drop, .pHostObject = host);
  if (host) cupti.cuptiProfilerHostDeinitialize(&drop);
  host = NULL;
}

// A metric cannot be taken out of a host object, so each try makes a new one.
static bool configure(size_t count, ks_error *error) {
  drop_host();
  PARAMETERS(Profiler_Host_Initialize, made, .profilerType = CUPTI_PROFILER_TYPE_PM_SAMPLING,
             .pChipName = chip, .pCounterAvailabilityImage = available.bytes);
  if (!CALL(cuptiProfilerHostInitialize, made)) return false;
  host = made.pHostObject;
  PARAMETERS(Profiler_Host_ConfigAddMetrics, add, .pHostObject = host, .ppMetricNames = metrics,
             .numMetrics = count);
  PARAMETERS(Profiler_Host_GetConfigImageSize, size, .pHostObject = host);
  if (!CALL(cuptiProfilerHostConfigAddMetrics, add) ||
      !CALL(cuptiProfilerHostGetConfigImageSize, size) ||
      !resize(&configuration, size.configImageSize, error))
    return false;
  PARAMETERS(Profiler_Host_GetConfigImage, fill, .pHostObject = host,
             .configImageSize = configuration.size, .pConfigImage = configuration.bytes);
  PARAMETERS(Profiler_Host_GetNumOfPasses, passes, .configImageSize = configuration.size,
             .pConfigImage = configuration.bytes);
  return CALL(cuptiProfilerHostGetConfigImage, fill) &&
         CALL(cuptiProfilerHostGetNumOfPasses, passes) &&
         (passes.numOfPasses == 1 || KS_CUDA_FAIL(error, "%s cannot count them in one pass", chip));
}

static bool choose_metrics(ks_error *error) {
  for (size_t i = 0; i < KS_COUNT(wanted); i++) {
    metrics[i] = wanted[i].name;
    counters[i] = wanted[i].counter;
  }
  if (configure(metric_count = KS_COUNT(wanted), error)) return true;
  metric_count = NEEDED;
  for (size_t i = NEEDED; i < KS_COUNT(wanted); i++) {
    metrics[metric_count] = wanted[i].name;
    counters[metric_count] = wanted[i].counter;
    metric_count += configure(metric_count + 1, error);
  }
  return configure(metric_count, error);
}

static bool set_up_sampler(uint32_t device, ks_error *error) {
  PARAMETERS(PmSampling_Enable, enable, .deviceIndex = device);
  if (!CALL(cuptiPmSamplingEnable, enable)) return false;
  sampler = enable.pPmSamplingObject;
  bool counts_cycles = strncmp(chip, "TU", 2) == 0 || strcmp(chip, "GA100") == 0;
  PARAMETERS(PmSampling_SetConfig, set, .pPmSamplingObject = sampler,
             .configSize = configuration.size, .pConfig = configuration.bytes,
             .hardwareBufferSize = HARDWARE_BUFFER,
             .samplingInterval = counts_cycles ? CYCLES : INTERVAL,
             .triggerMode = counts_cycles ? CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL
                                          : CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL);
  PARAMETERS(PmSampling_GetCounterDataSize, size, .pPmSamplingObject = sampler,
             .pMetricNames = metrics, .numMetrics = metric_count, .maxSamples = KS_BURST_SAMPLES);
  return CALL(cuptiPmSamplingSetConfig, set) && CALL(cuptiPmSamplingGetCounterDataSize, size) &&
         resize(&data, size.counterDataSize, error);
}

static void close_sampler(void) {
  PARAMETERS(PmSampling_Disable, disable, .pPmSamplingObject = sampler);
  if (sampler) cupti.cuptiPmSamplingDisable(&disable);
  sampler = NULL;
  drop_host();
  resize(&data, 0, NULL);
}

static bool open_sampler(uint32_t device, ks_error *error) {
  if (bind_functions(error) && learn_chip(device, error) && choose_metrics(error) &&
      set_up_sampler(device, error))
    return true;
  close_sampler();
  return false;
}

// Fills the image with the next samples of the hardware's buffer.
static bool decode(size_t *count, bool *has_more, ks_error *error) {
  PARAMETERS(PmSampling_CounterDataImage_Initialize, clear, .pPmSamplingObject = sampler,
             .counterDataSize = data.size, .pCounterData = data.bytes);
  PARAMETERS(PmSampling_DecodeData, next, .pPmSamplingObject = sampler,
             .pCounterDataImage = data.bytes, .counterDataImageSize = data.size);
  PARAMETERS(PmSampling_GetCounterDataInfo, info, .pCounterDataImage = data.bytes,
             .counterDataImageSize = data.size);
  bool is_decoded = CALL(cuptiPmSamplingCounterDataImageInitialize, clear) &&
                    CALL(cuptiPmSamplingDecodeData, next) &&
                    CALL(cuptiPmSamplingGetCounterDataInfo, info);
  *count = KS_MIN(info.numCompletedSamples, KS_BURST_SAMPLES);
  *has_more =
      is_decoded && next.decodeStopReason == CUPTI_PM_SAMPLING_DECODE_STOP_REASON_COUNTER_DATA_FULL;
  return is_decoded;
}

// A sample that spans a pause between bursts is refused.
static bool read_sample(size_t index, ks_counter_sample *sample, ks_error *error) {
  double values[KS_COUNT(wanted)];
  PARAMETERS(PmSampling_CounterData_GetSampleInfo, when, .pPmSamplingObject = sampler,
             .pCounterDataImage = data.bytes, .counterDataImageSize = data.size,
             .sampleIndex = index);
  PARAMETERS(Profiler_Host_EvaluateToGpuValues, what, .pHostObject = host,
             .pCounterDataImage = data.bytes, .counterDataImageSize = data.size,
             .rangeIndex = index, .ppMetricNames = metrics, .numMetrics = metric_count,
             .pMetricValues = values);
  if (!CALL(cuptiPmSamplingCounterDataGetSampleInfo, when) ||
      when.endTimestamp - when.startTimestamp > 10 * INTERVAL ||
      !CALL(cuptiProfilerHostEvaluateToGpuValues, what))
    return false;
  *sample = (ks_counter_sample){ks_cuda_time(when.startTimestamp),
                                .end = ks_cuda_time(when.endTimestamp)};
  for (size_t i = 0; i < metric_count; i++)
    if (values[i] > 0) // and so not NaN
      sample->values[counters[i]] = (float)(values[i] / (counters[i] >= KS_OCCUPIED ? 100 : 1));
  return true;
}

static size_t take_burst(ks_counter_sample samples[KS_BURST_SAMPLES], void (*running)(bool)) {
  enum { MOST_DECODES = 16 };
  ks_error ignored, *error = &ignored;
  PARAMETERS(PmSampling_Start, start, .pPmSamplingObject = sampler);
  PARAMETERS(PmSampling_Stop, stop, .pPmSamplingObject = sampler);
  running(true);
  bool has_run = CALL(cuptiPmSamplingStart, start);
  usleep(BURST_MICROSECONDS);
  has_run = has_run && CALL(cuptiPmSamplingStop, stop);
  running(false);
  size_t decoded, count = 0;
  bool has_more;
  if (!has_run || !decode(&decoded, &has_more, error)) return 0;
  for (size_t i = 1; i < decoded; i++) count += read_sample(i, &samples[count], error);
  // After a late wake-up, the rest must not be left for the next burst.
  for (int i = 0; has_more && i < MOST_DECODES; i++) decode(&decoded, &has_more, error);
  return count;
}

const ks_gpu_counter_source ks_cuda_counters = {open_sampler, take_burst, close_sampler};

#else

static bool refuse(uint32_t device, ks_error *error) {
  return KS_CUDA_FAIL(error, "kscope was built with the headers of a CUDA before 12.6");
}

const ks_gpu_counter_source ks_cuda_counters = {.open = refuse};

#endif
