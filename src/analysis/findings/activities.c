#include "analysis/findings/activities.h"

#include "analysis/findings/facts.h"
#include "base/text.h"
#include "base/units.h"
#include "symbols/owners.h"

static bool has_any(const char *name, const char *words) {
  for (const char *end; (end = strchr(words, ' ')); words = end + 1)
    if (memmem(name, strlen(name), words, (size_t)(end - words))) return true;
  return false;
}

static ks_activity by_callee(const ks_profile *profile, const ks_samples_row *sample) {
  const char *callee = ks_callee_of_stack(profile, sample->stack);
  ks_activity otherwise = ks_is_on_cpu(sample) ? KS_COMPUTING : KS_WAITING;
  if (!callee) return otherwise;
  if (ks_counts_references(callee)) return KS_COUNTING_REFERENCES;
  // With one thread, a plain addition and its cache miss may stand in for the atomic.
  if (ks_is_atomic_function(callee)) return profile->run.workers > 1 ? KS_IN_ATOMICS : otherwise;
  if (has_any(callee, "MPI_ mpi_ "))
    return KS_IN_MPI; // as in MPI_Finalize, which no change to the program helps
  if (has_any(callee, "sleep pause ")) return KS_SLEEPING;
  // Threads that contend for a lock spend more time in taking it than asleep.
  if (has_any(callee, "mutex pthread_spin_ ") && sample->node != KS_NO_NODE &&
      ks_is_kernel(profile->nodes.at[sample->node].kind))
    return KS_WAITING;
  // These go before I/O, since several have "read" in them.
  if (has_any(callee,
              "thread Thread spread sem_ mutex condition_variable future futex waitpid system "))
    return otherwise;
  if (has_any(callee, "malloc calloc realloc memalign aligned_alloc mmap ") ||
      ks_starts_with(callee, "operator new"))
    return KS_ALLOCATING;
  if (has_any(callee, "free munmap ") || ks_starts_with(callee, "operator delete"))
    return KS_FREEING;
  if (has_any(callee,
              "write read fprintf fscanf puts fputc fget getline flush fsync fdatasync open close "
              "fseek stream filebuf std::endl _gfortran_st_ _gfortran_transfer ") ||
      strcmp(callee, "printf") == 0)
    return KS_INPUT_OUTPUT;
  return otherwise;
}

// How another package manages its memory is not the user's to change.
ks_activity ks_activity_of(const ks_profile *profile, const ks_samples_row *sample) {
  ks_activity found = by_callee(profile, sample);
  bool manages_memory =
      found == KS_ALLOCATING || found == KS_FREEING || found == KS_COUNTING_REFERENCES;
  return manages_memory && ks_package_call(profile, sample->stack) ? KS_COMPUTING : found;
}

// A thread that is blocked for another reason than these may only be waiting for the other threads.
static bool works_in_kernel(const ks_profile *profile, const ks_samples_row *sample) {
  if (sample->node == KS_NO_NODE || !ks_ran_on_host(&profile->nodes.at[sample->node])) return false;
  if (!ks_sample_is(sample, KS_BLOCKED)) return ks_sample_is(sample, KS_RUNNING);
  ks_activity activity = by_callee(profile, sample);
  return activity == KS_INPUT_OUTPUT || activity == KS_SLEEPING;
}

// For each sample, its part of the mean rank's run. A kernel's time is divided as its threads' work
// is, less the time in which they had no core.
static double *stakes_of(const ks_profile *profile, bool in_kernels) {
  ks_part *parts = ks_profile_parts(profile);
  struct {
    double worked, descheduled;
  } *kernels = ks_zeroed(profile->nodes.count, sizeof *kernels);
  KS_EACH_ROW (sample, profile, samples)
    if (works_in_kernel(profile, sample))
      kernels[sample->node].worked += sample->seconds;
    else if (sample->node != KS_NO_NODE && ks_sample_is(sample, KS_DESCHEDULED))
      kernels[sample->node].descheduled += sample->seconds;
  double *stakes = ks_zeroed(KS_ROW_COUNT(profile, samples), sizeof *stakes), *stake = stakes;
  KS_EACH_ROW (sample, profile, samples) {
    if (ks_is_host_sample(sample, parts) && !ks_sample_is(sample, KS_IN_KSCOPE))
      *stake = sample->seconds;
    else if (in_kernels && works_in_kernel(profile, sample))
      *stake =
          ks_ratio(sample->seconds, kernels[sample->node].worked) *
          KS_MAX(profile->nodes.at[sample->node].is.self - kernels[sample->node].descheduled, 0);
    *stake = sample->stack == KS_NO_ROW ? 0 : ks_per_rank(profile, *stake);
    stake++;
  }
  free(kernels);
  free(parts);
  return stakes;
}

ks_busiest ks_busiest_at(const ks_profile *profile, ks_activity wanted) {
  double *stakes = stakes_of(profile, wanted != KS_COMPUTING), most = 0;
  ks_busiest busiest = {.kernel = KS_NO_NODE};
  ks_spot_tally tally = {.profile = profile};
  for (size_t i = 0; i < KS_ROW_COUNT(profile, samples); i++) {
    const ks_samples_row *sample = KS_ROW(profile, samples, i);
    if (stakes[i] == 0 || ks_activity_of(profile, sample) != wanted) continue;
    ks_spot_add(&tally, sample->stack, stakes[i]);
    busiest.all += stakes[i];
  }
  ks_hot_spots spots = ks_spots_of(&tally);
  if (spots.count) busiest.spot = spots.at[0];
  for (size_t i = 0; i < KS_ROW_COUNT(profile, samples) && spots.count; i++) {
    const ks_samples_row *sample = KS_ROW(profile, samples, i);
    if (stakes[i] == 0) continue;
    if (ks_is_same_line(ks_line_of_stack(profile, sample->stack), busiest.spot.line) &&
        ks_activity_of(profile, sample) == KS_COMPUTING)
      busiest.beside += stakes[i];
    if (sample->stack != busiest.spot.stack || stakes[i] <= most) continue;
    most = stakes[i];
    busiest.kernel = works_in_kernel(profile, sample) ? (uint32_t)sample->node : KS_NO_NODE;
  }
  free(spots.at);
  free(stakes);
  return busiest;
}
