// The top and the bottom of a report: what ran, how it ended, and what went wrong.
#include "report/parts.h"

#include "analysis/cost.h"
#include "analysis/demangle.h"
#include "base/intern.h"
#include "base/text.h"

#include <string.h>

enum { MOST_STACKS = 5, MOST_WARNINGS = 10, LONGEST_QUOTE = 100 };

const char *ks_on_rank(const ks_page *page, int rank) {
  return page->profile->run.world_size > 1 ? ks_format(" on rank %d", rank) : "";
}

static const char *backend_names(const ks_profile *profile) {
  ks_strings names = {0};
  for (ks_backend backend = KS_BACKEND_COUNT; backend-- > 0;)
    if (profile->run.backends >> backend & 1) KS_APPEND(names, ks_backend_name(backend));
  const char *fallback = ks_profile_metadata(profile, "Default Device");
  const char *joined = names.count || !fallback ? ks_join(&names, "+") : ks_demangled(fallback);
  free(names.at);
  return joined;
}

static const char *timing_description(ks_timing timing) {
  if (timing == KS_TIMING_LAUNCH) return "launch timing (not the work on a device)";
  return ks_format("%s timing", ks_timing_name(timing));
}

static const char *setup_of(const ks_profile *profile) {
  const char *version = ks_profile_metadata(profile, "Kokkos Version");
  const char *backends = backend_names(profile);
  double threads = KS_MAX(KS_MAX(profile->run.threads, profile->run.workers), 1);
  ks_strings facts = {0};
  if (version) KS_APPEND(facts, ks_format("Kokkos %s", version));
  if (*backends) KS_APPEND(facts, backends);
  KS_APPEND(facts, ks_format("%d rank%s", profile->ranks.count, ks_plural(profile->ranks.count)));
  KS_APPEND(facts, ks_format("%.0f thread%s", threads, ks_plural(threads)));
  KS_APPEND(facts, timing_description(profile->run.timing));
  const char *setup = ks_printable(ks_join(&facts, ", "));
  free(facts.at);
  return setup;
}

static void put_setup(ks_page *page) {
  ks_page_say(page, KS_PLAIN, "%s", setup_of(page->profile));
  if (page->profile->ranks.count > 1)
    ks_page_say(page, KS_FAINT, "Times are those of the mean rank; counts cover all ranks.");
}

static void put_selection(ks_page *page) {
  const char *filter = ks_profile_metadata(page->profile, "kscope filter");
  const char *sampling = ks_profile_metadata(page->profile, "kscope sampling");
  if (filter)
    ks_page_say(page, KS_PLAIN, "Only kernels that match: %s",
                ks_text_elided(ks_printable(filter), LONGEST_QUOTE));
  if (sampling)
    ks_page_say(page, KS_PLAIN, "Only a sample of kernel calls: %s", ks_printable(sampling));
}

void ks_put_ending(ks_page *page) {
  const ks_profile *profile = page->profile;
  if (profile->ranks.count < profile->run.world_size)
    ks_page_say(
        page, KS_ALARM, "PARTIAL: %d of %d ranks; missing: %s", profile->ranks.count,
        profile->run.world_size,
        ks_text_elided(ks_ranks_missing(&profile->ranks, profile->run.world_size), LONGEST_QUOTE));
  if (profile->run.complete) return;

  ks_buffer causes = {0};
  KS_EACH (warning, profile->warnings)
    if (strcmp(warning->code, "signal") == 0)
      ks_printf(&causes, "; %s%s", ks_printable(warning->name), ks_on_rank(page, warning->rank));
  ks_page_say(page, KS_ALARM, "INCOMPLETE: the run ended before Kokkos::finalize%s",
              ks_buffer_intern(&causes));
  size_t stacks = 0;
  KS_EACH (node, profile->nodes) {
    if (node->is.running == 0 || stacks++ >= MOST_STACKS) continue;
    ks_page_say(page, KS_ALARM, "Running%s%s: %s", ks_on_rank(page, (int)node->is.running_rank),
                node->is.running > 1 ? ks_format(" (and in %.0f more)", node->is.running - 1) : "",
                ks_path_of(&page->names, (uint32_t)(node - profile->nodes.at), " > "));
  }
  if (stacks > MOST_STACKS)
    ks_page_say(page, KS_PLAIN, "and in %zu more places", stacks - MOST_STACKS);
}

static void put_gpu_summary(ks_page *page) {
  const ks_run *run = &page->profile->run;
  double waiting = 0, busy = KS_MIN(run->device_busy, run->device_span);
  KS_EACH (node, page->profile->nodes)
    if (node->kind == KS_FENCE) waiting += node->is.time;
  if (run->device_span > 0)
    ks_page_say(page, KS_PLAIN, "GPU busy %s, idle %s; the host waited in fences for %s",
                ks_percent(busy, run->device_span).text,
                ks_percent(run->device_span - busy, run->device_span).text,
                ks_run_share(page, waiting).text);
  if (run->device_unresolved > 0)
    ks_page_say(page, KS_ALARM, "%s of %s launches were left unresolved, and have no GPU time",
                ks_count(run->device_unresolved).text, ks_count(run->device_launches).text);
}

void ks_put_heading(ks_page *page) {
  const ks_profile *profile = page->profile;
  ks_page_say(page, KS_STRONG, "kscope: %s ran for %s, %s of it in kernels",
              *profile->program ? ks_printable(profile->program) : "the program",
              ks_seconds(profile->run.elapsed).text,
              ks_run_share(page, ks_kernel_cost(profile)).text);
  put_setup(page);
  put_gpu_summary(page);
  put_selection(page);
  ks_put_ending(page);
}

void ks_put_run_in_brief(ks_page *page, const char *lead) {
  const ks_profile *profile = page->profile;
  ks_page_say(page, KS_STRONG, "%s %s%s%s", lead, ks_printable(profile->program),
              *profile->program ? ", " : "", setup_of(profile));
  put_selection(page);
  ks_put_ending(page);
}

// NULL for a warning that another part of the report tells.
static const char *meaning_of(const char *code) {
  static const char *const meanings[][2] = {
      {"unclosed-region", "a region was never popped, and was ended for it"},
      {"unclosed-kernel", "a kernel never ended, as after an exception"},
      {"unclosed-copy", "a deep copy never ended, as after an exception"},
      {"unclosed-fence", "a fence never ended, as after an exception"},
      {"unclosed-section", "a section was still running at finalize"},
      {"extra-pop", "a pop with no open region was ignored"},
      {"extra-end", "an end with no matching begin was ignored"},
      {"unbalanced-section", "a second start or stop of a section was ignored"},
      {"unknown-section", "a section id that was never created was ignored"},
      {"label-cut", "a label was cut to 16,384 bytes"},
      {"dropped-events", "events were dropped at the limit of depth, nodes or memory"},
      {"unfenced-kernel",
       "only the launch was timed, since a fence could hang while a host kernel runs"},
      {"crash-data-cut",
       "the file for crash reports could not grow, so labels seen after that are missing"},
      {"gpu-records-dropped", "CUPTI had no room for GPU records, whose time is missing"},
      {"gpu-records-unmatched",
       "GPU work came too long after its launch, and is shown at the top level"},
      {"tuning-contexts", "requests kept their defaults, beyond the limit of 4,096 contexts"},
      {"trace-cut", "the trace could not be written to its end"},
      {"meter-no-hardware", "this machine has no hardware counters, as is usual in a virtual one; "
                            "enable its virtual PMU, or run on the host"},
      {"meter-forbidden", "perf_event_open is forbidden; lower kernel.perf_event_paranoid to 2 (1 "
                          "for events of the kernel), or allow it in the container"},
      {"meter-unsupported",
       "this processor has no such event; papi_avail and perf list show what it has"},
      {"meter-unknown",
       "there is no event of that name; see papi_avail, papi_native_avail and perf list"},
      {"meter-needs-papi",
       "kscope was built without PAPI and libpfm; rebuild it with them, or use perf's names"},
      {"meter-too-many",
       "there are too many events for this many threads; ask for fewer, or raise ulimit -n"},
      {"meter-no-proc", "/proc does not have this; mount it, on a kernel with I/O accounting"},
      {"meter-no-energy", "there is no RAPL zone in /sys/class/powercap; load the intel_rapl_msr "
                          "module, on real hardware"},
      {"meter-energy-forbidden",
       "energy_uj in /sys/class/powercap is readable only by root; ask to have it opened"},
      {"meter-multiplexed", "these shared the counters and were scaled up, so they are estimates; "
                            "ask for fewer at a time"},
      {"check-allocation-in-kernel", "allocated inside a kernel, which hangs from Kokkos 4.4 on"},
      {"check-free-in-kernel", "freed inside a kernel, which hangs from Kokkos 4.4 on"},
      {"check-alive-at-finalize", "still allocated at Kokkos::finalize"},
      {"check-unclosed-region", "pushed and never popped"},
      {"check-extra-pop", "a pop with no open region"},
      {"check-dual-view", "a DualView was modified on both sides with no sync between"},
      {"check-overlapping-copy", "the two ends of a deep copy overlap"},
      {"signal", NULL},
      {"mpi-finalized-first", NULL},
  };
  for (size_t i = 0; i < KS_COUNT(meanings); i++)
    if (strcmp(code, meanings[i][0]) == 0) return meanings[i][1];
  return "";
}

const char *ks_warning_meaning(const char *code) { return meaning_of(code); }

static bool is_of_meter(const char *code) {
  return ks_starts_with(code, "meter-") && *meaning_of(code);
}

// One paragraph for each reason, naming all that it applies to.
static void put_meter_warnings(ks_page *page) {
  ks_map told = {0};
  KS_EACH (warning, page->profile->warnings) {
    if (!is_of_meter(warning->code) || (*ks_map_at(&told, (ks_key){.first = warning->code}))++)
      continue;
    ks_strings names = {0};
    KS_EACH (other, page->profile->warnings)
      if (other->code == warning->code) KS_APPEND(names, ks_printable(other->name));
    ks_page_gap(page);
    ks_page_say(page, KS_ALARM, "%s %s: %s",
                strcmp(warning->code, "meter-multiplexed") == 0 ? "Multiplexed" : "Not measured:",
                ks_join(&names, ", "), meaning_of(warning->code));
    free(names.at);
  }
  ks_map_free(&told);
}

void ks_put_warnings(ks_page *page) {
  put_meter_warnings(page);
  size_t count = 0;
  KS_EACH (warning, page->profile->warnings) {
    const char *meaning = meaning_of(warning->code);
    if (!meaning || is_of_meter(warning->code) || count++ >= MOST_WARNINGS) continue;
    const char *name = ks_name_of(&page->names, &(ks_node){.name = warning->name});
    if (count == 1) ks_page_gap(page);
    ks_page_say(page, KS_ALARM, "Warning %s (%s time%s): %s%s%s", ks_printable(warning->code),
                ks_count(warning->count).text, ks_plural(warning->count), meaning,
                *meaning && *warning->name ? ": " : "",
                *warning->name ? ks_text_elided(name, LONGEST_QUOTE) : "");
  }
  if (count > MOST_WARNINGS)
    ks_page_say(page, KS_PLAIN, "%zu more warnings are in the profile.", count - MOST_WARNINGS);
}

void ks_report_notices(ks_buffer *out, const ks_profile *profile, const ks_style *style) {
  ks_page page = ks_page_open(out, profile, style);
  ks_put_ending(&page);
  ks_put_warnings(&page);
  ks_page_close(&page);
}
