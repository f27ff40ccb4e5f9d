// Passes on some of the kernels: each label's first and every (N+1)th after it, or a random share.
#include "base/intern.h"
#include "record/recorder.h"
#include "toolkit/host.h"
#include "toolkit/tool.h"

#include <math.h>

#define DEFAULT_PERCENT 10.0

static uint64_t period, seed;
static double share;

// Counting each label apart, since one count for all can fall in step with a loop and miss a
// kernel.
static uint64_t count_call(ks_name *name) {
  return atomic_fetch_add_explicit(&name->sampler_count, 1, memory_order_relaxed) + 1;
}

static bool selects_periodically(ks_name *name) { return (count_call(name) - 1) % period == 0; }

static bool selects_at_random(ks_name *name) {
  uint64_t draw = ks_hash_mix(ks_hash_mix(seed, name->hash), count_call(name));
  return ks_hash_fraction(ks_hash_mix(draw, seed)) < share;
}

// An option, or else upstream's variable for it; NAN if neither is given.
static double setting(const ks_options *options, ks_option_id id, double value,
                      const char *variable) {
  const char *text = getenv(variable);
  if (options->given[id] || !text || !*text) return options->given[id] ? value : NAN;
  char *end;
  value = strtod(text, &end);
  if (!*end && isfinite(value)) return value;
  ks_say("%s: '%s' is not a number, and is ignored", variable, text);
  return NAN;
}

static bool start(const ks_options *options, ks_error *error) {
  double skip =
      setting(options, KS_OPTION_sample_skip, options->sample_skip, "KOKKOS_TOOLS_SAMPLER_SKIP");
  double percent = setting(options, KS_OPTION_sample_percent, options->sample_percent,
                           "KOKKOS_TOOLS_SAMPLER_PROB");
  double given_seed = setting(options, KS_OPTION_seed, options->seed, "KOKKOS_TOOLS_RANDOM_SEED");
  bool flag_beats_variable =
      options->given[KS_OPTION_sample_skip] && !options->given[KS_OPTION_sample_percent];
  bool is_periodic = !isnan(skip) && (isnan(percent) || flag_beats_variable);
  period = is_periodic ? (uint64_t)fmin(fmax(skip, 0), 1e18) + 1 : 0;
  share = fmin(fmax(isnan(percent) ? DEFAULT_PERCENT : percent, 0), 100) / 100;
  seed = given_seed >= 0 ? (uint64_t)fmin(given_seed, 1e18) : ks_clock_nanoseconds() % 1000000000;

  const char *rate =
      is_periodic ? ks_format("1 in %llu of each label", (unsigned long long)period)
                  : ks_format("%g%% at random, seed %llu", 100 * share, (unsigned long long)seed);
  if (ks_variable_is_on("KOKKOS_TOOLS_SAMPLER_VERBOSE", false))
    ks_announce("KokkosP: Sampling rate set to: %s\n", rate);
  if (ks_variable_is_on("KOKKOS_TOOLS_GLOBALFENCES", false))
    ks_host_require_fences(KS_FENCES_ALWAYS);
  ks_recorder_set_metadata("kscope sampling", rate);
  ks_recorder_select(
      (ks_selector){.selects = is_periodic ? selects_periodically : selects_at_random,
                    .place = (uint32_t)ks_host_sequence()});
  return true;
}

const ks_tool ks_tool_sampler = {
    .name = "sampler",
    .summary = "Passes on some of the kernels: see --sample-skip and --sample-percent (10% if "
               "neither is given).",
    .start = start,
};
