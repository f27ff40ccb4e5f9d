#include "analysis/setup.h"

#include "base/intern.h"
#include "base/text.h"
#include "base/units.h"
#include "profile/origin.h"
#include "symbols/demangle.h"

#include <math.h>

static void add(ks_setup *setup, ks_setup_topic topic, const char *key, const char *value) {
  if (value && *value) KS_APPEND(*setup, (ks_setup_fact){topic, ks_intern(key), ks_intern(value)});
}

static void add_count(ks_setup *setup, ks_setup_topic topic, const char *key, double count) {
  if (count > 0) add(setup, topic, key, ks_format("%.0f", count));
}

static void add_section(ks_setup *setup, ks_setup_topic topic, const ks_profile *profile,
                        const char *section) {
  ks_settings facts = ks_origin_section(profile, section);
  KS_EACH (fact, facts) add(setup, topic, fact->key, fact->value);
  free(facts.at);
}

static void add_arguments(ks_setup *setup, const ks_profile *profile) {
  ks_settings words = ks_origin_section(profile, "command");
  ks_strings arguments = {0};
  for (size_t i = 1; i < words.count; i++) KS_APPEND(arguments, words.at[i].value);
  add(setup, KS_OF_INPUT, "arguments", ks_join(&arguments, " "));
  free(arguments.at);
  free(words.at);
}

// Those that only name a file or shape the report change nothing that is measured.
static void add_options(ks_setup *setup, const ks_profile *profile) {
  ks_settings options = ks_origin_section(profile, "options");
  KS_EACH (option, options)
    if (!ks_starts_with_any(option->key, "output trace-output folder run-id quiet format table "
                                         "threshold rows per full-names width color "))
      add(setup, KS_OF_SETTING, ks_format("--%s", option->key), option->value);
  free(options.at);
}

const char *ks_backends_of(const ks_profile *profile) {
  ks_strings names = {0};
  for (ks_backend backend = KS_BACKEND_COUNT; backend-- > 0;)
    if (profile->run.backends >> backend & 1) KS_APPEND(names, ks_backend_name(backend));
  const char *fallback = ks_profile_metadata(profile, "Default Device");
  const char *joined = names.count || !fallback ? ks_join(&names, "+") : ks_demangled(fallback);
  free(names.at);
  return joined;
}

static void add_build(ks_setup *setup, const ks_profile *profile) {
  add(setup, KS_OF_BUILD, "build id", ks_profile_origin(profile, "build_id"));
  add(setup, KS_OF_BUILD, "back ends", ks_backends_of(profile));
  add(setup, KS_OF_BUILD, "Kokkos's debug build", ks_profile_origin(profile, "kokkos_debug"));
  add_count(setup, KS_OF_BUILD, "unoptimized kernels", (double)KS_ROW_COUNT(profile, unoptimized));
  KS_EACH (declared, profile->metadata)
    if (!ks_starts_with(declared->key, "kscope "))
      add(setup, KS_OF_BUILD, declared->key, declared->value);
}

// Ranks that share a GPU each have a span on it. Only the placement tells, where it has every rank.
static double gpus_of(const ks_profile *profile) {
  const ks_run *run = &profile->run;
  double spans = round(ks_ratio(run->device_span, run->elapsed_sum) * run->world_size), placed = 0;
  ks_map gpus = {0};
  KS_EACH_ROW (rank, profile, placement) {
    if (*rank->gpus) placed += rank->ranks;
    ks_map_at(&gpus, (ks_key){rank->host, rank->gpus, (uintptr_t)rank->reachable_gpus});
  }
  bool is_known = placed == run->world_size && spans == placed &&
                  placed == (double)KS_ROW_COUNT(profile, placement);
  double count = is_known ? (double)gpus.table.count : spans;
  ks_map_free(&gpus);
  return count;
}

ks_setup ks_setup_of(const ks_profile *profile) {
  const ks_run *run = &profile->run;
  ks_setup setup = {0};
  add(&setup, KS_OF_PROGRAM, "program", profile->program);
  add_count(&setup, KS_OF_RESOURCES, "ranks", run->world_size);
  add_count(&setup, KS_OF_RESOURCES, "threads", ks_threads_of(profile));
  add_count(&setup, KS_OF_RESOURCES, "GPUs", gpus_of(profile));
  add_arguments(&setup, profile);
  add_section(&setup, KS_OF_TAG, profile, "tags");
  add_section(&setup, KS_OF_SETTING, profile, "variables");
  add_options(&setup, profile);
  add(&setup, KS_OF_SETTING, "timing", ks_timing_name(run->timing));
  add(&setup, KS_OF_SETTING, "kscope", ks_profile_origin(profile, "kscope"));
  add_build(&setup, profile);
  add(&setup, KS_OF_MACHINE, "processor", ks_profile_origin(profile, "processor"));
  add(&setup, KS_OF_MACHINE, "GPU", ks_origin_joined(profile, "gpus", ", "));
  add(&setup, KS_OF_MACHINE, "hosts", ks_origin_joined(profile, "hosts", ", "));
  add(&setup, KS_OF_MACHINE, "MPI", ks_profile_origin(profile, "mpi"));
  add(&setup, KS_OF_MACHINE, "launcher", ks_profile_origin(profile, "launcher"));
  return setup;
}

const char *ks_setup_value(const ks_setup *setup, ks_setup_topic topic, const char *key) {
  KS_EACH (fact, *setup)
    if (fact->topic == topic && strcmp(fact->key, key) == 0) return fact->value;
  return NULL;
}
