#include "gpu/bursts.h"

#include "record/frames.h"

#include <math.h>
#include <stdlib.h>

enum {
  MOST_SITES = 1 << 15,
  BURST = 96, // operations
  MEAN_PAUSE = 3000,
  // Switching records on and off costs as much as this many of them.
  SWITCH_COST = 10,
  COLD_SAMPLES = 2, // a kernel's first runs fill caches
  LEAST_SAMPLES = 24,
  LONGEST_SEGMENT = 32,
  MEMORY = 256 // the operations over which a running mean is taken
};

// The standard error that is allowed for a site's total, or for a small site, for this share of all
// the GPU's time.
#define TOLERANCE 0.009
#define SMALL_SHARE 0.05
#define NO_NEED 1e-9 // a share that decays to zero gets denormal, and slow
#define LONGEST_LATENCY 30e3
#define LONGEST_SPACING 2e3

struct ks_burst_site {
  const ks_timer *frame;
  uint64_t function, size_class;
  _Atomic uint32_t skip_chance; // between bursts, of UINT32_MAX

  ks_work_target target;
  ks_gpu_estimates_cell *estimates;
  bool is_mixed; // its records went to several targets, so none can be guessed
  double size, calls, samples, mean, variance;
  ks_burst_sample expected;
  // The latest run of records, and the estimates between it and the run before.
  struct {
    double length, busy, count, estimates_before;
  } segment;
};

static _Atomic bool is_held_on;
static _Atomic double longest_estimated = 200e3;

void ks_bursts_hold(bool is_held) { KS_SET(is_held_on, is_held); }
void ks_bursts_limit(double seconds) { KS_SET(longest_estimated, seconds * 1e9); }

// Four classes to an octave.
static uint64_t size_class_of(const ks_gpu_operation *operation) {
  uint64_t size = operation->kind == KS_GPU_COPY ? operation->size >> 10 : operation->size;
  if (size < 8) return size;
  int shift = 61 - __builtin_clzll(size);
  return size >> shift << shift;
}

ks_burst_site *ks_burst_site_of(const ks_timer *frame, const ks_gpu_operation *operation) {
  static ks_hash_table sites;
  uint64_t size_class = size_class_of(operation);
  uint64_t hash = ks_hash_mix((uintptr_t)frame + size_class, operation->function);
  ks_burst_site *site;
  for (ks_probe probe = ks_hash_probe(&sites, hash); (site = ks_hash_next(&probe));)
    if (site->frame == frame && site->function == operation->function &&
        site->size_class == size_class)
      return site;
  if (sites.count == MOST_SITES || !(site = malloc(sizeof *site))) return NULL;
  *site = (ks_burst_site){frame, operation->function, .size_class = size_class};
  if (ks_hash_add(&sites, hash, site)) return site;
  free(site);
  return NULL;
}

// Pauses and choices are random, so that no loop can fall in with them.
bool ks_burst_takes(const ks_burst_site *site, ks_kind kind) {
  static uint64_t count, burst_start;
  static double needs[2]; // the share of recent kernels, and of copies, that had to be timed
  count++;
  uint64_t random = ks_hash_mix(ks_hash_mix(count, 0), count);
  if (count == burst_start + BURST) burst_start = count + random % (2 * MEAN_PAUSE) + 1;
  bool is_needed = !site || (uint32_t)(random >> 32) >= KS_GET(site->skip_chance);
  double *need = &needs[kind == KS_GPU_COPY];
  *need += (is_needed + NO_NEED - *need) / MEMORY;
  return is_needed || *need * SWITCH_COST > 1 || count >= burst_start || KS_GET(is_held_on);
}

void ks_burst_note_target(ks_burst_site *site, const ks_work_target *target, uint64_t size) {
  const ks_work_target *known = &site->target;
  site->is_mixed |=
      known->timer && (known->timer != target->timer || known->kernel != target->kernel ||
                       known->copy != target->copy);
  if (!known->timer) site->target = *target;
  site->size = (double)size;
}

static void add_estimated(ks_burst_site *site, double calls, double length, double busy) {
  if (!site->estimates) site->estimates = KS_CELL(gpu_estimates, .node = site->target.timer);
  if (site->estimates) {
    KS_ADD(site->estimates->seconds, length * 1e-9);
    KS_ADD(site->estimates->calls, calls);
  }
  KS_ADD(site->target.timer->device_nanoseconds, (uint64_t)llround(length));
  KS_ADD(ks_recorder_devices()->busy_nanoseconds, (uint64_t)llround(busy));
  ks_details_add(&site->target, calls, length * 1e-9, site->size);
}

// The estimates before this segment took the mean of the one before. They now get the mean of both,
// so that a trend leaves no bias.
static void close_segment(ks_burst_site *site) {
  if (site->segment.count == 0) return;
  double length = site->segment.length / site->segment.count,
         busy = site->segment.busy / site->segment.count, half = site->segment.estimates_before / 2;
  if (half > 0)
    add_estimated(site, 0, half * (length - site->expected.length),
                  half * (busy - site->expected.busy));
  site->expected.length = length;
  site->expected.busy = busy;
  memset(&site->segment, 0, sizeof site->segment);
}

// Timing a share f of n operations gives their total a variance of n * variance * (1 / f - 1).
static uint32_t skip_chance_of(const ks_burst_site *site) {
  if (site->is_mixed || site->samples < LEAST_SAMPLES || site->mean > KS_GET(longest_estimated))
    return 0;
  double all = (double)KS_GET(ks_recorder_devices()->busy_nanoseconds);
  double error = TOLERANCE * fmax(site->calls * site->mean, SMALL_SHARE * all);
  double timed_share =
      site->calls * site->variance / (site->calls * site->variance + error * error + 1);
  double beside_bursts = fmax(timed_share - (double)BURST / (BURST + MEAN_PAUSE), 0);
  return (uint32_t)((1 - beside_bursts) * (UINT32_MAX - 1));
}

// A wait in the queue only ever adds to a delay, so the low values are the true ones.
static void follow_lows(double *low, double value, double most) {
  value = fmin(fmax(value, 0), most);
  *low += *low == 0 ? value : (value - *low) / (value < *low ? 2 : 32);
}

void ks_burst_learn(ks_burst_site *site, ks_burst_sample sample) {
  if (++site->calls <= COLD_SAMPLES) return;
  if (site->segment.count == LONGEST_SEGMENT) close_segment(site);
  site->segment.length += sample.length;
  site->segment.busy += sample.busy;
  site->segment.count++;
  double weight = 1 / fmin(++site->samples, MEMORY), gap = sample.length - site->mean;
  site->mean += weight * gap;
  site->variance = (1 - weight) * (site->variance + weight * gap * gap);
  follow_lows(&site->expected.latency, sample.latency, LONGEST_LATENCY);
  follow_lows(&site->expected.spacing, sample.spacing, LONGEST_SPACING);
  KS_SET(site->skip_chance, skip_chance_of(site));
}

ks_burst_sample ks_burst_expected(ks_burst_site *site) {
  close_segment(site);
  return site->expected;
}

ks_timer *ks_burst_estimate(ks_burst_site *site, uint64_t size) {
  ks_burst_sample expected = ks_burst_expected(site);
  ks_timer *timer = site->target.timer;
  site->calls++;
  site->segment.estimates_before++;
  site->size = (double)size;
  KS_ADD(timer->device_calls, 1);
  if (ks_kind_is(timer->kind, KS_IS_ON_GPU)) ks_timer_count(timer, 0);
  if (timer->kind == KS_GPU_COPY) KS_ADD(timer->copied, size);
  add_estimated(site, 1, expected.length, expected.busy);
  return timer;
}
