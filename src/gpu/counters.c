#include "gpu/counters.h"

#include "base/ticker.h"
#include "catalog/gpu_words.h"
#include "gpu/bursts.h"
#include "gpu/recent_kernels.h"
#include "toolkit/tool.h"

#include <sched.h>

enum { WAITING_BURSTS = 64 };
#define PERIOD 0.01
// Decoding takes ten times as long as sampling. These are the shares of a core that it may have.
#define ON_A_SPARE_CORE 0.6
#define ON_THE_PROGRAMS_CORE 0.025

typedef struct {
  size_t count;
  ks_counter_sample samples[KS_BURST_SAMPLES];
} burst;

static bool is_wanted;
static const ks_gpu_counter_source *source;
static uint32_t device;
static bool is_open;
static ks_ticker sampler;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static burst waiting[WAITING_BURSTS];
static uint64_t taken, joined;

static double overlap(const ks_kernel_run *run, const ks_counter_sample *sample) {
  uint64_t start = KS_MAX(run->start, sample->start), end = KS_MIN(run->end, sample->end);
  return run->device == device && end > start ? (double)(end - start) * 1e-9 : 0;
}

// `part` of all that happened in the sample was this kernel's, in `seconds` of it.
static void add_part(const ks_kernel_run *run, const ks_counter_sample *sample, double seconds,
                     double part) {
  bool is_long = (double)(run->end - run->start) * 1e-9 >= KS_SHORTEST_COUNTED;
  ks_gpu_counters_cell *cell =
      is_long && seconds > 0 ? KS_CELL(gpu_counters, .node = run->timer) : NULL;
  if (!cell) return;
  const float *values = sample->values;
  double length = (double)(sample->end - sample->start) * 1e-9;
  KS_ADD(cell->seconds, seconds);
  KS_ADD(cell->read, part * values[KS_BYTES_READ]);
  KS_ADD(cell->written, part * values[KS_BYTES_WRITTEN]);
  KS_ADD(cell->sectors, part * values[KS_SECTORS]);
  KS_ADD(cell->requests, part * values[KS_REQUESTS]);
  KS_ADD(cell->occupied, part * length * values[KS_OCCUPIED]);
  KS_ADD(cell->issuing, part * length * values[KS_ISSUING]);
  KS_ADD(cell->in_fp64, part * length * values[KS_IN_FP64]);
}

// Kernels that run side by side cannot be told apart, so their samples are left out.
static void join_sample(const ks_counter_sample *sample, const ks_kernel_run *first,
                        const ks_kernel_run *end) {
  const double rounding = 1.1;
  double busy = 0;
  const ks_kernel_run *after = first;
  for (; after < end && after->start < sample->end; after++) busy += overlap(after, sample);
  if (busy == 0 || busy > rounding * (double)(sample->end - sample->start) * 1e-9) return;
  for (const ks_kernel_run *run = first; run < after; run++)
    add_part(run, sample, overlap(run, sample), overlap(run, sample) / busy);
}

static void join(const burst *one) {
  size_t count, first = 0;
  ks_kernel_run *runs =
      ks_recent_kernels_in(one->samples[0].start, one->samples[one->count - 1].end, &count);
  for (const ks_counter_sample *sample = one->samples; runs && sample < one->samples + one->count;
       sample++) {
    while (first < count && runs[first].end <= sample->start) first++;
    join_sample(sample, runs + first, runs + count);
  }
  free(runs);
}

void ks_counters_settle(bool is_last) {
  pthread_mutex_lock(&lock);
  for (; joined < taken; joined++) {
    const burst *oldest = &waiting[joined % WAITING_BURSTS];
    if (!is_last && taken - joined < WAITING_BURSTS / 2 &&
        oldest->samples[oldest->count - 1].end > ks_recent_kernels_horizon())
      break;
    join(oldest);
  }
  pthread_mutex_unlock(&lock);
}

static double allowed_share(void) {
  cpu_set_t cores;
  bool has_spare = sched_getaffinity(0, sizeof cores, &cores) == 0 &&
                   (uint32_t)CPU_COUNT(&cores) > KS_MAX(KS_GET(ks_recorded()->workers), 1);
  return has_spare ? ON_A_SPARE_CORE : ON_THE_PROGRAMS_CORE;
}

static bool open_source(void) {
  ks_error error;
  if (source->open(device, &error)) {
    ks_recorder_set_metadata(KS_COUNTERS_KEY, "sampled in bursts");
    return true;
  }
  ks_recorder_warn(KS_WARN_GPU_COUNTERS_OFF, error.text);
  if (ks_is_first_rank()) ks_say("gpu-counters is off: %s", error.text);
  return false;
}

static void take_burst(void) {
  static burst latest;
  static double next_start;
  if (ks_clock_seconds() < next_start) return;
  double began = ks_clock_seconds();
  uint64_t used_before = ks_clock_read(CLOCK_THREAD_CPUTIME_ID);
  latest.count = source->take_burst(latest.samples, ks_bursts_hold);
  next_start = began + (double)(ks_clock_read(CLOCK_THREAD_CPUTIME_ID) - used_before) * 1e-9 /
                           allowed_share();
  pthread_mutex_lock(&lock);
  if (latest.count && taken - joined < WAITING_BURSTS) waiting[taken++ % WAITING_BURSTS] = latest;
  pthread_mutex_unlock(&lock);
}

static void sample_counters(const ks_gpu_counter_source *offered, uint32_t used_device) {
  source = offered;
  device = used_device;
  if (!(is_open = open_source())) return;
  ks_recent_kernels_keep();
  ks_bursts_limit(KS_SHORTEST_COUNTED * 0.8);
  ks_error error;
  if (!ks_ticker_start(&sampler, take_burst, PERIOD, &error))
    ks_say("gpu-counters is off: %s", error.text);
}

void ks_counters_configure(ks_gpu_client *client) {
  if (is_wanted) client->sample_counters = sample_counters;
}

void ks_counters_stop(void) {
  ks_ticker_stop(&sampler);
  if (is_open) source->close();
  is_open = false;
  ks_counters_settle(true);
}

static bool start(const ks_options *options, ks_error *error) { return is_wanted = true; }

static void stop(void) {
  if (!source && ks_is_first_rank())
    ks_say("gpu-counters measured nothing: it needs CUDA kernels under device timing");
}

const ks_tool ks_tool_gpu_counters = {
    .name = "gpu-counters",
    .summary = "Adds each CUDA kernel's DRAM traffic and achieved occupancy, and what limits it.",
    .needs_times = true,
    .takes_estimates = true,
    .start = start,
    .stop = stop,
};
