// Time outside all work, or in the libraries that kernels call, by the function that spends it.
#include "analysis/findings/finders.h"

#include "analysis/cost.h"
#include "analysis/findings/activities.h"
#include "base/intern.h"
#include "base/units.h"

static ks_finding about(const ks_profile *profile, ks_hot_spot spot, const char *title,
                        const char *cure) {
  enum { CALLERS = 5 };
  if (!ks_stands_out_with_a_core(profile, spot.seconds)) return (ks_finding){0};
  ks_finding found = ks_finding_of_seconds(profile, spot.seconds);
  found.title = ks_format("%s %s", spot.line.function, title);
  found.evidence = ks_format("Most of that is in %s.", ks_stack_text(profile, spot.stack, CALLERS));
  found.cure = cure;
  found.stands_out = true;
  found.site = spot.line;
  return found;
}

// Where no one function stands out, the innermost that has half of the time beneath it.
static ks_hot_spot common_caller(const ks_profile *profile, double all) {
  ks_part *parts = ks_profile_parts(profile);
  double *beneath = ks_zeroed(KS_ROW_COUNT(profile, stacks), sizeof *beneath);
  KS_EACH_ROW (sample, profile, samples)
    if (ks_is_host_sample(sample, parts) && ks_sample_is(sample, KS_RUNNING) &&
        sample->stack != KS_NO_ROW && ks_activity_of(profile, sample) == KS_COMPUTING)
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
  ks_busiest busiest = ks_busiest_at(profile, KS_COMPUTING);
  double all = busiest.all, threads = profile->run.workers;
  ks_hot_spot spot = busiest.spot;
  if (!ks_stands_out_with_a_core(profile, spot.seconds) &&
      ks_stands_out_with_a_core(profile, all / 2))
    spot = common_caller(profile, all);
  // Beside a GPU, host code costs only as far as the GPU waits for it, which is another finding.
  if (KS_ROW_COUNT(profile, gpu_idle)) return (ks_finding){0};
  // With a filter or the sampler, the missing kernels would pass for host code.
  if (ks_profile_skips_kernels(profile) || ks_kernel_cost(profile) == 0) return (ks_finding){0};
  bool has_gpu = profile->run.device_span > 0 || profile->run.timing > KS_TIMING_HOST;
  const char *called = spot.line.function ? ks_package_call(profile, spot.stack) : NULL;
  if (called)
    return about(
        profile, spot, "spends its time in another package, outside any kernel",
        ks_format("Call %s less often, with more data each time, or keep its result.", called));
  return about(profile, spot, "runs on one core, outside any kernel",
               has_gpu || threads > 1
                   ? "Turn its loop into a kernel, or call it less often."
                   : "Speed up that line or call it less often. As a kernel, its "
                     "loop could also use threads or a GPU.");
}

// Memory is freed at the end of a scope, which is not the line to change. So each function that
// allocates bears its part of the freeing, as far as that is plausible.
static ks_busiest busiest_in_allocator(const ks_profile *profile) {
  const double most_freeing = 4;
  ks_busiest making = ks_busiest_at(profile, KS_ALLOCATING),
             freeing = ks_busiest_at(profile, KS_FREEING);
  making.spot.seconds *= 1 + KS_MIN(ks_ratio(freeing.all, making.all), most_freeing);
  return making.spot.seconds >= freeing.spot.seconds ? making : freeing;
}

static ks_finding find_activity(ks_names *names, ks_activity wanted, const char *title,
                                const char *cure) {
  const ks_profile *profile = names->profile;
  ks_busiest busiest =
      wanted == KS_ALLOCATING ? busiest_in_allocator(profile) : ks_busiest_at(profile, wanted);
  ks_finding found = about(profile, busiest.spot, title, cure);
  if (!found.title) return found;
  found.node = busiest.kernel;
  found.gain = found.seconds + KS_MIN(busiest.beside, found.seconds);
  // The cure removes all of these, and only some of the others.
  found.is_upper_bound =
      found.node != KS_NO_NODE ||
      !(wanted == KS_ALLOCATING || wanted == KS_COUNTING_REFERENCES || wanted == KS_SLEEPING);
  if (found.node == KS_NO_NODE) {
    found.explains = "gpu-waits-for-host";
    return found;
  }
  const ks_node *kernel = &profile->nodes.at[found.node];
  // Such a call also keeps the compiler from optimizing the loop round it.
  found.gain = KS_MIN(2 * found.seconds, KS_MAX(found.gain, ks_per_rank(profile, kernel->is.self)));
  found.title = ks_format("A kernel %s", title);
  found.evidence =
      ks_format("That is %s, which takes %s%s.", ks_quoted(names, kernel),
                ks_seconds(ks_per_rank(profile, kernel->is.time)).text,
                busiest.spot.callee ? ks_format(" and calls %s", busiest.spot.callee) : "");
  return found;
}

ks_finding ks_find_input_output(ks_names *names) {
  return find_activity(names, KS_INPUT_OUTPUT, "spends its time on I/O",
                       "Read or write less often, in large binary blocks, and without a flush or "
                       "sync after each; or hand the data to a thread that writes meanwhile.");
}

ks_finding ks_find_host_allocation(ks_names *names) {
  ks_finding found = find_activity(names, KS_ALLOCATING, "spends its time in the allocator",
                                   "Reserve the memory once, outside the loop, and reuse it.");
  if (found.title && found.node != KS_NO_NODE)
    found.cure = "Use an array of fixed size, a team's scratch memory, or a View made beforehand.";
  return found;
}

ks_finding ks_find_reference_counting(ks_names *names) {
  return find_activity(names, KS_COUNTING_REFERENCES,
                       "spends its time counting references to Views",
                       "Each copy or subview of a View does that. Pass Views by reference, index "
                       "the whole View, or take subviews of an unmanaged one.");
}

ks_finding ks_find_atomics(ks_names *names) {
  return find_activity(names, KS_IN_ATOMICS, "spends its time in atomic operations",
                       "For one sum use parallel_reduce, for an array of sums a "
                       "Kokkos::Experimental::ScatterView, and to hand out places parallel_scan.");
}

ks_finding ks_find_sleep(ks_names *names) {
  return find_activity(names, KS_SLEEPING, "sleeps",
                       "Drop the sleep, or wait for the event itself.");
}

ks_finding ks_find_blocked(ks_names *names) {
  ks_finding found =
      find_activity(names, KS_WAITING, "is blocked",
                    "It waits for a lock, a thread, a process or a device. Hold that lock for "
                    "less, or do other work meanwhile.");
  if (!found.title || found.node == KS_NO_NODE) return found;
  found.title = "A kernel spends its time on a lock";
  found.explains = "idle-threads";
  found.cure = "Use parallel_reduce, or give each thread data of its own and join them afterwards.";
  return found;
}
