// Time that the main thread spends outside all work, by the function that spends it.
#include "analysis/findings/finders.h"

#include "analysis/cost.h"
#include "base/intern.h"
#include "base/text.h"

typedef enum { COMPUTING, INPUT_OUTPUT, ALLOCATING, SLEEPING, WAITING, IN_MPI } activity;

static bool has_any(const char *name, const char *words) {
  for (const char *end; name && (end = strchr(words, ' ')); words = end + 1)
    if (strstr(name, ks_intern_bytes(words, (size_t)(end - words)))) return true;
  return false;
}

// By the library function that the user's code called.
static activity activity_of(const ks_profile *profile, const ks_samples_row *sample) {
  const char *callee = ks_callee_of_stack(profile, sample->stack);
  if (has_any(callee, "MPI_ mpi_ "))
    return IN_MPI; // as in MPI_Finalize, which no change to the program helps
  if (has_any(callee, "sleep pause ")) return SLEEPING;
  if (has_any(callee,
              "pthread_ sem_ mutex condition_variable thread:: future futex waitpid system "))
    return ks_is_on_cpu(sample) ? COMPUTING : WAITING;
  if (has_any(callee, "malloc calloc realloc free memalign mmap munmap ") ||
      (callee &&
       (ks_starts_with(callee, "operator new") || ks_starts_with(callee, "operator delete"))))
    return ALLOCATING;
  if (has_any(callee,
              "write read fprintf fscanf puts fputc fget getline flush fsync fdatasync open close "
              "fseek stream filebuf std::endl _gfortran_st_ _gfortran_transfer ") ||
      (callee && strcmp(callee, "printf") == 0))
    return INPUT_OUTPUT;
  return ks_is_on_cpu(sample) ? COMPUTING : WAITING;
}

// The function with the most time at one activity, in seconds of the mean rank.
static ks_hot_spot busiest_at(const ks_profile *profile, activity wanted, double *all) {
  ks_part *parts = ks_profile_parts(profile);
  ks_spot_tally tally = {.profile = profile};
  KS_EACH_ROW (sample, profile, samples)
    if (ks_is_host_sample(sample, parts) && !ks_sample_is(sample, KS_IN_KSCOPE) &&
        sample->stack != KS_NO_ROW && activity_of(profile, sample) == wanted)
      ks_spot_add(&tally, sample->stack, ks_per_rank(profile, sample->seconds));
  free(parts);
  ks_hot_spots spots = ks_spots_of(&tally);
  ks_hot_spot first = spots.count ? spots.at[0] : (ks_hot_spot){0};
  *all = 0;
  KS_EACH (spot, spots) *all += spot->seconds;
  free(spots.at);
  return first;
}

static ks_finding about(const ks_profile *profile, ks_hot_spot spot, const char *title,
                        const char *cure) {
  enum { CALLERS = 5 };
  if (!ks_stands_out(profile, spot.seconds)) return (ks_finding){0};
  ks_finding found = ks_finding_of_seconds(profile, spot.seconds);
  found.title = ks_format("%s %s", spot.line.function, title);
  found.evidence = ks_format("Most of that is in %s.", ks_stack_text(profile, spot.stack, CALLERS));
  found.cure = cure;
  found.site = spot.line;
  return found;
}

// Where no one function stands out, the innermost that has half of the time beneath it.
static ks_hot_spot common_caller(const ks_profile *profile, double all) {
  ks_part *parts = ks_profile_parts(profile);
  double *beneath = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof *beneath);
  KS_EACH_ROW (sample, profile, samples)
    if (ks_is_host_sample(sample, parts) && ks_sample_is(sample, KS_RUNNING) &&
        sample->stack != KS_NO_ROW && activity_of(profile, sample) == COMPUTING)
      beneath[sample->stack] += ks_per_rank(profile, sample->seconds);
  ks_hot_spot spot = {0};
  for (size_t stack = KS_ROW_COUNT(profile, stacks); stack-- > 0 && !spot.line.function;) {
    int64_t caller = KS_ROW(profile, stacks, stack)->caller;
    if (caller != KS_NO_ROW) beneath[caller] += beneath[stack];
    if (caller != KS_NO_ROW && beneath[stack] > all / 2)
      spot = (ks_hot_spot){ks_line_of_stack(profile, (int64_t)stack), NULL, (int64_t)stack,
                           beneath[stack]};
  }
  free(beneath);
  free(parts);
  return spot;
}

ks_finding ks_find_host_code(ks_names *names) {
  const ks_profile *profile = names->profile;
  double all, threads = profile->run.workers;
  ks_hot_spot spot = busiest_at(profile, COMPUTING, &all);
  if (!ks_stands_out(profile, spot.seconds) && ks_stands_out(profile, all / 2))
    spot = common_caller(profile, all);
  // Beside a GPU, host code costs only as far as the GPU waits for it, which is another finding.
  if (KS_ROW_COUNT(profile, gpu_idle)) return (ks_finding){0};
  // With a filter or the sampler, the missing kernels would pass for host code.
  if (ks_profile_skips_kernels(profile) || ks_kernel_cost(profile) == 0) return (ks_finding){0};
  bool has_gpu = profile->run.device_span > 0 || profile->run.timing > KS_TIMING_HOST;
  ks_finding found =
      about(profile, spot, "runs on one core, outside any kernel",
            has_gpu || threads > 1 ? "Turn its loop into a kernel, or call it less often."
                                   : "Speed up that line or call it less often. As a kernel, its "
                                     "loop could also use threads or a GPU.");
  if (!has_gpu && threads > 1) found.gain = found.seconds * (1 - 1 / threads);
  found.is_upper_bound = true;
  return found;
}

static ks_finding find_activity(const ks_profile *profile, activity wanted, const char *title,
                                const char *cure) {
  double all;
  ks_finding found = about(profile, busiest_at(profile, wanted, &all), title, cure);
  found.explains = "gpu-waits-for-host";
  return found;
}

ks_finding ks_find_input_output(ks_names *names) {
  return find_activity(names->profile, INPUT_OUTPUT, "spends its time on I/O",
                       "Read or write less often, in large binary blocks, and without a flush or "
                       "sync after each; or hand the data to a thread that writes meanwhile.");
}

ks_finding ks_find_host_allocation(ks_names *names) {
  return find_activity(names->profile, ALLOCATING, "spends its time in the allocator",
                       "Reserve the memory once, outside the loop, and reuse it.");
}

ks_finding ks_find_sleep(ks_names *names) {
  ks_finding found = find_activity(names->profile, SLEEPING, "sleeps",
                                   "Drop the sleep, or wait for the event itself.");
  found.gain = found.seconds;
  return found;
}

ks_finding ks_find_blocked(ks_names *names) {
  return find_activity(names->profile, WAITING, "is blocked",
                       "It waits for a lock, a thread, a process or a device. Hold that lock for "
                       "less, or do other work meanwhile.");
}
