// Samples the node's GPUs from a background thread. The program's threads never call the vendor:
// a region reads the last energy and carries it forward at the last power.
#include "base/intern.h"
#include "base/spinlock.h"
#include "base/ticker.h"
#include "gpu/monitor/sensors.h"
#include "job/environment.h"
#include "record/measures.h"
#include "toolkit/tool.h"

#include <math.h>

// A region gets an energy once it has run for this many periods in all.
enum { PERIODS_OF_A_LONG_REGION = 5 };

static const struct {
  const char *name, *unit;
} sampled[KS_GPU_ENERGY] = {{"utilisation", "%"},   {"memory used", "B"}, {"clock", "Hz"},
                            {"memory clock", "Hz"}, {"power", "W"},       {"temperature", "C"}};

typedef struct {
  ks_series *series[KS_GPU_ENERGY];
  double last_energy;
} gpu;

typedef struct {
  double seconds, joules;
} usage;

static const ks_sensor_plugin *sensors;
static KS_ARRAY(gpu) gpus;
static ks_ticker sampler;
static const ks_gauge *energy;
static pthread_mutex_t sampling = PTHREAD_MUTEX_INITIALIZER;

static ks_spinlock latest_lock;
static usage latest;
static double latest_watts;

// Adds this GPU's power to *watts, and returns its energy since the last sample, or NAN.
static double sample_gpu(gpu *one, double seconds, double *watts) {
  double values[KS_GPU_SENSOR_COUNT];
  for (size_t i = 0; i < KS_GPU_SENSOR_COUNT; i++) values[i] = NAN;
  sensors->read((unsigned)(one - gpus.at), values);
  for (size_t i = 0; i < KS_GPU_ENERGY; i++)
    if (!isnan(values[i])) ks_series_record(one->series[i], values[i]);
  double counted = values[KS_GPU_ENERGY] - one->last_energy;
  one->last_energy = values[KS_GPU_ENERGY];
  if (!isnan(values[KS_GPU_POWER])) *watts += values[KS_GPU_POWER];
  return counted >= 0 ? counted : values[KS_GPU_POWER] * seconds;
}

static void sample(void) {
  pthread_mutex_lock(&sampling);
  usage now = {ks_clock_seconds(), latest.joules};
  double watts = 0, seconds = latest.seconds > 0 ? now.seconds - latest.seconds : 0;
  KS_EACH (one, gpus) {
    double joules = sample_gpu(one, seconds, &watts);
    if (isnan(joules)) continue;
    now.joules += joules;
    ks_gauge_record(energy, NULL, joules);
  }
  ks_spin_lock(&latest_lock);
  latest = now;
  latest_watts = watts;
  ks_spin_unlock(&latest_lock);
  pthread_mutex_unlock(&sampling);
}

static usage usage_now(void) {
  double now = ks_clock_seconds();
  ks_spin_lock(&latest_lock);
  usage estimate = {now, latest.joules + latest_watts * (now - latest.seconds)};
  ks_spin_unlock(&latest_lock);
  return estimate;
}

typedef struct {
  usage at_begin, total;
  double recorded_joules;
} region_account;

static void begin(void *context, const ks_event *event, uint64_t *note) {
  if (event->timer->kind != KS_REGION) return;
  if (!*note) *note = (uintptr_t)ks_recorder_take(sizeof(region_account));
  if (*note) ((region_account *)*note)->at_begin = usage_now();
}

static void end(void *context, const ks_event *event, uint64_t *note) {
  region_account *account = (region_account *)*note;
  if (!account) return;
  usage now = usage_now();
  account->total.seconds += now.seconds - account->at_begin.seconds;
  account->total.joules += now.joules - account->at_begin.joules;
  if (account->total.seconds < PERIODS_OF_A_LONG_REGION * sampler.period || now.joules <= 0) return;
  ks_gauge_record(energy, event->timer, account->total.joules - account->recorded_joules);
  account->recorded_joules = account->total.joules;
}

static bool open_vendor(const char *name, unsigned *count, ks_error *error) {
  sensors = ks_plugin_open(name, sizeof *sensors, error);
  return sensors && sensors->open(count, error) && (*count > 0 || KS_FAIL(error, "no GPU found"));
}

static bool start(const ks_options *options, ks_error *error) {
  if (!ks_job_leads_node()) return true; // the others would count the same GPUs again
  unsigned count = 0;
  ks_error nvidia, amd;
  if (!open_vendor("nvml", &count, &nvidia) && !open_vendor("rocm_smi", &count, &amd))
    return KS_FAIL(error, "NVML: %s; ROCm SMI: %s", nvidia.text, amd.text);
  for (unsigned index = 0; index < count; index++) {
    gpu added = {.last_energy = NAN};
    for (size_t i = 0; i < KS_GPU_ENERGY; i++)
      added.series[i] =
          ks_series_create(ks_format("GPU %u %s", index, sampled[i].name), sampled[i].unit);
    KS_APPEND(gpus, added);
  }
  energy = ks_gauge_create("Energy of the nodes' GPUs", "energy", "J", KS_MERGE_SUM);
  sample();
  return ks_recorder_listen((ks_listener){.begin = begin, .end = end}, error);
}

// Only now, so that a trace hears every sample.
static void after_start(const ks_options *options) {
  ks_error error;
  if (gpus.count && !ks_ticker_start(&sampler, sample, options->period, &error))
    ks_say("%s", error.text);
}

static void flush(void) {
  if (gpus.count) sample();
}

static void stop(void) { ks_ticker_stop(&sampler); }

const ks_tool ks_tool_gpu_monitor = {
    .name = "gpu-monitor",
    .summary =
        "Samples the GPUs' use, memory, clocks, power and temperature, and adds up their energy.",
    .needs_times = true,
    .takes_estimates = true,
    .start = start,
    .after_start = after_start,
    .flush = flush,
    .stop = stop,
};
