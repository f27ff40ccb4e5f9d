// The warnings of a run, in words.
#include "report/parts.h"

#include "base/printable.h"
#include "base/text.h"

#include <string.h>

enum { MOST_WARNINGS = 10, LONGEST_QUOTE = 100 };

const char *ks_warning_meaning(const char *code) {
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
      {"counters-unread", "a counter could not be read, so a call is missing from the meters"},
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

static bool is_of_meter(const char *code) {
  return ks_starts_with(code, "meter-") && *ks_warning_meaning(code);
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
                ks_join(&names, ", "), ks_warning_meaning(warning->code));
    free(names.at);
  }
  ks_map_free(&told);
}

void ks_put_warnings(ks_page *page) {
  put_meter_warnings(page);
  size_t count = 0;
  KS_EACH (warning, page->profile->warnings) {
    const char *meaning = ks_warning_meaning(warning->code);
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
